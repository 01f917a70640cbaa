"""The help sheet and the command palette, both made from the table of actions."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from gdtui.text import shown
from gdtui.text.lines import Line, fit, hang, width_of, wrap
from gdtui.text.palette import FAINT, KEY
from gdtui.tui.screens.actions import THIS_PAGE, Action
from gdtui.tui.screens.dialogs import Option, Search, Sheet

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
            is_here = action.footer and action.group != "Anywhere"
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
            stack += hang(fit(label, room), wrap([(action.title, "")], column - room))
    rows = zip_longest(*stacks, fillvalue=[("", "")])
    return [[span for line in row for span in [(" ", ""), *fit(line, column)]][1:] for row in rows]


def palette(actions: Sequence[Action], run: Callable[[Action], object]) -> Search:
    firsts = {action.title: action for action in reversed(actions)}
    actions = [action for action in actions if firsts[action.title] is action]
    entries = [
        (_words(action.title), _words(action.group), Option(_label(action), partial(run, action)))
        for action in sorted(actions, key=lambda action: not action.footer)
    ]

    def find(typed: str) -> list[Option]:
        wanted = _words(typed)
        ranks = [(_rank(wanted, title, group), option) for title, group, option in entries]
        found = [(rank, option) for rank, option in ranks if rank is not None]
        return [option for _, option in sorted(found, key=lambda pair: pair[0])]

    return Search("Commands", find(""), find=find)


def _label(action: Action) -> Line:
    name, colon, meaning = action.title.partition(": ")
    title = fit([(name, ""), ((colon + meaning) * (meaning != name), FAINT)], _TITLE_WIDTH)
    return [*title, *fit([(f" {action.group}", FAINT)], 14), (" ".join(action.key_names[:1]), KEY)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|:", shown(text).translate(_GREEK).casefold())


def _rank(wanted: list[str], title: list[str], group: list[str]) -> tuple[int, ...] | None:
    """Lower is better: the very name, then whole words, starts of words, and any part."""
    name = title[: title.index(":")] if ":" in title else title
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
