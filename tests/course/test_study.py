"""A learner's way through lesson files: what shows, what is recorded, and their own numbers."""

import random

import pytest
from commands import gdtui

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.lessons.draws import mark_again
from gdtui.course.lessons.library import open_course
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.text.markdown import one_line

QUESTION = '```question\nid = "q"\nask = "How many?"\nanswer = 4321\n```'
VARIED = """# T
## One
```lab
problem = "{{c}}w^2"
start = 1
alpha = 0.01
```
The slope of {{c}}w² is 10<!--= slope -->, and a step leads to 0.9<!--= w step=1 -->.
```question
id = "limit"
vary = { c = [5, 2, 4, 8] }
ask = "What is the limit?"
answer = 0.2
reading = "limit"
[[wrong]]
value = "{{1/(2c)}}"
why = "Half."
```
## Two
The loss is still 5<!--= loss -->.
```task
id = "land"
do = "Land in one step."
free = ["alpha"]
goal = ["alpha ~ {{1/(2c)}}", "step = 1"]
solution = { alpha = "{{1/(2c)}}", step = 1 }
```
"""


def studying(folder, text=None, profile=None, lesson=0, page=0):
    if text is not None:
        (folder / "01-one.md").write_text(text, "utf-8")
    course = open_course(folder)
    study = Study(course, course.progress(profile), Lab())
    study.open(lesson, page)
    return study


def prose(study):
    return " ".join(one_line(part) for part in study.parts() if isinstance(part, str))


def indented(text, by):
    return text.replace("\n", "\n" + by)


@pytest.mark.parametrize(
    "listed",
    [
        "1. First\n\n    " + indented(QUESTION, "    ") + "\n\n    After.",
        "- First\n  - Deeper\n\n    " + indented(QUESTION, "    ") + "\n\n    After.",
        "- First\n- " + indented(QUESTION, "  ") + "\n- After.",
        "- First\n\n  " + QUESTION + "\n\nAfter.",
        "> First\n>\n> " + indented(QUESTION, "> ") + "\n>\n> After.",
        "- First\n\n\t" + indented(QUESTION, "\t") + "\n\n\tAfter.",
    ],
)
def test_a_question_in_a_list_is_a_question(tmp_path, listed):
    study = studying(tmp_path, f"# T\n\n{listed}\n")
    assert not study.lesson.faults
    assert "First" in prose(study) and "4321" not in repr(study.parts())
    study.give("4321")
    assert study.active is None and "After." in prose(study)
    assert "    After" not in repr(study.parts())


@pytest.mark.parametrize("before", ["Text\n\n    ", "Text\n    "])
def test_a_question_that_markdown_takes_for_code_is_a_fault_and_stays_hidden(tmp_path, before):
    study = studying(tmp_path, f"# T\n\n{before}{indented(QUESTION, '    ')}\n\nAfter.\n## Two\nHi")
    assert [fault.line for fault in study.lesson.faults] == [3 + before.count("\n")]
    assert "4321" not in repr(study.parts()) and prose(study) == "Text After."
    assert len(study.lesson.pages) == 2


def test_a_comment_in_code_on_a_bullet_is_no_page(tmp_path):
    study = studying(tmp_path, "# T\n## One\n- ```python\n  # comment\n  ```\n## Two\nHi")
    assert [page.title for page in study.lesson.pages] == ["One", "Two"]
    assert "# comment" in prose(study) and not study.lesson.faults


@pytest.mark.parametrize("opened", ["<!-- a note", "Words <!-- a note"])
@pytest.mark.parametrize("later", ["", "230<!--= loss -->", "<!-- another -->"])
def test_a_comment_that_is_never_closed_is_a_fault_and_drops_nothing(tmp_path, opened, later):
    study = studying(tmp_path, f"# T\n## One\n{opened}\n\nKept. {later}\n## Two\nHi. {later}\n")
    assert [page.title for page in study.lesson.pages] == ["One", "Two"]
    assert [fault.line for fault in study.lesson.faults] == [3]
    assert "Kept." in prose(study)
    assert gdtui("check", tmp_path).status == 1


def test_the_opening_of_a_comment_may_be_shown_as_code(tmp_path):
    study = studying(tmp_path, "# T\nType `<!--` or:\n```html\n<!-- open\n```\nThen <!-- x --> go.")
    assert not study.lesson.faults and prose(study).count("<!--") == 2


def test_code_that_is_never_closed_is_a_fault_if_it_hides_a_page(tmp_path):
    study = studying(tmp_path, f"# T\n```python\nx = 1\n## Two\n{QUESTION[:-3]}")
    assert [fault.line for fault in study.lesson.faults] == [2]
    assert "4321" not in repr(study.parts())


def test_a_reference_link_works_on_every_page_and_card(tmp_path):
    asked = QUESTION.replace("How many?", "See [it][Book].")
    text = (
        f"# T\n## One\nRead [the book][book].\n{asked}\n## Two\nHi\n\n[book]: https://b.example/x\n"
    )
    study = studying(tmp_path, text)
    for shown in (prose(study), one_line(study.card.prompt)):
        assert "https://b.example/x" in shown and "[" not in shown
    assert gdtui("read", f"{tmp_path / '01-one.md'}:1").out.count("https://b.example/x") == 2


