"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import re
from pathlib import Path

import pytest
from learner import in_lesson

from benchmarks.terminal import GDTUI
from gdtui.cli.main import COMMANDS
from gdtui.settings import DEFINITIONS

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FULL_SCREEN = r"gdtui($| learn| lab| demo \w| practice(?! --worksheet))"


def examples(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [line.split("  #")[0].strip() for block in blocks for line in block.splitlines()]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.stem)
def test_every_example_runs(page, spawn, tmp_path):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    for example in examples(page):
        terminal = spawn("sh", "-c", f'PATH="{Path(GDTUI).parent}:$PATH"; {example}')
        if re.match(FULL_SCREEN, example):
            terminal.drawn().send("q")
        # The only file there to grade is the starter, which fails.
        assert terminal.finish() == example.startswith("gdtui grade"), terminal.text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_page_key_view_command_and_setting_is_listed():
    readme, keys, commands = (
        (ROOT / name).read_text("utf-8")
        for name in ("README.md", "docs/keys.md", "docs/commands.md")
    )
    labels = {name for action in in_lesson(3).session.all_actions() for name in action.key_names}
    assert [page for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in labels if f"`{name}`" not in keys] == []
    assert [name for name in COMMANDS if f"`gdtui {name}" not in commands] == []
    flags = [name.replace("_", "-") for name in DEFINITIONS]
    assert [flag for flag in flags if not re.search(f"`--(no-)?{flag}", commands)] == []
