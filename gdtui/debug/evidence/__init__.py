"""What is measured about a descent in a learner's program."""
