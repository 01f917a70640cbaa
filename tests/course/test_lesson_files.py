import pytest
from commands import gdtui
from learner import in_lesson

from gdtui.course.lessons.lesson import read_lesson
from gdtui.course.lessons.library import open_course

TASK = """```task
id = "t"
do = "Do it."
free = ["alpha"]
goal = {goal}
solution = {solution}
```"""


def write(folder, text, name="01-one.md"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_pages_blocks_and_code(tmp_path):
    text = (
        "# Title\n\nOpening.\n\n## One\n\n```lab\nproblem = 'line'\nalpha = 0.05\n```\n\n"
        "````markdown\n## Not a page\n```lab\nnonsense\n```\n````\n\n"
        "## Two\n\n```lab\nsteps = 5\n```\n\n## Two\n\n```lab\nproblem = 'cars'\n```\n"
    )
    lesson = read_lesson(write(tmp_path, text))
    assert (lesson.id, lesson.title) == ("one", "Title")
    assert [(page.id, page.setup.problem, page.setup.settings.alpha) for page in lesson.pages] == [
        ("title", "bowl", None),
        ("one", "line", 0.05),
        ("two", "line", 0.05),
        ("two~2", "cars", None),
    ]


def test_what_is_commented_out_stays_out(tmp_path):
    text = "# T\n<!-- a note -->\n## One\nHi.\n<!--\n## Two\n```lab\nbad\n```\n-->\n"
    assert [page.title for page in read_lesson(write(tmp_path, text)).pages] == ["One"]


def test_plain_markdown_opens_beside_the_default_problem(tmp_path):
    words = in_lesson(write(tmp_path, "Just [red]words[/red] and $\\alpha^2$.")).words
    assert "Just [red]words[/red] and α²." in words
    assert "10w² − 15.9w + 6.5" in words


def test_a_data_file_is_found_beside_the_lesson(tmp_path):
    write(tmp_path, "size;price\n1;2,5\n2;4,5\n4;8,5\n", "homes.csv")
    file = write(tmp_path, "# T\n```lab\nproblem = 'homes.csv'\nmethod = 'lstsq'\nstep = 1\n```")
    assert in_lesson(file).lab.scene.run.params == pytest.approx([0.5, 2])


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("学习率决定每一步走多远。步子太大，损失就会上升。", "utf-16"),
        ("w ← w − α·J′(w)", "utf-16"),
        ("w ← w − α·J′(w)", "utf-8-sig"),
        ("α", "utf-8"),
        ("面积", "utf-8"),
    ],
)
def test_a_lesson_saved_on_windows(tmp_path, words, encoding):
    text = f"# T\n\n## P\n\n```lab\nalpha = 0.02\n```\n\n{words}\n"
    (tmp_path / "a.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (page,) = read_lesson(tmp_path / "a.md").pages
    assert (page.parts[0].strip(), page.setup.settings.alpha) == (words, 0.02)


@pytest.mark.parametrize(("words", "encoding"), [("学习率", "gbk"), ("élevé", "cp1252")])
def test_a_code_page_is_named_as_the_cause_and_never_guessed(tmp_path, words, encoding):
    (tmp_path / "a.md").write_bytes(f"# T\n\n{words}".encode(encoding))
    status, _, err = gdtui("read", tmp_path / "a.md")
    assert status == 2 and "a.md:3: This is not UTF-8" in err


def test_a_folder_is_in_natural_order(tmp_path):
    for name in ("10-j.md", "2-b.MD", "README.md", "notes.txt"):
        write(tmp_path, "# T", name)
    assert open_course(tmp_path).ids == ["b", "j"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"PK\x03\x04\0\0\0\x08", "not a text file"), (b"x" * 1_000_001, "1 MB")],
    ids=["empty", "binary", "huge"],
)
def test_a_file_that_is_no_lesson(tmp_path, content, cause):
    (tmp_path / "a.md").write_bytes(content)
    status, _, err = gdtui("read", tmp_path / "a.md")
    assert status == 2 and cause in err


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("```lab\nsteps = 3\nalpah = 1\n```", 5, "Did you mean 'alpha'"),
        ("```lab\nsteps = 3\nalpha = -1\n```", 5, "above 0"),
        ("```lab\nproblem = bowl\n```", 4, "TOML"),
        ("```lab\nlr = 1\n```", 4, "Did you mean 'alpha'"),
        ("```lab\nlog = True\n```", 4, "small letters"),
        ("```lab\nalpha: 1\n```", 4, "not a colon"),
        ("```lab\nalpha = 1\n```task\n```", 5, "closing"),
        ("```quiz\nask = '?'\nanswer = 1\n```", 3, "Did you mean 'question'"),
        ("```lab\nproblem = x^2\n```\n## Next\nIt is 1<!--= x -->", 4, "TOML"),
        (TASK.format(goal="'loss < 1'", solution="{ alpha = 0.05 }"), 3, 'add step = "end"'),
        ("```lab\nproblem = 'bwol'\n```", 3, "bowl"),
        ("```lab\nview = 'contours'\n```", 3, "does not apply"),
        ("```lab\nalpha = 1", 3, "never closed"),
        ("```lab\n```\n```lab\n```", 5, "one lab block"),
        ("```question\nid = 'q'\nask = 'Why?'\n```", 3, "either"),
        ("```question\nid = 'q'\nask = '?'\nanswer = 1\n```\n" * 2, 8, "already used on line 3"),
        ("```question\nid = 'q'\nask = '?'\nanswer = 1\nreading = 'w'\n```", 3, "gives -4"),
        ("Fine: 230<!--= loss -->.\nNot: 147.4<!--= loss step=1 alpha=0.01 -->", 4, "147.32871"),
        ("It is 1<!--= los -->", 3, "Did you mean 'loss'"),
        (
            TASK.format(goal="'loss < 1'", solution="{ alpha = 0.2, step = 1 }"),
            3,
            "fails 'loss < 1'",
        ),
        (TASK.format(goal="'loss < 999'", solution="{ alpha = 0.05 }"), 3, "untouched"),
        (
            TASK.format(goal="'loss < 1'", solution="{ alpha = 0.05, step = 1 }"),
            3,
            "stepping alone",
        ),
        (TASK.format(goal="'loss < 1'", solution="{ start = 0.8 }"), 3, "not listed in 'free'"),
        (TASK.format(goal="'__import__(1)'", solution="{}"), 7, "not a comparison"),
    ],
)
def test_check_gives_the_file_the_line_and_the_cause(tmp_path, body, line, cause):
    file = write(tmp_path, f"# T\n\n{body}\n")
    status, out, _ = gdtui("check", file)
    assert status == 1
    assert out.startswith(f"{file}:{line}: ")
    assert cause in out
    assert out.endswith("1 fault.\n")


