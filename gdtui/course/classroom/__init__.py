"""A class of learners: their records, the shared folder, the board and the reports."""
