import shutil
import stat
from pathlib import Path

import pytest

from gdtui.common.errors import InputError
from gdtui.course.progress import ItemRecord, Progress


def test_it_resumes_with_everything():
    progress = Progress("course")
    progress.visit("guess", "fog")
    progress.visit("slope", "tangent")
    for given in ("left", "up", "left"):
        progress.answer("slope", "way", given, right=False)
    progress.hint("slope", "way", 1, reveals=False)
    progress.answer("slope", "way", "right", right=True)
    for seen in (progress, Progress("course")):
        assert seen.place == ("slope", "tangent")
        assert seen.visited("guess") and not seen.visited("newton")
        assert seen.record("slope", "way") == ItemRecord("left", 4, ("left", "up"), 1, "solved")
        assert seen.record("guess", "way") == ItemRecord()
        assert seen.take_notice() is None


def test_a_revealed_task_ends_as_shown():
    progress = Progress("course")
    progress.hint("a", "task", 2, reveals=True)
    progress.hint("a", "task", 1, reveals=False)
    assert not progress.record("a", "task").done
    progress.solve("a", "task")
    record = Progress("course").record("a", "task")
    assert (record.state, record.hints, record.done) == ("shown", 2, True)


def test_a_done_item_never_changes():
    progress = Progress("course")
    progress.answer("a", "q", "yes", right=True)
    progress.answer("a", "q", "no", right=False)
    progress.hint("a", "q", 3, reveals=True)
    assert Progress("course").record("a", "q") == ItemRecord("yes", 1, (), 0, "solved")


def test_any_text_is_kept_exactly():
    text = 'α "x"\n\r\x00\u2028\udcff'
    Progress("course").answer(text, text, text, right=False)
    assert Progress("course").record(text, text).wrong == (text,)


def test_courses_and_profiles_are_apart_whatever_their_names(tmp_path, state_dir):
    names = [
        "ada",
        "Ada",
        "default",
        "..",
        "../../x",
        "a/b",
        "a-b",
        "李",
        "王",
        "\udcff",
        "x" * 999,
    ]
    learners = [("course", None), *(("course", n) for n in names), *((n, None) for n in names)]
    for number, learner in enumerate(learners):
        Progress(*learner).visit("lesson", str(number))
    assert [Progress(*learner).place[1] for learner in learners] == [
        str(number) for number in range(len(learners))
    ]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parents[2] for path in files} == {state_dir}
    assert len({str(path.parent).casefold() for path in files}) == len(learners)


def test_a_blank_profile_is_refused():
    with pytest.raises(InputError, match="needs a name"):
        Progress("course", " ")


def test_it_is_private(state_dir):
    Progress("course", "ada").solve("a", "task")
    for path in (state_dir, *state_dir.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_it_lives_in_the_state_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("GDTUI_STATE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    Progress("course").solve("a", "task")
    assert len(list((tmp_path / "home").rglob("gdtui/*/default/*.jsonl"))) == 1


def test_reading_and_demos_create_nothing(state_dir):
    reader = Progress("course")
    reader.refresh()
    reader.flush()
    demo = Progress(None)
    demo.solve("a", "task")
    assert demo.record("a", "task").done
    assert not state_dir.exists()


def test_starting_over_erases_one_learner(state_dir):
    Progress("course", "bob").solve("a", "task")
    progress = Progress("course")
    progress.answer("a", "q", "embarrassing", right=False)
    progress.visit("a", "page")
    progress.start_over()
    for seen in (progress, Progress("course")):
        assert (seen.place, seen.visited("a"), seen.record("a", "q")) == (None, False, ItemRecord())
    assert not any(b"embarrassing" in path.read_bytes() for path in state_dir.rglob("*.jsonl"))
    assert Progress("course", "bob").record("a", "task").done


def test_format_1_still_opens(state_dir):
    folder = state_dir / "gdtui-ff14052acad9" / "default"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "format-1.jsonl", folder)
    progress = Progress("gdtui")
    assert progress.take_notice() is None
    assert progress.place == ("slope", "the-tangent") and progress.visited("guess")
    wrong = "Left, α times"
    assert progress.record("slope", "which-way") == ItemRecord(wrong, 2, (wrong,), 1, "solved")
    assert progress.record("slope", "one-step").state == "shown"
    assert progress.record("slope", "any-start").state == "solved"
    progress.practise("step", right=True)
    [rewritten] = folder.iterdir()
    assert rewritten.read_text().startswith('{"format": 2')
    assert Progress("gdtui").records == progress.records


def test_tries_at_a_task_count_but_are_not_wrong_answers():
    progress = Progress("course")
    for alpha in ("alpha=0.2", "alpha=0.1"):
        progress.attempt("a", "task", alpha)
    assert Progress("course").record("a", "task") == ItemRecord("alpha=0.2", 2)
    progress.answer("a", "task", "alpha=0.05", right=True)
    assert Progress("course").record("a", "task") == ItemRecord("alpha=0.2", 3, state="solved")


def test_a_draw_is_kept_and_is_not_work():
    Progress("course").keep_draw("a", "q", "a=2")
    progress = Progress("course")
    assert progress.record("a", "q").draw == "a=2"
    assert progress.is_empty and not progress.record("a", "q").touched


def test_practice_is_kept_in_order_until_starting_over():
    results = [("step", False), ("step", False), ("shapes", True)]
    for result in results:
        Progress("course").practise(*result)
    Progress("course", only="a").start_over()
    assert Progress("course").practice == results
    Progress("course").start_over()
    assert Progress("course").practice == []


def test_progress_stored_by_path_follows_the_id_from_then_on():
    Progress("/old/place", "ada").solve("a", "task")
    assert Progress("calc", "ada", former_key="/old/place").record("a", "task").done
    assert Progress("calc", "ada", former_key="/new/place").record("a", "task").done
    assert Progress("calc", "bob", former_key="/old/place").is_empty
    Progress("calc", "ada", former_key="/old/place").start_over()
    assert Progress("calc", "ada", former_key="/old/place").is_empty
