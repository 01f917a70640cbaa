"""Scores `gdtui debug` on a folder of programs, and times it beside a plain run of each.

    python -m benchmarks.debugger FOLDER [--python PATH] [--jobs N] [NAME...]

The folder has one of two layouts, and in both a program need not have a broken twin:

    expected.json, NAME/fixed.py, NAME/broken.py (or notebooks of those names)
    NAME/label.json, NAME/fixed/..., NAME/broken/...

A label gives "diagnosis" and "lines", which list the right answers. A label.json also gives "main",
the file to run, and "file", the one with the fault. Every run has a fresh copy of its folder.
"""

import argparse
import json
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tokenize
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from textwrap import indent

import psutil

import gdtui
from benchmarks.tables import print_table
from gdtui.common.learner_code import ENVIRONMENT

SHARED = Path(__file__).parents[2] / "shared"
PYTHON = os.environ.get("GDTUI_TEST_TORCH_PYTHON", sys.executable)
GAP_TO_RECOVER = 0.8

# The command itself, which also notes the time of its first diagnosis.
TIMED_COMMAND = """
import sys, time
tree, note = sys.argv.pop(1), sys.argv.pop(1)
sys.path.insert(0, tree)
from gdtui.cli.main import main
from gdtui.debug import start

def on_diagnosis(first):
    with open(note, "w") as file:
        file.write(str(time.time()))

def timed(path, launch, on_progress, *_, debug_file=start.debug_file):
    return debug_file(path, launch, on_progress, on_diagnosis)

start.debug_file = timed
main()
"""
PLAIN_NOTEBOOK = r"""
def _run():
    import json, os, re, sys
    with open(sys.argv[1], "rb") as file:
        cells = [c for c in json.load(file)["cells"] if c["cell_type"] == "code"]
    os.chdir(os.path.dirname(os.path.abspath(sys.argv.pop())))
    try:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
        shell = InteractiveShell.instance(config=Config(HistoryManager=Config(enabled=False)))
        shell.enable_gui = lambda gui=None: None
    except ImportError:
        shell = None
    for text in ("".join(cell["source"]) for cell in cells):
        if shell:
            shell.run_cell(text).raise_error()
            continue
        try:
            code = compile(text, "cell", "exec")
        except SyntaxError:
            text = re.sub(r"(?m)^([ \t]*)%time +", r"\1", text)
            code = re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text)
        exec(code, globals())
_run()
"""


@dataclass(frozen=True)
class Settings:
    python: str = PYTHON
    timeout: float = 60
    times: bool = True
    quick_diffs: bool = False


@dataclass(frozen=True)
class Program:
    folder: Path
    main: str


@dataclass
class Run:
    status: int | None  # None if it had to be stopped
    out: str
    err: str
    seconds: float


@dataclass
class Answer:
    said: dict
    first_seconds: float
    seconds: float


@dataclass
class Result:
    name: str
    label: dict | None  # None for a sound program
    answer: dict
    first_seconds: float
    seconds: float
    plain_seconds: float | None
    marks: list[str]  # the columns of the score that it counts in
    remark: str

    @property
    def is_miss(self) -> bool:
        wanted = {"broken", "named", "right line"} if self.label else {"sound"}
        if self.label and self.answer["diagnosis"] != "error":
            wanted.add("diff works")
        return set(self.marks) != wanted


def programs(folder: Path, names: list[str]) -> list[tuple[Path, dict]]:
    """Each file to run, with its label."""
    if (folder / "expected.json").exists():
        found = [
            (file, label)
            for name, label in json.loads((folder / "expected.json").read_text()).items()
            for file in sorted((folder / name).iterdir())
            if file.stem in ("broken", "fixed")
        ]
    else:
        labels = {p.parent: json.loads(p.read_text()) for p in sorted(folder.glob("*/label.json"))}
        found = [
            (case / twin / label["main"], label)
            for case, label in labels.items()
            for twin in ("broken", "fixed")
            if (case / twin).is_dir()
        ]
    return [
        (file, label)
        for file, label in found
        if not names or any(part in str(file.relative_to(folder)) for part in names)
    ]


