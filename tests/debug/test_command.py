"""`gdtui debug` in a pipe: its JSON, its exit status, and the files that it takes."""

import json
import math
import shutil
import subprocess
import sys

import pytest
from commands import gdtui
from debugging import LINE, WRONG_LINE, diagnose, edited

from benchmarks.debugger import programs
from gdtui.course.lessons.library import locate
from gdtui.debug.lessons import TAUGHT_AT, page_for


def debug(folder, content, *flags, name="train.py"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return gdtui("debug", name, "--python", sys.executable, *flags)


def answer(folder, content, *flags, name="train.py"):
    result = debug(folder, content, "--json", *flags, name=name)
    found = json.loads(result.out, parse_constant=pytest.fail)
    assert result.status == (found["diagnosis"] not in (None, "unknown"))
    return found


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["# Title"]}, *code]})


def test_json_is_one_object_with_the_programs_own_names_and_losses(tmp_path):
    found = answer(tmp_path, WRONG_LINE)
    assert (found["diagnosis"], found["line"]) == ("wrong-gradient", 9)
    assert (found["parameters"], found["steps"]) == (["m", "b"], 200)
    printed = subprocess.run([sys.executable, "train.py"], capture_output=True).stdout.split()
    assert found["losses"][:5] == [*map(float, printed[:5])]
    assert locate(found["lesson"])[2] is not None


def test_losses_that_overflow_are_null_in_json(tmp_path):
    source = edited(LINE, "rate = 0.1", "rate = 99", "** 2", "* (m * x + b - y)")
    found = answer(tmp_path, source)
    assert (found["diagnosis"], found["losses"][-1]) == ("rate-too-high", None)


def test_print_shows_the_line_and_keeps_the_programs_text_as_text(tmp_path):
    result = debug(tmp_path, WRONG_LINE + "print('\\x1b]0;title\\a [bold]')  # \x1b[2J\n")
    assert result.status == 1
    assert any("▶" in row and "dm = 2 * sum(errors)" in row for row in result.out.splitlines())
    assert "[bold]" in result.out
    assert "\x1b" not in result.out


def test_arguments_reach_the_program(tmp_path):
    source = "import sys\n" + edited(LINE, "rate = 0.1", "rate = float(sys.argv[2])")
    assert answer(tmp_path, source, "--", "--rate", "0.1")["diagnosis"] is None
    assert answer(tmp_path, source, "--", "--rate", "0.3")["diagnosis"] == "rate-too-high"


def test_piped_answers_reach_input(tmp_path):
    (tmp_path / "train.py").write_text(edited(LINE, "rate = 0.1", "rate = float(input())"))
    command = [sys.executable, "-m", "gdtui", "debug", "train.py", "--json"]
    done = subprocess.run(command, input=b"0.3\n", capture_output=True)
    assert json.loads(done.stdout)["diagnosis"] == "rate-too-high"


def notebook_with_magics(start):
    top, rest = WRONG_LINE.split("m, b = 0.0, 0.0\n")
    shell = ("%matplotlib inline\n!printf a >> made\nk = (7\n% 4)", "%%bash\nprintf b >> made")
    return notebook(*shell, top, f"%%time\n{start}m, b = 0.0, k - 3.0\n{rest}display(m)")


def test_magics_run_once_through_ipython_and_lines_name_their_cell(tmp_path):
    pytest.importorskip("IPython")
    found = answer(tmp_path, notebook_with_magics("%time "), name="work.ipynb")
    assert (found["diagnosis"], found["line"]) == ("wrong-gradient", "4:6")
    assert (tmp_path / "made").read_text() == "ab"
    assert "skipped" not in found["message"]


def test_without_ipython_magics_are_skipped_and_named(tmp_path):
    python = tmp_path / "bare-python"
    python.write_text(f'#!/bin/sh\nexec {sys.executable} -S -E "$@"\n')
    python.chmod(0o755)
    found = answer(tmp_path, notebook_with_magics(""), "--python", python, name="work.ipynb")
    assert (found["diagnosis"], found["line"]) == ("wrong-gradient", "4:6")
    assert not (tmp_path / "made").exists()
    skipped = "cell 1, line 1; cell 1, line 2; cell 2, line 1; cell 4, line 1."
    assert found["message"].endswith(f"skipped: {skipped}")


def test_a_fault_in_a_local_module_names_its_file(tmp_path):
    (tmp_path / "fitting.py").write_text(WRONG_LINE)
    (tmp_path / "pickle.py").write_text("raise SystemExit('the probe imported this')")
    found = answer(tmp_path, "import fitting\n")
    assert (found["line"], found["file"]) == (9, str(tmp_path / "fitting.py"))


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("x = 1\nx = x / 0", 2, "ZeroDivisionError"),
        ("x = 1\nif x\n", 2, "SyntaxError"),
        ("return 1", 1, "SyntaxError"),
        ("import numpy as np\nnp.ones((4, 2)) @ np.ones(3)", 2, "transpose"),
        ("import numpy as np\nnp.ones(4) - np.ones(3)", 2, "same shape"),
        ("import numpy as np\nw = np.array([1])\nw -= 0.5", 3, "fractions"),
        ("\nimport no_such_package", 2, sys.executable),
        ("import os, signal\nos.kill(os.getpid(), signal.SIGSEGV)", 2, "Python"),
    ],
)
def test_a_crash_gives_its_line_and_cause(tmp_path, source, line, words):
    found = answer(tmp_path, source)
    assert (found["diagnosis"], found["line"]) == ("error", line)
    assert words in found["message"]


