"""Drives the real app by the bytes of its keys, and reads its screen, with no terminal."""

import asyncio
import atexit
import re
import time

from rich.cells import cell_len
from textual import events

from gdtui.course.lessons.library import locate
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.tui.app import Tutor
from gdtui.tui.screens.main.session import Session
from gdtui.tui.terminal.decoder import Decoder

_SENT = {"enter": "\r", "tab": "\t", "escape": "\x1b", "backspace": "\x7f", "space": " "}
_SENT |= {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H"}
_SENT |= {"end": "\x1b[F", "delete": "\x1b[3~", "pageup": "\x1b[5~", "pagedown": "\x1b[6~"}
_SENT |= {f"ctrl+{chr(96 + code)}": chr(code) for code in range(1, 27)}
_SENT |= {f"alt+{chr(code)}": f"\x1b{chr(code)}" for code in range(48, 123)}
RUNNING = []


@atexit.register
def close_all():
    while RUNNING:
        RUNNING[-1].close()


def as_sent(keys):
    """The bytes of each key. Names of keys that are not characters go in angle brackets."""
    keys = re.findall(r"<[a-z+\d]{2,}>|.", keys, re.DOTALL)
    return [(_SENT[key[1:-1]] if key[1:] else key).encode() for key in keys]


def _text(cells):
    return "".join([text for text, _ in cells])


class Learner:
    def __init__(self, controller, size=(80, 24)):
        self.controller, self.now = controller, 1.0
        controller.clock = lambda: self.now
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._start(size))
        RUNNING.append(self)
        self.look()

    async def _start(self, size):
        self.app = Tutor(self.controller)
        self._running = asyncio.create_task(self.app.run_async(headless=True, size=size))
        while not (self.app.painter or self._running.done()):
            await asyncio.sleep(0)

    def close(self):
        RUNNING.remove(self)
        self.controller.cancel()
        self.controller.close()
        self.call(lambda: self.app.exit())
        self._loop.run_until_complete(self._running)
        self._loop.close()

    def call(self, act):
        """Calls `act` inside the app's event loop."""

        async def inside():
            with self.app._context():
                act()

        if not self._running.done():
            self._loop.run_until_complete(inside())

    def send(self, *packets):
        """Bytes as a terminal sends them. Each packet comes after a pause, but before a frame."""

        def deliver():
            for packet in packets:
                decoder = Decoder()
                for event in (*decoder.feed(packet), *decoder.give_up()):
                    self.app.post_message(event)

        self.call(deliver)
        return self.look()

    def press(self, keys):
        """Presses the keys in one bunch, and waits for any slow work that they start."""
        return self.send(*as_sent(keys))

    def click(self, column, row, *dragged_to):
        moves = [(0, column, row, "M"), *((32, x, y, "M") for x, y in dragged_to)]
        moves.append((0, *moves[-1][1:3], "m"))
        return self.send(*(f"\x1b[<{b};{x + 1};{y + 1}{end}".encode() for b, x, y, end in moves))

    def click_on(self, text):
        return self.click(*self.find(text))

    def find(self, text, pane=None):
        """The column and row where `text` first stands, on the screen or in one pane."""
        rows = (self.pane(pane) if pane else self.look()).split("\n")
        left, top = self.app.main.query_one(f"#{pane}").content_region.offset if pane else (0, 0)
        row = next(index for index, line in enumerate(rows) if text in line)
        return left + cell_len(rows[row].partition(text)[0]), top + row

    def resize(self, width, height):
        self.call(
            lambda: self.app.post_message(events.Resize.from_dimensions((width, height), None))
        )
        return self.look()

    def wait(self, seconds):
        """Lets time pass, waking the controller whenever it asks to be woken."""
        end = self.now + seconds
        while (due := self.controller.wait()) is not None and self.now + due <= end + 1e-9:
            self.now += due + 1e-9
            self.call(self.controller.advance)
        self.now = end
        return self.look()

    def until(self, condition, seconds=20):
        """Lets real time pass, for a job or a save."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"still waiting, with:\n{self.look()}"
            self._loop.run_until_complete(asyncio.sleep(0.005))
        return self.look()

    async def _settle(self):
        app, quiet = self.app, 0
        while quiet < 6 and not self._running.done():
            await asyncio.sleep(0.002 if self.is_working() else 0)
            nodes = [app, *app.main.walk_children(with_self=True)]
            is_busy = app.frame_is_queued or any(node.message_queue_size for node in nodes)
            quiet = 0 if is_busy or self.is_working() else quiet + 1

    def is_working(self):
        """Whether there is work in a thread that `look` should wait for."""
        return False

    def look(self):
        self.call(self.app.draw_soon)
        self._loop.run_until_complete(self._settle())
        if self.app.crash:
            raise self.app.crash
        rows, (width, height) = [*map(_text, self.app.painter.cells)], self.controller.size
        assert [cell_len(row) for row in rows] == [width] * height, "\n".join(rows)
        return "\n".join(rows)

    def pane(self, name):
        """What shows inside the pane with this id."""
        self.look()
        return self._inside(self.app.main.query_one(f"#{name}"))

    def _inside(self, widget):
        x, y, width, height = widget.content_region
        rows = self.app.painter.cells[y : y + height]
        return "\n".join(_text(row[x : x + width]) for row in rows)

    @property
    def words(self):
        """Each pane's titles and text in turn, with line breaks and borders taken out."""
        self.look()
        parts = []
        for widget in self.app.main.query("TextPane, #dialog"):
            if widget.region and all(node.display for node in widget.ancestors_with_self):
                titles = (widget._border_title, widget._border_subtitle)
                parts += [str(titles[0] or ""), self._inside(widget), str(titles[1] or "")]
        return " ".join(re.sub("[│╭╮╰╯]", " ", " ".join(parts)).split())


class InSession(Learner):
    """At the main screen. Runs are worked out on the spot unless `threads` is true."""

    def __init__(self, session, size=(80, 24), threads=False):
        self.session, self.lab, self.study = session, session.lab, session.study
        super().__init__(session, size)
        if not threads:
            self.lab.worker.wake = None

    def is_working(self):
        return self.session.job is not None


def in_lab(problem="bowl", size=(80, 24), **settings):
    lab = Lab()
    lab.open(Setup(problem=problem).changed(settings))
    return InSession(Session(lab), size)


def in_lesson(target, size=(80, 24), demo=False, profile=None):
    course, index, page = locate(str(target))
    study = Study(course, Progress(None) if demo else course.progress(profile), Lab())
    study.open(*(study.saved_place() if index is None else (index, page or 0)))
    learner = InSession(Session(study.lab, study, demo), size)
    if demo:
        learner.session.demo_clock = learner.now
    return learner
