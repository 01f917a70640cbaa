"""An action: one row of the table that feeds the keys, the footer, the help and the palette."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

THIS_PAGE, ANYWHERE = "On this page", "Anywhere"
WHILE_TYPING = 0.8  # seconds, within which a key belongs to the answer that the last one began
ROWS_A_KEY = 3  # that an arrow scrolls text by

_NAMES = {"right": "→", "left": "←", "up": "↑", "down": "↓", "escape": "Esc"}
_NAMES |= {"pagedown": "PgDn", "pageup": "PgUp"}
_MOVING = ("right", "left", "up", "down", "home", "end", "pageup", "pagedown", "delete")
# What a Chinese or Japanese input method types for a key, where Unicode does not say so itself.
_PUNCTUATION = str.maketrans("。、【】「」《》ー—", ".,[][]<>--")


class Action(NamedTuple):
    keys: str  # separated by spaces; with none, only the palette offers it
    title: str
    run: Callable[[], object]
    footer: str = ""  # its word in the footer, if this page makes it worth a place there
    group: str = ""
    label: str = ""  # how the footer writes its keys, if not as the first of them
    # Does the work of so many presses at once, or says that it cannot do so just now.
    run_many: Callable[[int], bool] | None = None
    meaning: str = ""  # words that follow the title, which the palette shows faintly

    @property
    def full_title(self) -> str:
        return f"{self.title}: {self.meaning}" if self.meaning else self.title

    @property
    def key_names(self) -> list[str]:
        return [_NAMES.get(key, key.title() if key[1:] else key) for key in self.keys.split()]

    @property
    def footer_label(self) -> str:
        first = self.keys.partition(" ")[0]
        return self.label or _NAMES.get(first, first)


def action_for(key: str, actions: Iterable[Action]) -> Action | None:
    name = "space" if key == " " else key
    return next((a for a in actions if name in a.keys and name in a.keys.split()), None)


def unmodified(key: str) -> str:
    """A key that moves, without Shift or Ctrl. Those matter only where text is edited."""
    name = key.rpartition("+")[2]
    return name if name in _MOVING else key


def plain_key(key: str) -> str:
    """The key that was pressed, when an input method has made a full-width character of it."""
    if key.isascii():
        return unmodified(key)
    narrow = unicodedata.normalize("NFKC", key).translate(_PUNCTUATION)
    return narrow if len(narrow) == 1 and narrow.isascii() else key
