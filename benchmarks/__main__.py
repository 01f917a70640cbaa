"""Runs the benchmarks and prints their tables as Markdown. Run it on a quiet machine."""

import argparse
import os
import platform
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version

NAMES = (
    "debugger",
    "yardstick",
    "keys",
    "views",
    "commands",
    "course",
    "large",
    "classroom",
    "board",
    "ssh",
    "data",
    "models",
    "python",
    "audit",
    "soak",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"from {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="short runs, for rough figures")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark called {', '.join(unknown)}")
    if len(options.names) == 1:
        run(options.names[0], options.quick)
        return
    libraries = ", ".join(f"{name} {version(name)}" for name in ("textual", "numpy", "plotext"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}\n", flush=True)
    # A process each, so that one's memory, or its failure, does not touch the next.
    command = [sys.executable, "-m", "benchmarks", *["--quick"] * options.quick]
    failed = [name for name in options.names or NAMES if subprocess.call([*command, name])]
    sys.exit(f"These failed: {', '.join(failed)}." if failed else 0)


def run(name: str, quick: bool) -> None:
    print(f"## {name}\n", flush=True)
    if name == "data":
        rounds = "1" if quick else "3"
        subprocess.run([sys.executable, "-m", "benchmarks.data", "--rounds", rounds], check=True)
        print()
        return
    if name in (
        "keys",
        "views",
        "python",
        "audit",
    ):  # They run gdtui in this process, on its one thread.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import_module(f"benchmarks.{name}").main(quick)


if __name__ == "__main__":
    main()
