import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from gdtui.tui.terminal.decoder import Background, Decoder, TrueColour


def described(event):
    if isinstance(event, events.Key):
        return event.key
    if isinstance(event, events.Paste):
        return f"paste:{event.text}"
    if isinstance(event, TrueColour):
        return "true-colour"
    if isinstance(event, Background):
        return f"light:{event.is_light}"
    return f"{type(event).__name__}:{event.x},{event.y}"


def decoded(*packets):
    decoder = Decoder()
    found = [event for packet in packets for event in decoder.feed(packet)]
    return [described(event) for event in (*found, *decoder.give_up())]


CASES = [
    (b"\r\n\n\r\r\x00\x1bOM", "enter enter enter enter enter"),
    (b"\x7f\x08\t\x03\x15\x1c", "backspace backspace tab ctrl+c ctrl+u"),
    (b"\x1b[H\x1bOH\x1b[1~\x1b[7~\x1b[1;2H", "home home home home shift+home"),
    (b"\x1b[F\x1bOF\x1b[4~\x1b[8~\x1b[8^", "end end end end end"),
    (
        b"\x1b[A\x1bOB\x1b[1;5C\x1b[D\x1b[5~\x1b[6~\x1b[3~",
        "up down ctrl+right left pageup pagedown delete",
    ),
    (b"\x1b[1;2D\x1b[1;6C\x1b[1;3A\x1b[3;5~", "shift+left ctrl+shift+right up ctrl+delete"),
    (b"\x1bP1$r0;8;48:2::1:2:3m\x1b\\\x1bP1$r48;2;1;2;3m\x1b\\n", "true-colour true-colour n"),
    (b"\x1bP1$r0;48:5:16m\x1b\\\x1bP0$r\x1b\\n", "n"),
    (b"\x1b", "escape"),
    (b"\x1bq\x1b\x1b[A\x1b]\x1b\r", "alt+q escape up alt+] escape enter"),
    (b"\x1b[", ""),
    (b"\x1b[n\x1b[[[", "alt+[ n alt+[ [ ["),
    (b"\x1bOP\x1b[[A\x1b[24~\x1b[Z\x1b[I\x1b[?1;2c\x1b[?1un", "n"),
    (b"\x1b[12;", ""),
    ("θ²面".encode(), "θ ² 面"),
    (b"\xffa\xc3b\xf0\x9fc\xc2\x9b", "a b c"),
    (b"\x1b[109;2u\x1b[61:43;2u\x1b[47;2;63u\x1b[110;1:3u\x1b[57441;2u", "M + ?"),
    (b"\x1b[27u\x1b[13u\x1b[99;5u", "escape enter ctrl+c"),
    (b"\x1b[24;80Rn", "CursorPosition:79,23 n"),
    (b"\x1b[<0;9;5M\x1b[<32;8;5M\x1b[<0;8;5m", "MouseDown:8,4 MouseMove:7,4 MouseUp:7,4"),
    (b"\x1b[<35;1;1M\x1b[<65;1;1M", "MouseScrollDown:0,0"),
    (b"\x1b\x7f\x1b[113;3u", "alt+backspace alt+q"),
    (b"\x1bOq\x1bOp\x1bOn\x1bOk\x1bOX\x1bO2Q\x1bOe", "1 0 . + ="),
    (b"\x1b]11;rgb:ffff/ffff/dddd\x1b\\\x1b]11;rgb:1c/1c/1c\x07n", "light:True light:False n"),
    (b"\x1bP>|tmux 3.4\x1b\\\x1b_Gi=1;OK\x1b\\\x1b[?2026;2$y\x1b]52;c;cQ==\x07n", "n"),
    (b"\x1b[M \xc8q\x1b[M#\xc8q", "MouseDown:167,80 MouseUp:167,80"),
    (b"\x1b[200~q\x1b[A\x1b[201~n", "paste:q\x1b[A n"),
    (b"\x1b[200~cut", "paste:cut"),
]


@pytest.mark.parametrize(("sent", "meant"), CASES)
def test_input_means_the_same_however_it_is_split(sent, meant):
    assert decoded(sent) == meant.split()
    assert decoded(*(bytes([byte]) for byte in sent)) == meant.split()


@pytest.mark.parametrize(
    "sent", [b"\x1b[28;3R", b"\x1b[<0;9;5M", b"\x1bOq", b"\x1b]11;rgb:0/0/0\x07"]
)
def test_a_sequence_with_a_long_pause_in_it_types_nothing(sent):
    for cut in range(1, len(sent)):
        decoder = Decoder()
        found = [*decoder.feed(sent[:cut]), *decoder.give_up(), *decoder.feed(sent[cut:] + b"n")]
        assert [key for key in map(described, found) if key != "escape"] == decoded(sent + b"n")


def test_a_key_soon_after_escape_is_still_that_key():
    decoder, found = Decoder(), []
    for packet in (b"\x1b", b"[", b"\x1b", b"n", b"\x1b", b"]", b"\x1b", b"\x1b[A"):
        found += [*decoder.feed(packet), *decoder.give_up()]
    assert " ".join(map(described, found)) == "escape [ escape n escape ] escape up"


def test_a_huge_paste_is_cut_short_and_still_ends():
    paste, key = decoded(b"\x1b[200~", *[b"x" * 4096] * 500, b"\x1b[20", b"1~q")
    assert key == "q" and 4096 < len(paste) < 200_000


PIECES = [b"\x1b", b"[", b"O", b"M", b";", b":", b"<", b"u", b"~", b"R", b"0", b"9999", b"55296"]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=2), max_size=40))
def test_keys_work_after_any_noise(noise):
    decoder = Decoder()
    for event in [*decoder.feed(b"".join(noise)), *decoder.give_up()]:
        assert described(event).encode()
    assert decoder.patience(expects_answer=True) is None
    decoder.forget()
    assert [described(event) for event in decoder.feed(b"q")] == ["q"]
