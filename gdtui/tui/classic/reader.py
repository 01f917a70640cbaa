"""The lesson's side of the screen: a page as lines, with its questions and tasks in place."""

from functools import lru_cache

from gdtui.course.card import Card
from gdtui.course.study import Study
from gdtui.text import ascii_only
from gdtui.text.lines import Line, fit, hang
from gdtui.text.markdown import render
from gdtui.text.palette import BAD, FAINT, GOOD, KEY


@lru_cache(maxsize=256)
def _rendered(markdown: str, width: int, in_ascii: bool) -> list[Line]:
    return render(markdown, width)


def prose(markdown: str, width: int, style: str = "") -> list[Line]:
    lines = _rendered(markdown, width, ascii_only())
    return [[(text, own or style) for text, own in line] for line in lines] if style else lines


class Reader:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.top = self.cursor = 0
        self.height = 1
        self._lines: list[Line] = []
        self._drawn_from: object = None
        self._page: object = None
        # Rows: where each item's card lies, where its news begins, and the open question's choices.
        self._cards: dict[str, range] = {}
        self._news: dict[str, int] = {}
        self._choices: list[range] = []

    def lay_out(self, width: int, height: int) -> None:
        study, self.height = self.study, height
        if study.page is not self._page:
            self._page, self.top, self.cursor = study.page, 0, 0
        active = study.active
        if (source := (id(study.page), width, self.cursor, study.parts())) != self._drawn_from:
            self._drawn_from = source
            self._flow(width)
        if study.latest and study.latest in self._cards:
            last = self._cards.get(active.id) if active else None
            self._bring(self._news[study.latest], (last or range(len(self._lines))).stop)
        study.latest = None
        self.top = max(min(self.top, len(self._lines) - height), 0)

    def visible(self) -> list[Line]:
        return self._lines[self.top : self.top + self.height]

    @property
    def length(self) -> int:
        return len(self._lines)

    @property
    def has_more(self) -> bool:
        return self.top + self.height < len(self._lines)

    def _bring(self, first: int, stop: int) -> None:
        self.top = min(max(self.top, stop - self.height), first)

    def _in_view(self, rows: range) -> bool:
        return (
            self.top <= rows.start
            and min(rows.stop, rows.start + self.height) <= self.top + self.height
        )

    def show_active(self) -> bool:
        """Scrolls to what the page asks. True if it was in view already."""
        item = self.study.active
        if item is None or item.id not in self._cards:
            return True
        card, top = self._cards[item.id], self.top
        if self._choices and self._in_view(self._choices[self.cursor]):
            return self._in_view(self._choices[-1]) or self._reach(card, top)
        return self._reach(card, top)

    def _reach(self, card: range, top: int) -> bool:
        self._bring(self._choices[0].start if self._choices else card.start, card.stop)
        return self.top == top

    def move(self, by: int) -> None:
        """Moves among the choices while they are in view, and scrolls otherwise."""
        item = self.study.active
        if item and self._choices:
            target = self.cursor + by
            if 0 <= target < len(self._choices) and self._in_view(self._choices[self.cursor]):
                self.cursor = target
                self._bring(self._choices[target].start, self._choices[target].stop)
                return
        self.scroll(by * 3)

    def scroll(self, rows: int) -> None:
        self.top = max(min(self.top + rows, len(self._lines) - self.height), 0)

    def _flow(self, width: int) -> None:
        self._lines = list(prose(self.study.page.title, width, f"{KEY} underline"))
        self._cards, self._news, self._choices = {}, {}, []
        for part in self.study.parts():
            self._lines.append([])
            if isinstance(part, str):
                self._lines += prose(part, width)
                continue
            first = len(self._lines)
            self._card(part, width)
            self._cards[part.id] = range(first, len(self._lines))
        self._lines = [fit(line, width) for line in self._lines]

    def _card(self, card: Card, width: int) -> None:
        lines, name = self._lines, card.title
        self._news[card.id] = len(lines)
        mark = {"solved": (f"✓ {name}", GOOD), "shown": (f"◐ {name}, shown", GOOD)}
        lines.append([mark.get(card.state, (f"○ {name}", KEY))])
        lines += prose(card.prompt, width)
        if card.entry:
            lines += prose("`Enter` to type your answer.", width, FAINT)
        for index, option in enumerate(card.options):
            here, out = index == self.cursor, option.ruled_out
            style = KEY if here else FAINT if out else ""
            sign = "✗" if out else "✓" if option.ticked else index + 1
            marker: Line = [("▸" if here else " ", KEY), (f"{sign} ", style)]
            first = len(lines)
            lines += hang(marker, prose(option.text, width - 3, style))
            self._choices.append(range(first, len(lines)))
        for goal in card.conditions:
            lines.append([(f"{'✓' if goal.met else '○'} {goal.text}  {goal.now}", FAINT)])
        for note in card.notes:
            self._news[card.id] = len(lines)
            lines += hang(
                [("✗ ", BAD) if note.tone == "wrong" else ("▸ ", GOOD)], prose(note.text, width - 2)
            )