def test_a_lesson_in_chinese(tmp_path):
    text = (
        "#\u3000梯度下降\n##\u3000第一页\n**梯度：**损失是230<!--= loss -->。\n"
        '```question\nid = "选择"\nask = "\\(\\theta\\) 会怎样？"\n'
        '[[choice]]\ntext = "下降"\nright = true\nwhy = "对。"\n```\n'
    )
    study = studying(tmp_path, text)
    assert (study.lesson.title, study.page.id, prose(study)) == (
        "梯度下降",
        "第一页",
        "梯度：损失是230。",
    )
    assert one_line(study.card.prompt).startswith("θ")
    study.pick(0)
    assert one_line(study.parts()[-1].notes[0].text).startswith("下降。")
    assert gdtui("check", tmp_path).status == 0


@pytest.mark.parametrize("bad", [b"# B\n```lab\nalpah = 1\n```\nKept.", b"\xff\x00", b""])
def test_a_fault_shows_on_its_lesson_and_locks_no_other(tmp_path, bad):
    (tmp_path / "02-bad.md").write_bytes(bad)
    (tmp_path / "03-last.md").write_text("# Last\nThe end.")
    study = studying(tmp_path, "# T\nFine.")
    faulty = []
    for _ in range(3):
        faulty.append(any(isinstance(part, Card) for part in study.parts()))
        study.turn_page(1)
    assert (faulty, study.lesson.id) == ([False, True, False], "last")
    assert len(gdtui("list", "--course", tmp_path, "--json").json["lessons"]) == 3
    status, out, err = gdtui("read", tmp_path)
    assert status == 2 and "The end." in out and "02-bad.md" in err


def test_reloading_keeps_the_page_and_the_run_and_follows_a_new_lab_block(tmp_path):
    study = studying(tmp_path, "# T\n## A\na\n## B\nold", page=1)
    study.lab.go_to(3)
    study.lesson.path.write_text("# T\n## New\nn\n## A\na\n## B\nnew")
    study.reload()
    assert (study.page_index, prose(study), study.lab.scene.step) == (2, "new", 3)
    study.lesson.path.write_text("# T\n## B\n```lab\nproblem = 'line'\n```\nb")
    study.reload()
    assert study.lab.scene.setup.problem == "line"
    study.lesson.path.unlink()
    study.reload()
    assert study.lesson.faults and study.parts()


def test_progress_follows_the_id_and_the_contents_have_parts(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    studying(folder, f"# T\n{QUESTION}").give("4321")
    manifest = 'id = "ml"\ntitle = "机器学习"\n[[part]]\ntitle = "Basics"\nfrom = "one"\n'
    (folder / "course.toml").write_text(manifest, "utf-8-sig")
    assert studying(folder).active is None
    moved = studying(folder.rename(tmp_path / "new"))
    assert (moved.active, moved.course.title, moved.course.parts) == (
        None,
        "机器学习",
        {0: "Basics"},
    )


@pytest.mark.parametrize(
    "manifest",
    ["id = ml", 'idd = "ml"', 'id = "a/b"', "title = 1", "[[part]]\ntitle = 'x'", "part = 1"],
)
def test_a_faulty_course_file_is_named(tmp_path, manifest):
    (tmp_path / "course.toml").write_text(manifest)
    with pytest.raises(InputError, match=r"course\.toml"):
        studying(tmp_path, "# T")


def test_only_a_readable_new_answer_counts(tmp_path):
    study = studying(tmp_path, f"# T\n{QUESTION}")
    for unreadable in ("lots", "4,321"):
        with pytest.raises(InputError):
            study.give(unreadable)
    assert study.record(study.active).attempts == 0
    for typed in ("12", "3*4", "4 321"):
        study.give(typed)
    record = study.record(study.page.items[0])
    assert (record.attempts, record.wrong, record.state) == (2, ("12",), "solved")


def test_each_learner_keeps_a_draw_and_the_engine_works_out_its_numbers(tmp_path):
    random.seed(0)
    seen = set()
    for learner in "abcdefghij":
        study = studying(tmp_path, VARIED, learner)
        c = int(study.lab.setup.problem.removesuffix("w^2"))
        seen.add(c)
        assert prose(study) == f"The slope of {c}w² is {2 * c}, and a step leads to {1 - c / 50:g}."
        assert prose(studying(tmp_path, profile=learner)) == prose(study)
        assert study.active.judge(f"1/{2 * c}").code == "foreseen"
        draws = {"limit": study.record(study.active).draw}
        written = study.course.lesson(0)
        assert mark_again(written, "limit", f"{1 / c}", draws) is True
        assert mark_again(written, "limit", "0.2", draws) is (c == 5)
        study.give(f"1/{c}")
        study.turn_page(1)
        assert prose(study) == f"The loss is still {c}."
        study.lab.change({"alpha": 0.5 / c, "step": 1})
        study.judge()
        assert study.progress.tally(study.lesson.outline) == (2, 2)
    assert len(seen) > 2
    assert mark_again(written, "limit", "1", {"limit": '{"c": 1}'}) is None
    assert mark_again(written, "land", "alpha=0.1", {}) is None


def test_work_done_before_a_question_varied_keeps_the_first_numbers(tmp_path):
    for learner in "abcde":
        (tmp_path / "01-one.md").write_text(VARIED)
        open_course(tmp_path).progress(learner).answer("one", "limit", "7", False)
        assert studying(tmp_path, profile=learner).lab.setup.problem == "5w^2"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("", "", None),
        ("[5, 2, 4, 8]", "[5, 2, 25]", "With c = 25: The task passes by"),
        ("[5, 2, 4, 8]", "[5, 0]", "With c = 0: {{1/(2c)}} cannot be worked out"),
        ("answer = 0.2", "answer = 0.3", "the engine gives 0.2"),
        ("The slope of {{c}}", "The slope of {{k}}", "'k' has no meaning"),
        ("[5, 2, 4, 8]", "5", "vary:"),
        ("[5, 2, 4, 8]", str([5, *range(200)]), "limit of 100"),
    ],
)
def test_check_tries_the_draws(tmp_path, old, new, cause):
    text = VARIED.replace(old, new).replace("The loss is", "```lab\nstep = 1\n```\n")
    (tmp_path / "a.md").write_text(text.replace("5<!--= loss -->", ""))
    status, out, _ = gdtui("check", tmp_path)
    assert status == bool(cause) and (cause or "0 faults") in out, out


