"""The coding exercises: which there are, and how a learner's file is graded."""