def twins(file: Path, label: dict) -> tuple[Program, Program]:
    """The program of this file, and the sound one, which may be the same."""
    if main := label.get("main"):
        folder = file.parents[len(Path(main).parts) - 1]
        return Program(folder, main), Program(folder.with_name("fixed"), main)
    return Program(file.parent, file.name), Program(file.parent, file.with_stem("fixed").name)


@contextmanager
def copy_of(program: Program) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield Path(shutil.copytree(program.folder, Path(scratch) / "program"))


def run(command: list[str], folder: Path, settings: Settings) -> Run:
    began, status = time.perf_counter(), None
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        with suppress(AttributeError, psutil.Error):  # Only Linux can limit another process.
            most = psutil.virtual_memory().total // 2
            psutil.Process(child.pid).rlimit(psutil.RLIMIT_DATA, (most, most))
        with ThreadPoolExecutor(1) as waiter:  # Popen's own timeout polls, which blurs the time.
            try:
                status = waiter.submit(child.wait).result(3 * settings.timeout + 10)
            except TimeoutError:
                os.killpg(child.pid, signal.SIGKILL)
        seconds = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        return Run(status, *(f.read().decode(errors="replace") for f in (out, err)), seconds)


@cache
def plain_run(program: Program, settings: Settings) -> Run:
    runner = ["-c", PLAIN_NOTEBOOK] if program.main.endswith(".ipynb") else []
    with copy_of(program) as folder:
        return run([settings.python, *runner, program.main], folder, settings)


@cache
def debugged(program: Program, settings: Settings) -> Answer:
    with copy_of(program) as folder:
        note, tree = folder.with_name("first"), Path(gdtui.__file__).resolve().parents[1]
        command = [sys.executable, "-P", "-c", TIMED_COMMAND, str(tree), str(note), "debug"]
        flags = ["--json", "--python", settings.python, "--timeout", str(settings.timeout)]
        began = time.time()
        done = run([*command, program.main, *flags], folder, settings)
        first = float(note.read_text()) - began if note.exists() else done.seconds
        try:
            said = json.loads(done.out)
        except ValueError:
            message = done.err[-1500:] if done.status is not None else "It had to be stopped."
            said = {"diagnosis": "CRASHED", "line": None, "file": None, "message": message}
        if said["file"]:
            said["file"] = os.path.relpath(Path(said["file"]).resolve(), folder.resolve())
    return Answer(said, first, done.seconds)


def apply(diff: str, folder: Path) -> bool:
    """By the real `patch`, which is given each cell of a notebook as a file."""

    def patch(part: str, *file: str) -> bool:
        command = ["patch", "-p0", "--force", "--fuzz=0", *file]
        old, new, hunks = part.split("\n", 2)
        encoding = "utf-8"
        with suppress(OSError, SyntaxError), tokenize.open(folder / old[4:].rstrip("\t")) as text:
            encoding = text.encoding.removesuffix("-sig")
        given = os.fsencode(f"{old}\n{new}\n") + hunks.encode(encoding)
        return not subprocess.run(command, cwd=folder, input=given, capture_output=True).returncode

    for part in filter(None, re.split(r"(?m)^(?=--- .*\n\+\+\+ )", diff)):
        if not (named := re.match(r"--- (.*), cell (\d+)\n", part)):
            if not patch(part):
                return False
            continue
        path, scratch = folder / named[1], folder.with_name("cell")
        notebook = json.loads(path.read_bytes())
        cell = [c for c in notebook["cells"] if c["cell_type"] == "code"][int(named[2]) - 1]
        source = "".join(cell["source"]).replace("\r\n", "\n")
        scratch.write_text(source.rstrip("\n") + "\n", "utf-8")
        if not patch(part, str(scratch)):
            return False
        cell["source"] = scratch.read_text("utf-8")
        path.write_text(json.dumps(notebook))
    return True


