"""What runs in the grader's child process, beside the learner's code."""
