"""A command starts quickly only if it leaves out what it does not use."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys
from gdtui.cli.main import main
try:
    main(sys.argv[1:])
finally:
    print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("list", {"numpy", "markdown_it", "gdtui.settings"}),
        ("report", {"numpy", "markdown_it", "gdtui.settings"}),
        ("list --course .", {"numpy", "gdtui.settings"}),
        (
            "read a.md",
            {"numpy.random", "gdtui.inputs.tables", "gdtui.course.items.typed", "textual"},
        ),
    ],
)
def test_a_command_imports_only_what_it_uses(tmp_path, arguments, unwanted):
    blocks = '```lab\nproblem = "bowl"\n```\n```question\nid = "q"\nask = "?"\nanswer = 2\n```'
    (tmp_path / "a.md").write_text(f"# A\n{blocks}")
    command = [sys.executable, "-c", PROGRAM, *arguments.split()]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(ran.stderr.split())
    assert "gdtui.course.lessons.library" in imported and not imported & unwanted
