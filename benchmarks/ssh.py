"""Both programs through a real OpenSSH server on loopback, over throttled links."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.page_bytes import Turn, heaviest_turns
from benchmarks.sides import FIRST_SCREEN, sides
from benchmarks.tables import ms, print_table
from benchmarks.terminal import GDTUI, QUESTION, Chunks, Terminal

KILOBITS = (256, 16)
ROUND_TRIP = 0.15
HEAVIEST_PAGES = 6
PLAY_SECONDS = 3
HELD_KEYS, REPEATS_A_SECOND = 60, 30
# ssh hands over whole packets, so on the slowest link a backlog arrives in lumps far apart.
LONGEST_WAIT, QUIET = 10, 10


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int


@contextmanager
def serving(sshd: str) -> Iterator[Server]:
    """It listens on loopback only, and lets in only a key that is made and destroyed here."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key in ("host", "user"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        (folder / "known").write_text("bench " + (folder / "host.pub").read_text())
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = _options(
            ListenAddress=f"127.0.0.1:{port}",
            HostKey=folder / "host",
            AuthorizedKeysFile=folder / "user.pub",
            AuthenticationMethods="publickey",
            DisableForwarding="yes",
            PidFile="none",
            StrictModes="no",  # The temporary folder's parent is writable by all.
        )
        command = [sshd, "-Def", os.devnull, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                if "listening" not in (said := server.stderr.readline()):
                    sys.exit(f"sshd did not start: {said}")
                yield Server(folder, port)
            finally:
                server.terminate()


def _options(**values: object) -> list[str]:
    return [f"-o{name}={value}" for name, value in values.items()]


@contextmanager
def logged_in(
    server: Server, command: list[str], kilobits: int, always_slow: bool = False
) -> Iterator[Terminal]:
    """The link is slowed once the first screen has arrived, unless it is always slow."""
    own = Path(tempfile.mkdtemp(dir=server.folder))
    throttle = [Path(__file__).with_name("throttle.py"), server.port, kilobits * 1000, ROUND_TRIP]
    options = _options(
        ProxyCommand=shlex.join(map(str, [sys.executable, "-P", *throttle, own / "slow"])),
        IdentityFile=server.folder / "user",
        IdentitiesOnly="yes",
        IdentityAgent="none",
        UserKnownHostsFile=server.folder / "known",
        BatchMode="yes",
    )
    remote = shlex.join(["exec", "env", "LC_ALL=C.UTF-8", f"GDTUI_STATE_DIR={own}", *command])
    if always_slow:
        (own / "slow").touch()
    with Terminal(["ssh", "-tF", os.devnull, *options, "bench", remote]) as terminal:
        terminal.settle("q quit" if always_slow else FIRST_SCREEN, timeout=60, quiet=0.6)
        (own / "slow").touch()
        yield terminal


def last_words(terminal: Terminal) -> Chunks:
    return terminal.listen(LONGEST_WAIT + QUIET, QUIET)


def catch_up(terminal: Terminal, chunks: Chunks) -> float | None:
    """Seconds from the last key until the screen stops changing; None if it goes on too long."""
    if chunks and chunks[-1][0] - terminal.sent_at > LONGEST_WAIT:
        return None
    return max((terminal.show(chunks) or 0) - terminal.sent_at, 0)


def _waited(seconds: float | None) -> str:
    return f"over {LONGEST_WAIT} s" if seconds is None else ms(seconds)


def stepping(terminal: Terminal) -> list[str]:
    seconds = []
    for step in (1, 2, 3):
        terminal.send("n")
        seconds.append(terminal.settle(rf"\bstep {step}\b", quiet=0.8))
    return [ms(median(seconds))]


def playing(terminal: Terminal) -> list[str]:
    terminal.send(" ")
    chunks = terminal.listen(PLAY_SECONDS)
    terminal.send(" ")
    later = last_words(terminal)
    terminal.show(chunks)
    return [str(terminal.step), _waited(catch_up(terminal, later))]


def holding(terminal: Terminal) -> list[str]:
    chunks: Chunks = []
    for _ in range(HELD_KEYS):
        chunks += terminal.listen(1 / REPEATS_A_SECOND)
        terminal.send("n")
    backlog = catch_up(terminal, chunks + last_words(terminal))
    if backlog is not None and terminal.step != HELD_KEYS:
        raise RuntimeError(f"{HELD_KEYS} keys took {terminal.step} steps.")
    return [_waited(backlog)]


def page_turn(server: Server, kilobits: int, turn: Turn) -> float:
    """Seconds until the largest frame has arrived. Smaller ones follow on a page that plays."""
    with logged_in(server, [GDTUI, "learn", turn.before], kilobits, True) as terminal:
        terminal.show(terminal.listen(8, quiet=3))
        terminal.send(".")
        chunks, frames, size = terminal.listen(LONGEST_WAIT, quiet=3), [], 0
        for arrived_at, chunk in chunks:
            *ends, rest = chunk.split(QUESTION)
            for end in ends:
                frames.append((size + len(end), arrived_at))
                size = 0
            size += len(rest)
        terminal.show(chunks)
        if f"page {turn.page}/" not in terminal.text:
            raise RuntimeError(f"The page after {turn.before} did not open:\n{terminal.text}")
        return max(frames)[1] - terminal.sent_at


def filled_pages(server: Server, kilobits: int, count: int) -> list[str]:
    """The pages that take most bytes, and a filled picture that moves."""
    heaviest = heaviest_turns(is_very_slow=kilobits < 32)[:count]
    seconds = [page_turn(server, kilobits, turn) for turn in heaviest]
    with logged_in(server, [GDTUI, "lab", "spiral"], kilobits, True) as terminal:
        terminal.show(last_words(terminal))
        return [f"{kilobits} kbit/s", ms(median(seconds)), ms(max(seconds)), playing(terminal)[1]]


def main(quick: bool) -> None:
    sshd = shutil.which("sshd", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not (sshd and shutil.which("ssh")):
        sys.exit("This needs OpenSSH's server and client.")
    scenes: list[Callable[[Terminal], list[str]]] = [stepping, playing, holding]

    def rows(server: Server) -> Iterator[list[str]]:
        for kilobits in KILOBITS[:1] if quick else KILOBITS:
            for name, command in sides().items():
                row = [f"{kilobits} kbit/s", name]
                for scene in scenes:
                    with logged_in(server, command, kilobits) as terminal:
                        row += scene(terminal)
                yield row

    played = f"step shown after {PLAY_SECONDS} s of play"
    with serving(sshd) as server:
        print_table(["link", "", "step key", played, "pause", "held key stops"], rows(server))
        pages = (filled_pages(server, k, 2 if quick else HEAVIEST_PAGES) for k in KILOBITS)
        print_table(
            ["link", "the heaviest pages, median", "worst", "pause of the boundary view"], pages
        )
