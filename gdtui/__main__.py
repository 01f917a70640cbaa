import sys
from pathlib import Path

if __name__ == "__main__":
    # `python -m` looks in the current folder first, where a learner may keep a `random.py`.
    if sys.path[0] == str(Path.cwd()):
        del sys.path[0]

    from gdtui.cli.main import main

    main()
