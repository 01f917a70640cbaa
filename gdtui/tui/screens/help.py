"""The help sheet and the command palette, both made from the table of actions."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from gdtui.text import shown
from gdtui.text.lines import Line, fit, hang, joined, width_of, wrap
from gdtui.text.palette import FAINT, KEY
from gdtui.tui.screens.actions import ANYWHERE, THIS_PAGE, Action
from gdtui.tui.screens.dialogs import Option, Search, Sheet

Words = list[str]

_COLUMN = 36
_TITLE_WIDTH = 46
_GREEK = str.maketrans({"α": " alpha ", "β": " beta ", "λ": " lambda "})


def help_sheet(actions: Sequence[Action]) -> Sheet:
    """What the footer would offer comes first, and then every other key by its group."""
    groups: dict[str, list[Action]] = {THIS_PAGE: []}
    taken: set[str] = set()
    for action in actions:
        if free := [key for key in action.keys.split() if key not in taken]:
            taken.update(free)
            is_here = action.footer and action.group != ANYWHERE
            group = groups.setdefault(THIS_PAGE if is_here else action.group or "More", [])
            group.append(action._replace(keys=" ".join(free)))
    return Sheet("Keys", partial(_in_columns, {name: own for name, own in groups.items() if own}))


def _in_columns(groups: dict[str, list[Action]], width: int) -> list[Line]:
    stacks: list[list[Line]] = [[] for _ in range(max((width + 1) // (_COLUMN + 1), 1))]
    column = (width + 1) // len(stacks) - 1
    for name, actions in groups.items():
        stack = min(stacks, key=len)
        labels: list[Line] = [[(" ".join(action.key_names), KEY)] for action in actions]
        room = max(map(width_of, labels)) + 1
        stack += [[], [(name, "bold")]] if stack else [[(name, "bold")]]
        for label, action in zip(labels, actions, strict=True):
            stack += hang(fit(label, room), wrap([(action.full_title, "")], column - room))
    rows = zip_longest(*stacks, fillvalue=[("", "")])
    return [joined((fit(line, column) for line in row), " ") for row in rows]


def palette(actions: Sequence[Action]) -> Search:
    firsts = {action.full_title: action for action in reversed(actions)}
    actions = [action for action in actions if firsts[action.full_title] is action]
    entries = [
        ([*map(_words, (each.title, each.full_title, each.group))], Option(_label(each), each.run))
        for each in sorted(actions, key=lambda action: not action.footer)
    ]

    def find(typed: str) -> list[Option]:
        wanted = _words(typed)
        ranks = [(_rank(wanted, *words), option) for words, option in entries]
        found = [(rank, option) for rank, option in ranks if rank is not None]
        return [option for _, option in sorted(found, key=lambda pair: pair[0])]

    return Search("Commands", find(""), find=find)


def _label(action: Action) -> Line:
    meaning = "" if action.meaning in ("", action.title) else f": {action.meaning}"
    title = fit([(action.title, ""), (meaning, FAINT)], _TITLE_WIDTH)
    return [*title, *fit([(f" {action.group}", FAINT)], 14), (" ".join(action.key_names[:1]), KEY)]


def _words(text: str) -> Words:
    return re.findall(r"[^\W_]+|:", shown(text).translate(_GREEK).casefold())


def _rank(wanted: Words, name: Words, title: Words, group: Words) -> tuple[int, ...] | None:
    """Lower is better: the very name, then whole words, starts of words, and any part."""
    if not all(word in " ".join(title + group) for word in wanted):
        return None
    own = [word for word in wanted if word not in group]
    missed = sum(word not in name + group for word in wanted)
    not_begun = [
        sum(not any(whole.startswith(word) for whole in place) for word in wanted)
        for place in (name + group, title)
    ]
    return (
        (name not in (own, wanted), name[: len(own)] != own, missed, *not_begun) if wanted else ()
    )
