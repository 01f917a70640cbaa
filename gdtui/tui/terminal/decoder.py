"""Turns the bytes that a terminal sends into Textual's events.

Textual's own parser types out sequences that it does not know or that arrive in pieces, and a
typed character is a command here. Over a slow link, both are common.
"""

import codecs
import re
from collections.abc import Iterator

from textual import events
from textual.message import Message

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_LONGEST_PASTE, _LONGEST_SEQUENCE = 1 << 16, 40
# How a terminal's answer in words begins, after the Esc: an OSC, a DCS or an APC.
_REPORT = rb"(?: \]\d | P[\d>!+$=] | _G ) [^\x00-\x1f]{0,2000}"
_TOKEN = re.compile(
    rb"""(?P<text>[^\x00-\x1f\x7f]+)
    | \x1b\[200~ (?P<paste>.*?) \x1b\[201~
    | \x1b (?P<report> %b ) (?: \x07 | \x1b\\ )
    | (?P<unfinished> \x1b (?:
        \[200~.* | \[M.{0,2} | \[\[ | \[[0-?]{0,200} | \[\?[0-?]+\$ | O\d? | [\]P_] | %b \x1b?
      )? \Z )
    | \x1b\[M (?P<mouse>...)
    | \x1b\[\[[A-E]  # The Linux console's function keys.
    | \x1b\[\?[0-?]+\$y  # A report of a mode.
    | \x1b\[ (?P<numbers>[0-?]+) (?P<final>[$@-~])
    | \x1b(?: \[ | O\d? ) (?P<letter>[A-WYZa-d])
    | \x1bO (?P<keypad>[ -~])
    | (?<!\x1b) \x1b (?P<alt>[!-~\x7f])
    | (?P<control>.)"""
    % (_REPORT, _REPORT),
    re.VERBOSE | re.DOTALL,
)
_KEPT_COLOUR = re.compile(rb"P[01]\$r.*48[:;]2[:;\d]*[:;]1[:;]2[:;]3[;m]")
_CONTROLS = {8: "backspace", 9: "tab", 10: "enter", 13: "enter", 27: "escape", 127: "backspace"}
_BY_LETTER = {b"A": "up", b"B": "down", b"C": "right", b"D": "left", b"H": "home", b"F": "end"}
_BY_LETTER |= {b"M": "enter"}
_BY_NUMBER = {1: "home", 7: "home", 4: "end", 8: "end", 3: "delete", 5: "pageup", 6: "pagedown"}
_KEYPAD = dict(zip(b"pqrstuvwxyjklmnoX", "0123456789*+,-./=", strict=True))
_BUTTONS = {
    0: events.MouseDown,
    3: events.MouseUp,
    32: events.MouseMove,
    64: events.MouseScrollUp,
    65: events.MouseScrollDown,
}
_SHIFT, _ALT, _CTRL = 1, 2, 4
# Seconds to wait for the rest of a sequence: when it could be keys, and when it could not.
_BRIEFLY, _PATIENTLY = 0.04, 1.0


class Background(Message):
    """The terminal's answer about its background colour."""

    def __init__(self, is_light: bool) -> None:
        super().__init__()
        self.is_light = is_light


class TrueColour(Message):
    """The terminal's answer that it has kept a colour exactly as it was given."""


class Decoder:
    def __init__(self) -> None:
        self._held = b""
        # What was last given up on. The next bytes may still turn out to be the rest of it.
        self._given_up = b""
        self._text = codecs.getincrementaldecoder("utf-8")("ignore")
        self._after_return = False

    def patience(self, expects_answer: bool) -> float | None:
        """Seconds after which to call `give_up`, if a sequence is unfinished."""
        if not self._held:
            return None
        return _BRIEFLY if len(self._held) <= 2 and not expects_answer else _PATIENTLY

    def feed(self, data: bytes) -> Iterator[Message]:
        data, self._held = self._held + data, b""
        given_up, self._given_up = self._given_up, b""
        if given_up and (late := _TOKEN.match(given_up + data)):
            if late["unfinished"] and not data.startswith(b"\x1b"):
                self._given_up, self._held = given_up, data
                return
            if late.end() > len(given_up) and not (late["alt"] or late["unfinished"]):
                data = given_up + data
        for token in _TOKEN.finditer(data):
            ends_a_return = self._after_return and token[0] == b"\n"
            self._after_return = token[0] == b"\r"
            if held := token["unfinished"]:
                too_long = len(held) > 2 * _LONGEST_PASTE
                self._held = held[:_LONGEST_PASTE] + held[-len(_PASTE_END) :] if too_long else held
            elif token["text"]:
                yield from map(_typed, filter(str.isprintable, self._text.decode(token[0])))
            elif not ends_a_return and (event := _event(token)):
                yield event

    def give_up(self) -> Iterator[Message]:
        held, whole = self._held, self._given_up + self._held
        self._held = self._given_up = b""
        if whole.startswith(_PASTE_START):
            yield from self.feed(whole + _PASTE_END)
        elif len(held) == 1 and len(whole) <= 2:
            yield _control(held[0]) or _typed(held.decode())
            self._given_up = whole if len(whole) == 1 else b""
        elif len(whole) <= _LONGEST_SEQUENCE:
            self._given_up = whole

    def forget(self) -> None:
        """So long has passed that the next bytes are not the rest of anything."""
        self._given_up = b""


