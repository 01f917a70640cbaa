"""A fix as a diff, applied by the real `patch`."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import gdtui

from benchmarks.debugger import apply, judge_losses
from gdtui.cli.main import main
from gdtui.debug.diagnose import Diagnosis
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Edit
from gdtui.debug.program import open_program
from gdtui.debug.repair.diff import diff_of

pytestmark = pytest.mark.skipif(not shutil.which("patch"), reason="there is no patch command")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def diff_for(name, content, *edits):
    Path(name).write_bytes(content)
    program = open_program(Path(name))
    return diff_of(program, [Edit(program.file, *edit) for edit in edits])


def patch(diff):
    command = [*diff.command.split(), "--force", "--fuzz=0"]
    done = subprocess.run(command, input=diff.as_bytes, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("before", "edits", "after"),
    [
        (b"a\nb\nc\n", [(2, 2, ("B",))], b"a\nB\nc\n"),
        (b"a\r\nb\r\nc\r\n", [(2, 2, ("B", "C"))], b"a\r\nB\r\nC\r\nc\r\n"),
        (b"a\r\nb\r\nc\nd", [(2, 2, ("B",))], b"a\r\nB\r\nc\nd"),
        (b"a\rb\rc\r", [(2, 2, ("B",))], b"a\rB\rc\r"),
        (b"if a:\n\tb\n\x0c\n\tc \n", [(2, 2, ("\tB",))], b"if a:\n\tB\n\x0c\n\tc \n"),
        (b"a\nb", [(1, 1, ("A",))], b"A\nb"),
        (b"a\nb", [(2, 2, ("B",))], b"a\nB"),
        (b"a\r\nb", [(3, 2, ("c",))], b"a\r\nb\r\nc"),
        (b"a\nb", [(2, 2, ())], b"a"),
        (b"a\nb\n\n\n", [(2, 2, ("B",))], b"a\nB\n\n\n"),
        (b"a\nb\n\n\n", [(3, 2, ("c",))], b"a\nb\nc\n\n\n"),
        (b"\xef\xbb\xbfa\nb\n", [(2, 2, ("B",))], b"\xef\xbb\xbfa\nB\n"),
        (b"\xef\xbb\xbfa\nb\n", [(1, 0, ("z",))], b"\xef\xbb\xbfz\na\nb\n"),
        (b"# coding: latin-1\n\xe9\n\xe8\n", [(3, 3, ("à",))], b"# coding: latin-1\n\xe9\n\xe0\n"),
        (b"a\nb\nc\n", [(3, 3, ("C",)), (1, 1, ()), (3, 2, ("x",))], b"b\nx\nC\n"),
    ],
)
def test_patch_changes_only_the_edited_lines(before, edits, after):
    diff = diff_for("train.py", before, *edits)
    assert Path("train.py").read_bytes() == before
    patch(diff)
    assert Path("train.py").read_bytes() == after
    Path("train.py").write_bytes(before)
    assert apply(diff.text, Path.cwd())
    assert Path("train.py").read_bytes() == after


@pytest.mark.parametrize(
    "name", ["my train.py", " é.py", 'a"b\\c\t.py', "{here}/train.py", "../here/train.py"]
)
def test_a_file_in_this_folder_needs_only_p0_whatever_it_is_called(name):
    name = name.format(here=Path.cwd())
    diff = diff_for(name, b"a\n", (1, 1, ("A",)))
    assert diff.command == "patch -p0"
    patch(diff)
    assert Path(name).read_bytes() == b"A\n"


@pytest.mark.parametrize("name", ["../train.py", "link.py"])
def test_a_file_outside_this_folder_is_patched_from_the_root(name):
    Path("link.py").symlink_to("../train.py")
    patch(diff_for(name, b"a\n", (1, 1, ("A",))))
    assert Path("../train.py").read_bytes() == b"A\n"


def test_one_diff_mends_the_program_and_a_module_in_a_subfolder():
    main, module = Path("train.py"), Path("my nets/layers.py")
    module.parent.mkdir()
    for path in (main, module):
        path.write_text("a\n")
    fix = [Edit(str(path.absolute()), 1, 1, ("A",)) for path in (main, module)]
    patch(diff_of(open_program(main), fix))
    assert main.read_text() == module.read_text() == "A\n"


def test_a_later_save_does_not_move_the_diff():
    path = Path("train.py")
    path.write_text("a\nb\n")
    program = open_program(path)
    path.write_text("new\na\nb\n")
    assert diff_of(program, [Edit(program.file, 2, 2, ("B",))]).text.endswith(" a\n-b\n+B\n")


@pytest.mark.parametrize(
    ("edit", "cell", "after"),
    [
        ((3, 3, ("C",)), 2, "C\n"),
        ((3, 2, ("x",)), 2, "x\nc\n"),
        ((3, 2, ("    x",)), 1, "for a in z:\n    b\n    x\n"),
        ((4, 3, ("x",)), 2, "c\nx\n"),
    ],
)
def test_a_notebooks_diff_names_cells_and_patch_leaves_it_alone(edit, cell, after):
    cells = [("markdown", "Words"), ("code", "for a in z:\n    b\n\n"), ("code", "c")]
    content = json.dumps({"cells": [{"cell_type": kind, "source": s} for kind, s in cells]})
    path = Path("my work.ipynb")
    diff = diff_for(path, content.encode(), edit)
    assert diff.text.startswith(f"--- my work.ipynb, cell {cell}\n")
    subprocess.run(["patch", "-p0", "--force"], input=diff.as_bytes, capture_output=True)
    assert path.read_text() == content
    assert apply(diff.text, Path.cwd())
    assert json.loads(path.read_text())["cells"][cell]["source"] == after


SOURCE = b"# coding: latin-1\r\nw += 1  # \xe9 \x1b]0;x\x07\r\n"


@pytest.fixture
def answer(monkeypatch):
    """Sets what the debugger says of train.py."""

    def set_answer(code, has_fix):
        Path("train.py").write_bytes(SOURCE)
        program = open_program(Path("train.py"))
        fix = (Edit(program.file, 2, 2, ("w -= 1",)),) * has_fix
        found = Diagnosis(Conclusion(code, "a headline", "A message."), program, fix=fix)
        monkeypatch.setattr("gdtui.debug.start.debug_file", lambda *_: found)

    return set_answer


def debug(*flags):
    return gdtui("debug", "train.py", "--python", sys.executable, *flags)


def diff_written_to(out, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(sys, "stdout", out)
        main(["debug", "train.py", "--python", sys.executable, "--diff"])


def test_the_diff_alone_is_exact_in_a_pipe(answer, monkeypatch):
    answer("sign", True)
    with Path("fix.diff").open("w") as out:
        diff_written_to(out, monkeypatch)
    subprocess.run(["patch", "-p0", "-i", "fix.diff"], check=True)
    assert Path("train.py").read_bytes() == b"# coding: latin-1\r\nw -= 1\r\n"


def test_the_diff_alone_is_only_text_on_a_terminal(answer, monkeypatch):
    answer("sign", True)
    reader, writer = pty.openpty()
    with os.fdopen(writer, "w") as out, os.fdopen(reader, "rb", buffering=0) as terminal:
        diff_written_to(out, monkeypatch)
        seen = b""
        while b"+w -= 1" not in seen:
            seen += terminal.read(4096)
    assert b"\x1b" not in seen


def test_the_json_and_the_printed_form_hold_the_diff(answer):
    answer("sign", True)
    assert json.loads(debug("--json").out)["diff"].endswith("+w -= 1\r\n")
    status, out, _ = debug()
    assert status == 1
    assert out.index("A message.") < out.index("\n+w -= 1\n")
    assert "\x1b" not in out


@pytest.mark.parametrize("code", ["sign", "error", "unknown", None])
def test_with_no_fix_there_is_no_diff(answer, code):
    answer(code, False)
    assert json.loads(debug("--json").out)["diff"] is None
    assert ("No small change" in debug().out) == (code == "sign")
    _, out, err = debug("--diff")
    assert (out, err.count("\n")) == ("", 1)


def test_diff_with_json_is_bad_input(answer):
    answer("sign", True)
    assert debug("--diff", "--json")[:2] == (2, "")


@pytest.mark.parametrize(
    ("patched", "broken", "mark"),
    [
        (2, 8, "diff works"),
        (4, 8, None),
        (9, 8, "diff does harm"),
        (1.05, 0.9, "diff works"),
        (9, None, None),
        (None, 8, "diff does harm"),
    ],
)
def test_the_benchmark_judges_a_diff_by_the_gap_that_it_recovers(patched, broken, mark):
    assert judge_losses([10, patched], [10, broken], [10, 1])[0] == mark