def level(losses: list[float | None], sense: int = 1) -> float:
    """Where a curve ends: the median of its last twentieth, since batches are noisy."""
    last = losses[-max(len(losses) // 20, 1) :]
    return statistics.median(math.inf if each is None else sense * each for each in last)


def judge_losses(patched: list, broken: list, fixed: list) -> tuple[str | None, str]:
    start = fixed[0] or 0.0
    sense = -1 if level(fixed) > start else 1  # The sound program may climb a likelihood.
    new, bad, good = (level(each, sense) for each in (patched, broken, fixed))
    remark = f"The loss ends at {new:.4g}; broken, at {bad:.4g}; fixed, at {good:.4g}."
    about_as_low = good + 0.1 * abs(good) + 0.001 * abs(sense * start - good)
    if new > max(bad, about_as_low):
        return "diff does harm", remark
    if bad == math.inf:  # Any number would recover all of an endless gap.
        bad = sense * start
    recovers = new <= max(about_as_low, bad - GAP_TO_RECOVER * (bad - good))
    return "diff works" if recovers else None, remark


def judge_diff(
    program: Program, fixed: Program, codes: list[str], settings: Settings
) -> tuple[str | None, str]:
    """The column that the program's diff counts in, if any, and why."""
    before = debugged(program, settings).said
    with copy_of(program) as folder:
        if not apply(before["diff"], folder):
            return "diff does harm", "The diff does not apply."
        if settings.quick_diffs:
            return "diff works", ""
        patched = Program(folder, program.main)
        done = plain_run(patched, settings)
        is_as_slow = done.status is None and plain_run(fixed, settings).status is None
        if done.status != 0 and not is_as_slow:
            return "diff does harm", f"The patched program fails ({done.status}): {done.err[-300:]}"
        after = debugged(patched, settings).said
    mark, remark = "diff works", ""
    curves = [each.get("losses") for each in (after, before, debugged(fixed, settings).said)]
    if all(curves) and "wrong-loss" not in codes:
        mark, remark = judge_losses(*curves)
    if after["diagnosis"] is not None and mark != "diff does harm":
        return None, f"The patched program is called {after['diagnosis']}. {remark}"
    return mark, remark


def examine(name: str, file: Path, label: dict, settings: Settings) -> Result:
    program, fixed = twins(file, label)
    answer, is_broken = debugged(program, settings), program != fixed
    said, remark = answer.said, ""
    code, codes = said["diagnosis"], label["diagnosis"] if is_broken else []
    marks = ["broken" if is_broken else "sound"]
    if code == "CRASHED":
        marks.append("crashes")
    elif code in codes:
        marks.append("named")
        faulty = Path(label.get("file") or program.main)
        if said["line"] in label["lines"] and Path(said["file"]) == faulty:
            marks.append("right line")
    elif is_broken:
        marks += ["called sound"] if code is None else []
    elif code == "error":
        marks.append("changed" if plain_run(program, settings).status == 0 else "fails anyway")
    elif code:
        marks.append("unknown" if code == "unknown" else "accused")
    if said.get("diff"):
        mark, remark = judge_diff(program, fixed, codes, settings)
        if mark == "diff does harm" or (mark and "named" in marks):
            marks.append(mark)
    plain = plain_run(program, settings).seconds if settings.times else None
    times = (answer.first_seconds, answer.seconds, plain)
    return Result(name, label if is_broken else None, said, *times, marks, remark)


def examined(
    folder: Path, chosen: list[tuple[Path, dict]], settings: Settings, jobs: int = 1
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(jobs)
    try:
        started = [
            pool.submit(examine, str(file.relative_to(folder)), file, label, settings)
            for file, label in chosen
        ]
        yield from (each.result() for each in as_completed(started))
    finally:
        pool.shutdown(cancel_futures=True)


def describe(result: Result) -> str:
    said, label = result.answer, result.label
    head = (
        f"{'MISS' if result.is_miss else 'ok'} {result.name} [{', '.join(result.marks)}] "
        f"({result.first_seconds:.1f} s, {result.seconds:.1f} s): "
        f"{said['diagnosis']} at {said['file']}:{said['line']}"
    )
    if label:
        head += f", expected {label['diagnosis']} at {label.get('file', '')}:{label['lines']}"
    diff = (said.get("diff") or "").encode(errors="backslashreplace").decode()
    parts = (said["message"], diff, result.remark)
    return "\n".join([head, *(indent(part.rstrip(), "    ") for part in parts if part)])


def summarise(results: list[Result]) -> None:
    counts = Counter(mark for result in results for mark in result.marks)
    for whole, *parts in (
        ("broken", "named", "right line", "diff works", "called sound"),
        ("sound", "accused", "unknown", "changed", "fails anyway"),
    ):
        shares = [f"{counts[part]} ({counts[part] / max(counts[whole], 1):.0%})" for part in parts]
        print_table([whole, *parts], [[str(counts[whole]), *shares]])
    harms = ["crashes", "diff does harm"]
    print_table(harms, [[str(counts[harm]) for harm in harms]])
    timed = [result for result in results if result.plain_seconds]
    diagnoses = [(r.first_seconds, r.plain_seconds) for r in timed]
    fixes = [(r.seconds, r.plain_seconds) for r in timed if r.answer.get("diff")]
    rows = []
    for what, pairs, times, plus in (("diagnosis", diagnoses, 3, 1), ("fix", fixes, 10, 5)):
        if pairs:
            used = [seconds / (times * plain + plus) for seconds, plain in pairs]
            medians = [f"{statistics.median(each):.2f} s" for each in zip(*pairs, strict=True)]
            shares = [f"{statistics.median(used):.0%}", f"{max(used):.0%}"]
            rows.append([what, *medians, f"{times} × run + {plus} s", *shares])
    if rows:
        print_table(["until", "time", "plain run", "budget", "median share", "worst share"], rows)


def main(quick: bool) -> None:
    for folder in (SHARED / "programs", SHARED / "hard-programs"):
        if not folder.is_dir():
            print(f"Skipped: there is no {folder}.\n")
            continue
        print(f"### {folder.name}\n", flush=True)
        summarise([*examined(folder, programs(folder, [])[:: 8 if quick else 1], Settings())])


def score() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.debugger",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("names", nargs="*", help="only the programs whose paths hold one of these")
    add("--python", default=PYTHON, help="an interpreter with their packages")
    add("--jobs", type=int, default=1, metavar="N", help="programs to run side by side")
    add("--timeout", type=float, default=60, metavar="S", help="passed on to gdtui debug")
    add("--no-times", action="store_true", help="skip the plain runs of the originals")
    add("--quick-diffs", action="store_true", help="trust a diff that applies, without running it")
    add("--save", default=os.devnull, metavar="FILE", help="write every answer as JSON lines")
    add("--verbose", action="store_true", help="show every answer, not only misses")
    options = parser.parse_intermixed_args()
    python = str(Path(shutil.which(options.python) or options.python).absolute())
    settings = Settings(python, options.timeout, not options.no_times, options.quick_diffs)
    if not (chosen := programs(options.folder, options.names)):
        parser.error("no labelled program was found")
    results = []
    with Path(options.save).open("w") as saved:
        for result in examined(options.folder, chosen, settings, options.jobs):
            results.append(result)
            print(json.dumps(asdict(result)), file=saved, flush=True)
            if options.verbose or result.is_miss:
                print(describe(result), flush=True)
    print()
    summarise(results)


if __name__ == "__main__":
    score()
