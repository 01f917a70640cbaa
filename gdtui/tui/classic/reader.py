"""The lesson's side of the screen: a page as lines, with its questions and tasks in place."""

from functools import lru_cache

from gdtui.course.model import Exercise, Item, Question, Task
from gdtui.course.study import Study, hints_for
from gdtui.text import ascii_only, exact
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
        self.top = 0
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
            self._page, self.top = study.page, 0
        active = study.active
        pin = study.broken_pin(active) if isinstance(active, Task) else None
        states = [(study.record(item), repr(study.sitting(item))) for item in study.page.items]
        if (source := (id(study.page), width, pin, states)) != self._drawn_from:
            self._drawn_from = source
            self._flow(width, pin)
            if pin and active:
                study.latest = active
        if study.latest and study.latest.id in self._cards:
            last = self._cards.get(active.id) if active else None
            self._bring(self._news[study.latest.id], (last or range(len(self._lines))).stop)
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
        if self._choices and self._in_view(self._choices[self.study.sitting(item).cursor]):
            return self._in_view(self._choices[-1]) or self._reach(card, top)
        return self._reach(card, top)

    def _reach(self, card: range, top: int) -> bool:
        self._bring(self._choices[0].start if self._choices else card.start, card.stop)
        return self.top == top

    def move(self, by: int) -> None:
        """Moves among the choices while they are in view, and scrolls otherwise."""
        item = self.study.active
        if item and self._choices:
            sitting = self.study.sitting(item)
            target = sitting.cursor + by
            if 0 <= target < len(self._choices) and self._in_view(self._choices[sitting.cursor]):
                sitting.cursor = target
                self._bring(self._choices[target].start, self._choices[target].stop)
                return
        self.scroll(by * 3)

    def scroll(self, rows: int) -> None:
        self.top = max(min(self.top + rows, len(self._lines) - self.height), 0)

    def _flow(self, width: int, pin: str | None) -> None:
        study = self.study
        self._lines = list(prose(study.page.title, width, f"{KEY} underline"))
        self._cards, self._news, self._choices = {}, {}, []
        for part in study.page.parts:
            if isinstance(part, str):
                self._lines += [[], *prose(part, width)]
                continue
            self._lines.append([])
            first = len(self._lines)
            self._card(part, width, pin)
            self._cards[part.id] = range(first, len(self._lines))
            # What follows a question or a task may explain it, so it waits.
            if part is study.active and not isinstance(part, Exercise):
                break
        self._lines = [fit(line, width) for line in self._lines]

    def _card(self, item: Item, width: int, pin: str | None) -> None:
        record, sitting, lines = self.study.record(item), self.study.sitting(item), self._lines
        predicts = isinstance(item, Question) and item.predict
        name = "Predict" if predicts else item.kind.capitalize()
        self._news[item.id] = len(lines)
        mark = {"solved": (f"✓ {name}", GOOD), "shown": (f"◐ {name}, shown", GOOD)}
        lines.append([mark.get(record.state, (f"○ {name}", KEY))])
        lines += prose(item.prompt, width)
        if isinstance(item, Exercise):
            self._exercise(item, width)
        elif record.done:
            lines += self._closing(item, width)
        else:
            if isinstance(item, Question):
                self._ask(item, width)
            for hint in hints_for(item)[: record.hints]:
                self._add_news(item, prose(f"**Hint** {hint}", width))
            if record.hints >= len(hints_for(item)):
                lines += prose("`h` again shows the answer.", width, FAINT)
            if sitting.feedback:
                given = (
                    "" if isinstance(item, Question) and item.choices else f"Not {sitting.given}. "
                )
                self._add_news(
                    item, hang([("✗ ", BAD)], prose(given + sitting.feedback, width - 2))
                )
            if pin:
                note = f"This task is not about changing {pin}. `R` puts it back."
                self._add_news(item, hang([("! ", BAD)], prose(note, width - 2)))

    def _add_news(self, item: Item, lines: list[Line]) -> None:
        self._lines.append([])
        self._news[item.id] = len(self._lines)
        self._lines += lines

    def _ask(self, question: Question, width: int) -> None:
        sitting = self.study.sitting(question)
        if not question.choices:
            self._lines += prose("`Enter` to type a number.", width, FAINT)
        for index, choice in enumerate(question.choices):
            here, out = index == sitting.cursor, index in sitting.ruled_out
            style = KEY if here else FAINT if out else ""
            marker: Line = [("▸" if here else " ", KEY), (f"{'✗' if out else index + 1} ", style)]
            first = len(self._lines)
            self._lines += hang(marker, prose(choice.text, width - 3, style))
            self._choices.append(range(first, len(self._lines)))

    def _closing(self, item: Question | Task, width: int) -> list[Line]:
        sitting = self.study.sitting(item)
        if isinstance(item, Task):
            said = f"{sitting.feedback} {item.why}".strip() or "Done."
        elif item.answer is not None:
            said = f"**{exact(item.answer)}.** {item.why}"
        else:
            right = [choice for choice in item.choices if choice.right]
            choice = next((choice for choice in right if choice.text == sitting.given), right[0])
            said = f"**{choice.text.rstrip('.')}.** {choice.why} {item.why}"
        return hang([("▸ ", GOOD)], prose(said, width - 2))

    def _exercise(self, exercise: Exercise, width: int) -> None:
        from gdtui.course.grading.catalogue import EXERCISES

        file = EXERCISES[exercise.name].filename
        how = f"`g` writes `{file}` for you to edit, and after that `g` grades it."
        self._lines += prose(how, width, FAINT)