def test_each_different_try_at_a_task_is_recorded(tmp_path):
    study = studying(tmp_path, VARIED.replace("[5, 2, 4, 8]", "[5]"), page=1)
    for change in (
        {"step": 1},
        {"alpha": 0.02},
        {"step": 2},
        {"alpha": 0.3},
        {"alpha": 0.1, "step": 1},
    ):
        study.lab.change(change)
        study.judge()
    record = study.record(study.page.items[0])
    assert (record.attempts, record.state) == (3, "solved")


def test_read_gives_every_kind_with_the_answers_last(tmp_path):
    blocks = [
        "answer = [1.5, -2]",
        'of = "(3w+1)^2"',
        'select_all = true\n[[choice]]\ntext = "Pears"\nright = true\nwhy = "Ripe."',
    ]
    fenced = (
        f'```question\nid = "q{n}"\nask = "Which?"\n{keys}\n```\n' for n, keys in enumerate(blocks)
    )
    (tmp_path / "a.md").write_text(VARIED + "".join(fenced))
    asked, answers = gdtui("read", tmp_path).out.split("Answers")
    assert "5w² is 10" in asked and "1. Pears" in asked and "{{" not in asked + answers
    assert all(
        each in answers and each not in asked for each in ("(1.5, −2)", "6(3w + 1)", "Ripe.")
    )


def test_values_that_go_together_may_have_long_names_and_be_text(tmp_path):
    keys = 'vary = [{ rate = -3, who = "Ada" }]\nask = "{{who}}: {{rate^2}}?"\nanswer = "{{2rate}}"'
    study = studying(tmp_path, f'# T\n```question\nid = "q"\n{keys}\n```')
    assert (study.card.prompt, study.active.answer) == ("Ada: 9?", -6)


def answered_and_marked_again(study, folder):
    study.give(study.active.right_answer)
    return marked_again(folder)


def marked_again(folder):
    course = open_course(folder)
    record = course.progress(None).record("one", "limit")
    return mark_again(course.lessons[-1], "limit", record.last_answer, {"limit": record.draw})


@pytest.mark.parametrize("seed", range(4))
def test_a_second_login_does_not_change_the_numbers_of_an_answer(tmp_path, seed):
    random.seed(seed)
    (tmp_path / "00-first.md").write_text("# First")
    earlier = studying(tmp_path, VARIED)
    later = studying(tmp_path, lesson=1)
    assert answered_and_marked_again(later, tmp_path)
    earlier.open(1)
    assert prose(earlier) == prose(later)
    assert marked_again(tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_an_answer_keeps_its_numbers_after_a_reset_from_elsewhere(tmp_path, seed):
    random.seed(seed)
    study = studying(tmp_path, VARIED)
    gdtui("reset", "--yes", "--course", str(tmp_path))
    assert answered_and_marked_again(study, tmp_path)


def test_an_answer_is_not_marked_wrong_when_the_author_drops_its_draw(tmp_path):
    first = studying(tmp_path, VARIED.replace("5, 2, 4, 8", "5"))
    assert answered_and_marked_again(first, tmp_path)
    studying(tmp_path, VARIED.replace("5, 2, 4, 8", "2, 4").replace("= 0.2", "= 0.5"))
    assert marked_again(tmp_path) is None
