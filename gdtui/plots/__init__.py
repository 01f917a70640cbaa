"""Drawing: numbers in, styled lines out. Nothing here knows of runs, scenes or views."""
