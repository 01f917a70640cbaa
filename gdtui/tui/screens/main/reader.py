"""The lesson's side of the screen: a page as lines, where it is scrolled to, and the cursor."""

from gdtui.course.items.card import Card
from gdtui.course.study import Study
from gdtui.text import character_set
from gdtui.text.lines import Line, width_of
from gdtui.tui.screens.actions import ROWS_A_KEY
from gdtui.tui.widgets.cards import card_lines, one_row, prose

# A pane this wide is seldom short of rows, so it can spare one above the text.
_ROOMY = 40


class Reader:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.lines: list[Line] = []
        self.top, self.height, self.title_fits = 0, 1, True
        # The option of the open card that Enter would give.
        self.cursor = 0
        self._drawn_from: object = None
        self._page: object = None
        self._open_id: str | None = None
        self._tries = 0
        # Rows: where each card lies, where its news begins, and the open card's options.
        self._cards: dict[str, range] = {}
        self._news: dict[str, int] = {}
        self._options: list[range] = []

    def lay_out(self, width: int, height: int) -> None:
        study, self.height = self.study, height
        page, active = (study.lesson_index, study.page_index), study.active
        open_id = active.id if active else None
        if (page, open_id) != (self._page, self._open_id):
            self.top = self.top if page == self._page else 0
            self._page, self._open_id, self.cursor = page, open_id, 0
        parts = study.parts()
        source = (study.page.title, parts, width, self.cursor, character_set())
        if source != self._drawn_from:
            self._drawn_from, news = source, self._news.get(open_id or "")
            self._flow(parts, width)
            if news is not None and open_id and self._news.get(open_id, 0) > news:
                study.latest = study.latest or open_id
        if study.latest in self._cards:
            last = self._cards.get(open_id or "", range(len(self.lines)))
            self._bring(self._news[study.latest], last.stop)
        study.latest = None
        # After a try at a task, every condition must show, or an unmet one could go unseen.
        tries, before = study.lab.setup.tries, self._tries
        if tries > before and active and not active.takes_answers:
            self.show_open_card()
        self._tries = tries
        self.scroll(0)

    def _flow(self, parts: list[str | Card], width: int) -> None:
        self.lines, self._cards, self._news, self._options = [], {}, {}, []
        # A title that is too long for the pane's border stands at the top of the text instead.
        self.title_fits = width_of(one_row(self.study.page.title)) <= width - 2
        self.lines += [] if self.title_fits else prose(self.study.page.title, width, "bold")
        for part in parts:
            if self.lines or width >= _ROOMY:
                self.lines.append([])
            if isinstance(part, str):
                self.lines += prose(part, width)
                continue
            first, is_open = len(self.lines), part.id == self._open_id
            drawn = card_lines(part, width, self.cursor if is_open else None)
            self.lines += drawn.lines
            self._cards[part.id] = range(first, len(self.lines))
            self._news[part.id] = first + drawn.news_row
            if is_open:
                self._options = [range(first + r.start, first + r.stop) for r in drawn.option_rows]

    @property
    def has_more(self) -> bool:
        return self.top + self.height < len(self.lines)

    def option_at(self, row: int) -> int | None:
        return next((index for index, rows in enumerate(self._options) if row in rows), None)

    def is_on_open_card(self, row: int) -> bool:
        return row in self._cards.get(self._open_id or "", ())

    def _bring(self, first: int, stop: int) -> None:
        self.top = min(max(self.top, stop - self.height), first)

    def _in_view(self, rows: range) -> bool:
        stop = min(rows.stop, rows.start + self.height)
        return self.top <= rows.start and stop <= self.top + self.height

    def show_open_card(self) -> bool:
        """Scrolls to what the page asks. True if it was in view already."""
        card, options, top = self._cards.get(self._open_id or ""), self._options, self.top
        if card is None or (options and all(map(self._in_view, (self._current, options[-1])))):
            return True
        self._bring(options[0].start if options else card.start, card.stop)
        return self.top == top

    @property
    def _current(self) -> range:
        return self._options[min(self.cursor, len(self._options) - 1)]

    def move(self, by: int) -> None:
        """Moves among the options while they are in view, and scrolls otherwise."""
        if 0 <= self.cursor + by < len(self._options) and self._in_view(self._current):
            self.cursor += by
            self._bring(self._current.start, self._current.stop)
        else:
            self.scroll(by * ROWS_A_KEY)

    def scroll(self, rows: int) -> None:
        self.top = max(min(self.top + rows, len(self.lines) - self.height), 0)