def test_a_crash_in_a_local_module_keeps_the_capitals_of_its_name(tmp_path):
    (tmp_path / "MyModel.py").write_text("rate = 1 / 0\n")
    message = diagnose(tmp_path, "import MyModel").finding.message
    assert message.startswith("Line 1 of MyModel.py raised ZeroDivisionError")


def test_a_count_from_enumerate_may_reach_the_step(tmp_path):
    source = WRONG_LINE.replace("step in range(200)", "step, _ in enumerate(range(200))")
    finding = diagnose(tmp_path, source.replace("rate * d", "rate / (1 + step / 99) * d")).finding
    assert (finding.code, finding.place.line) == ("wrong-gradient", 9)


def test_a_crash_that_a_high_rate_led_to_says_so(tmp_path):
    found = answer(tmp_path, edited(LINE, "rate = 0.1", "rate = 5"))
    assert (found["diagnosis"], found["line"]) == ("rate-too-high", 6)
    assert "Line 4 raised OverflowError" in found["message"]


@pytest.mark.parametrize("ending", ["raise SystemExit(3)", "import os; os._exit(0)"])
def test_a_program_that_exits_is_still_diagnosed(tmp_path, ending):
    assert answer(tmp_path, WRONG_LINE + ending)["diagnosis"] == "wrong-gradient"


def test_the_interpreter_needs_no_packages_and_the_default_is_the_learners(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    python = tmp_path / "bin" / "python"
    python.write_text(f'#!/bin/sh\nexec {sys.executable} -S -E "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent))
    (tmp_path / "plain.py").write_text(WRONG_LINE)
    (tmp_path / "needy.py").write_text("import numpy")
    assert json.loads(gdtui("debug", "plain.py", "--json").out)["diagnosis"] == "wrong-gradient"
    assert str(python) in json.loads(gdtui("debug", "needy.py", "--json").out)["message"]


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("a.ipynb", "not JSON", ()),
        ("a.ipynb", '{"cells": 3}', ()),
        ("a.py", b"\xff\xfex\0", ()),
        ("a.py", "", ("--timeout", "0")),
        ("a.py", "", ("--timeout", "nan")),
        ("a.py", "", ("--python", "no-such-python")),
        ("a.py", "", ("--python", "true")),
        ("a.csv", "", ()),
        ("a.csv", "height,weight\n1.5,60.5\n1.8,80.1\n1.6,70.2\n", ()),
        ("a.png", b"\x89PNG\0\0\1\2\3" * 9, ()),
    ],
)
def test_bad_input_is_one_message_and_status_2(tmp_path, name, content, flags):
    result = debug(tmp_path, content, *flags, name=name)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("name", ["missing.py", "missing.csv", "."])
def test_a_path_that_cannot_be_read_is_bad_input(name):
    assert gdtui("debug", name).status == 2


FALLING = [5 * 0.8**k + 1 for k in range(60)]
LOG_FORMS = {
    "bare.txt": lambda v: "\n".join(map(str, v)),
    "printed.txt": str,
    "named.csv": lambda v: (
        "epoch,val_loss,loss\n" + "".join(f"{k},7.5,{x}\n" for k, x in enumerate(v))
    ),
    "german.csv": lambda v: (
        "Schritt;Wert\n" + "".join(f"{k};{x}\n" for k, x in enumerate(v)).replace(".", ",")
    ),
    "keras.log": lambda v: "".join(
        f"Epoch {k}/60\n4/4 - acc: 0.5 - loss: {x} - val_loss: 9\n" for k, x in enumerate(v)
    ),
    "course.log": lambda v: "".join(f"Cost after iteration {k}: {x}\n" for k, x in enumerate(v)),
    "torch.log": lambda v: "".join(
        f"\x1b[1mstep [{k}/60], Loss: tensor({x}, grad_fn=<Mse0>)\n" for k, x in enumerate(v)
    ),
}


@pytest.mark.parametrize("name", LOG_FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_form_of_log_gives_the_same_losses(tmp_path, name, encoding):
    found = answer(tmp_path, LOG_FORMS[name](FALLING).encode(encoding), name=name)
    assert found["losses"] == pytest.approx(FALLING)
    assert (found["diagnosis"], found["line"], found["steps"]) == (None, None, 59)


@pytest.mark.parametrize(
    ("losses", "code"),
    [
        ([9.0**k for k in range(20)] + [math.inf, math.nan], "rate-too-high"),
        ([1.05**k for k in range(40)], "unknown"),  # a wrong sign looks the same
        ([10 - 1e-3 * k for k in range(40)], "rate-too-low"),
        ([0.693] * 30, "no-update"),
        ([*FALLING[:20], math.nan], "overflow"),
    ],
)
def test_a_curve_says_only_what_it_can(tmp_path, losses, code):
    assert answer(tmp_path, LOG_FORMS["named.csv"](losses), name="l.csv")["diagnosis"] == code


@pytest.mark.parametrize("code", TAUGHT_AT)
def test_every_cited_page_exists(code):
    page = page_for(code)
    course, index, number = locate(page.target)
    assert course.lesson(index).pages[number].id == TAUGHT_AT[code][1]


def test_the_shared_programs_that_need_only_numpy(shared, tmp_path):
    chosen = [each for each in programs(shared / "programs", []) if not each[1]["needs"]]
    # The fixed twin of a broken program adds least, and the benchmark runs those too.
    chosen = [(file, e) for file, e in chosen if file.stem == "broken" or not e["diagnosis"]]
    for file, expected in chosen:
        copy = shutil.copy(file, tmp_path)
        found = json.loads(gdtui("debug", copy, "--json", "--python", sys.executable).out)
        assert found["diagnosis"] in (expected["diagnosis"] or [None]), file
        assert found["line"] in (expected["lines"] or [None]), file
