"""Keys, the mouse and resizing, on a real pseudo-terminal."""

import time

from benchmarks.terminal import ANSWER, GDTUI, QUESTION


def test_a_first_visit(spawn):
    terminal = spawn(GDTUI, "lab", "bowl", "--alpha", "0.01").drawn()
    terminal.press("n", r"gradient descent.*step 1\b.*loss 147\.329")
    terminal.press("+", r"α 0\.015\b")
    terminal.press("a1e-3\r", r"α 0\.001\b")
    for method in ("Newton", "least squares", "gradient descent"):
        terminal.press("m", rf"{method}.*step \d")
    terminal.send("q")
    assert terminal.finish() == 0
    assert terminal.is_restored


def test_odd_input_loses_no_key(lab):
    terminal = lab()
    terminal.press(b"\xffn\xc3n\xe2\x82n\x00", r"step 3\b")
    terminal.press("a\x1bn", r"step 4\b")
    terminal.press("\x1b[?64;1;2c\x1b[15;2~n", r"step 5\b")
    terminal.press("a0.0299\x7f\x08\n", r"α 0\.02\b")
    terminal.press("a\x1b[200~0.003\n\x1b[201~\r\n", r"α 0\.003\b")
    terminal.press("\x1b[1~", r"step 0\b")
    terminal.press("\x1bOF", r"step \d{3}\b")
    terminal.press("a", "Esc cancels")
    terminal.press("\x1b", "q quit")


def test_crlf_is_one_enter(spawn, lesson):
    lesson.write_text(lesson.read_text() + "\n## Third\n\nEnd.\n")
    terminal = spawn(GDTUI, "learn", lesson).drawn()
    terminal.press("\r\nn", r"step 1\b")
    assert "page 2/3" in terminal.text


def test_keys_typed_before_the_start_are_kept(spawn):
    terminal = spawn(GDTUI, "lab", "bowl")
    terminal.send("nna0.002\r")
    terminal.expect(r"α 0\.002\b.*step 2\b")


def test_a_bunch_of_keys_is_drawn_once(lab):
    terminal = lab()
    terminal.press("n", r"step 1\b")
    terminal.until(lambda: terminal.output.endswith(QUESTION))
    before = len(terminal.output)
    terminal.press("n" * 60, r"step 61\b")
    assert terminal.output.count(QUESTION, before) <= 1


def test_a_click_moves_the_start(lab):
    terminal = lab(size=(120, 36))
    assert "loss 230.1" in terminal.text
    terminal.press("\x1b[<0;40;15M\x1b[<0;40;15m", r"step 0  loss (?!230)\d")


def test_it_follows_the_size_and_redraws(lab):
    terminal = lab(COLUMNS="200", LINES="10")
    whole = terminal.text
    assert "q quit" in whole.split("\n")[-1]
    terminal.resize(40, 10)
    terminal.expect("too small: 40x10")
    terminal.resize(1, 1)
    terminal.on_progress(0.05)
    terminal.resize(80, 24)
    terminal.until(lambda: terminal.text == whole)
    terminal.stream.feed(b"\x1b[5;5HBroadcast message from root")
    terminal.send("\x0c")
    terminal.until(lambda: terminal.text == whole)


def test_a_terminal_of_no_size_is_taken_as_80_by_24(lab):
    assert "q quit" in lab(size=(0, 0)).text.split("\n")[23]


def test_an_idle_app_never_wakes(lab):
    terminal = lab()
    terminal.press(" ", r"step [1-9]")
    terminal.press(" r", r"step 0\b")
    (app,) = terminal.family()

    def stays_asleep():
        before = app.num_ctx_switches(), app.cpu_times(), len(terminal.output)
        terminal.on_progress(0.5)
        return before == (app.num_ctx_switches(), app.cpu_times(), len(terminal.output))

    terminal.until(stays_asleep)


def test_a_terminal_that_never_answers_is_asked_once(lab):
    terminal = lab(answers=False)
    for step in range(1, 12):
        terminal.press("n", rf"step {step}\b")
    assert terminal.output.count(QUESTION) == 1


def test_frames_are_dropped_while_answers_are_late(lab):
    terminal = lab()
    terminal.press("n", r"step 1\b")
    terminal.on_progress(0.02)
    terminal.answers, before = False, len(terminal.output)
    for _ in range(30):
        terminal.send("n")
        terminal.on_progress(0.01)
    owed = terminal.output.count(QUESTION, before)
    assert owed < 10
    terminal.answers = True
    terminal.press(ANSWER * owed, r"step 31\b")


def test_keys_work_while_the_terminal_takes_no_output(spawn, lesson, state_dir):
    terminal = spawn(GDTUI, "learn", lesson, size=(240, 70), answers=False).drawn()
    terminal.press("n", r"step 1\b")
    for _ in range(40):
        terminal.send("\x0c")
        time.sleep(0.005)
    terminal.send(".")
    deadline = time.monotonic() + 20
    while not any(b"second" in file.read_bytes() for file in state_dir.rglob("*.jsonl")):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    terminal.expect("page 2/2")


def test_an_answer_that_arrives_in_two_pieces_is_not_taken_for_keys(spawn, lesson):
    terminal = spawn(GDTUI, "learn", lesson).drawn()
    terminal.on_progress(0.05)
    terminal.answers = False
    terminal.press("a0.00", "Esc cancels")
    terminal.send("\x1b")
    time.sleep(0.06)
    terminal.answers = True
    terminal.press("[28;3R7\r", r"α 0\.007\b")
    assert "page 1/2" in terminal.text


def test_the_keypad_in_application_mode_types_digits(lab):
    lab().press("a\x1bOp\x1bOn\x1bOp\x1bOq\x1bOM", r"α 0\.01\b")
