"""The examiner of each exercise in the catalogue: its cases, right answers and known mistakes."""