def _event(token: re.Match[bytes]) -> Message | None:
    if token["control"]:
        return _control(token[0][0])
    if token["alt"]:
        return _named(f"alt+{_CONTROLS.get(token[0][1], chr(token[0][1]))}")
    if token["keypad"]:
        return _typed(_KEYPAD[token[0][2]]) if token[0][2] in _KEYPAD else None
    if token["paste"]:
        return events.Paste(token["paste"].decode(errors="ignore"))
    if token["report"]:
        return TrueColour() if _KEPT_COLOUR.match(token["report"]) else _background(token["report"])
    if token["mouse"]:
        return _mouse(*(byte - 32 for byte in token["mouse"]))
    final = token["letter"] or token["final"]
    numbers = [int(digits[:9]) for digits in re.findall(rb"\d+", token["numbers"] or b"")]
    match final, numbers:
        case b"R", [row, column]:
            return events.CursorPosition(column - 1, row - 1)
        case b"M", [button, column, row]:
            return _mouse(button, column, row)
        case b"m", [0, column, row]:
            return _mouse(3, column, row)
        case b"~", [number, held] if number in _BY_NUMBER:
            return _modified(_BY_NUMBER[number], held - 1)
        case _, [1, held] if final in _BY_LETTER:
            return _modified(_BY_LETTER[final], held - 1)
        case b"~" | b"$" | b"^", [number, *_] if number in _BY_NUMBER:
            return _named(_BY_NUMBER[number])
        case b"u", [_, *_] if not token["numbers"].startswith(b"?"):
            return _kitty_key(token["numbers"])
    return _named(_BY_LETTER[final]) if final in _BY_LETTER else None


def _modified(name: str, modifiers: int) -> events.Key:
    held = [key for key, bit in (("ctrl", _CTRL), ("shift", _SHIFT)) if modifiers & bit]
    return _named("+".join([*held, name]))


def _background(report: bytes) -> Background | None:
    found = re.match(rb"\]11;rgba?:([\da-fA-F]+)/([\da-fA-F]+)/([\da-fA-F]+)", report)
    if not found:
        return None
    red, green, blue = (int(part, 16) / (16 ** len(part) - 1) for part in found.groups())
    return Background(0.3 * red + 0.59 * green + 0.11 * blue > 0.5)


def _kitty_key(numbers: bytes) -> events.Key | None:
    """gdtui never asks for this protocol, but a program that crashed may have left it on."""
    found = re.match(
        rb"(\d{1,6})(?::(\d{1,6}))?[:\d]*(?:;(\d{0,3})(:\d)?)?(?:;(\d{1,6}))?", numbers
    )
    if not found or found[4] == b":3":  # A key going up.
        return None
    code, modifiers = int(found[5] or found[2] or found[1]), int(found[3] or 1) - 1
    character = chr(code).upper()[0] if modifiers & _SHIFT else chr(code)
    if code in _CONTROLS:
        return _control(code)
    if modifiers & _CTRL:
        return _named(f"ctrl+{character.lower()}")
    if modifiers & _ALT:
        return _named(f"alt+{character}") if character.isprintable() else None
    return _typed(character) if character.isprintable() else None


def _control(code: int) -> events.Key | None:
    if code in _CONTROLS:
        return _named(_CONTROLS[code])
    return _named(f"ctrl+{chr(code + 96)}") if 1 <= code <= 26 else None


def _mouse(button: int, column: int, row: int) -> events.Event | None:
    kind = _BUTTONS.get(button)
    return kind(None, column - 1, row - 1, 0, 0, 1, False, False, False) if kind else None


def _named(name: str) -> events.Key:
    return events.Key(name, None)


def _typed(character: str) -> events.Key:
    return events.Key(character, character)