@pytest.mark.parametrize(
    "string",
    [r'"$\theta \nabla \alpha$"', r'"$\\theta \\nabla \\alpha$"', r"'$\theta \nabla \alpha$'"],
)
def test_latex_in_a_block_keeps_its_backslashes(tmp_path, string):
    block = f'```question\nid = "q"\nanswer = 1\nask = {string}\nwhy = "$5\\n$6"\n```'
    [question] = read_lesson(write(tmp_path, f"# T\n{block}")).items
    assert (question.prompt, question.why) == (r"$\theta \nabla \alpha$", "$5\n$6")


def test_front_matter_is_not_shown_and_lines_still_count(tmp_path):
    file = write(tmp_path, "---\ntitle: Mine\n---\n# T\nWords\n```lab\nalpha = 0\n```")
    assert gdtui("check", file).out.startswith(f"{file}:7: ")
    assert (
        read_lesson(write(tmp_path, "---\ntitle: Mine\n---\n# T\nWords")).pages[0].parts[0].strip()
        == "Words"
    )


def test_code_is_not_checked_as_a_lesson(tmp_path):
    assert "gdtui grade" in gdtui("check", write(tmp_path, "print(1)", "hw.py")).err


def test_two_files_with_one_id_are_a_fault(tmp_path):
    write(tmp_path, "# T", "01-a.md")
    write(tmp_path, "# T", "02-a.md")
    assert "already that of 01-a.md" in gdtui("check", tmp_path).out
    assert gdtui("read", tmp_path).status == 2


def test_new_writes_a_lesson_that_passes_and_never_overwrites(tmp_path):
    file = tmp_path / "mine.md"
    assert (gdtui("new", file).status, gdtui("check", file).status) == (0, 0)
    file.write_text("my work")
    assert (gdtui("new", file).status, file.read_text()) == (2, "my work")


def test_read_prints_runs_as_tables_and_answers_last(tmp_path):
    gdtui("new", tmp_path / "mine.md")
    out = gdtui("read", tmp_path / "mine.md").out
    assert ["1", "5.76", "0.6"] in [line.split() for line in out.splitlines()]
    assert out.index("Question 3") < out.index("Answers") < out.index("1. 0.6.")
    assert "<!--" not in out


def test_a_lab_block_takes_a_flags_own_spelling(tmp_path):
    [page] = read_lesson(
        write(tmp_path, "# T\n```lab\nproblem = 'line'\nno-intercept = true\n```")
    ).pages
    assert page.setup.settings.intercept is False


def test_read_names_the_line_of_a_run_that_cannot_be_made(tmp_path):
    file = write(tmp_path, "# T\n\n```lab\nproblem = 'none.csv'\n```")
    assert gdtui("read", file).err.startswith(f"{file}:3: ")


@pytest.mark.parametrize("path", [r'"data\table.csv"', r'"data\\table.csv"', r"'data\table.csv'"])
def test_a_path_may_be_written_as_on_windows(tmp_path, path):
    [page] = read_lesson(write(tmp_path, f"# T\n```lab\nproblem = {path}\n```")).pages
    assert page.setup.problem == "data/table.csv"


def test_checking_resumes_at_the_next_fresh_problem(tmp_path):
    pages = [
        "```lab\nalpah = 1\n```\n1<!--= loss -->",
        "```lab\nproblem = 'bowl'\n```\n$1$<!--= loss -->",
    ]
    out = gdtui("check", write(tmp_path, "# T\n## A\n" + "\n## B\n".join(pages))).out
    assert "alpah" in out and "engine gives 230.1" in out and "2 faults" in out


@pytest.mark.parametrize("string", [r'"\(\theta\) \[\nabla\]"', r'"\\(\\theta\\) \\[\\nabla\\]"'])
def test_maths_in_brackets_keeps_its_backslashes_too(tmp_path, string):
    block = f'```question\nid = "q"\nanswer = 1\nask = {string}\n```'
    [question] = read_lesson(write(tmp_path, f"# T\n{block}")).items
    assert question.prompt == r"\(\theta\) \[\nabla\]"


def test_a_page_is_found_by_its_number_or_its_id(tmp_path):
    file = write(tmp_path, "# T\n## One\nFirst.\n## The end\nLast.")
    assert gdtui("read", f"{file}:the-end").out == gdtui("read", f"{file}:2").out
    assert "First" not in gdtui("read", f"{file}:2").out
    assert "'the-end'" in gdtui("read", f"{file}:the-ends").err
