"""Refuses what would reach outside a replay: by an audit hook, and in the kernel for C code."""

from __future__ import annotations

import errno
import os
import resource
import signal
import struct
import sys
from functools import partial
from typing import Any, NoReturn

MOST_BYTES = 256 * 2**20
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

_EVENTS = {
    "network": "socket.connect socket.bind socket.sendto socket.sendmsg socket.getaddrinfo "
    "socket.gethostbyname socket.gethostbyaddr socket.getnameinfo syslog.syslog",
    "process": "subprocess.Popen os.exec os.spawn os.posix_spawn os.system os.kill os.killpg",
    "write": "open os.mkdir os.remove os.rmdir os.rename os.link os.symlink os.truncate os.chmod "
    "os.chown os.utime os.setxattr os.removexattr",
}
_CODES = {event: code for code, events in _EVENTS.items() for event in events.split()}

refusals: list[str] = []


class Refused(Exception):
    """The replay cannot be made harmless."""


def note(code: str) -> None:
    if code not in refusals:
        refusals.append(code)


def refuse(code: str) -> NoReturn:
    note(code)
    raise PermissionError(errno.EACCES, f"Refused in a replay: {code}")


def erect(scratch: str) -> None:
    allowed = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    most = allowed if 0 <= allowed < MOST_BYTES else MOST_BYTES
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, lambda *_: note("write"))
    if sys.platform == "linux":
        _restrict_in_kernel(scratch)
    sys.addaudithook(partial(_audit, scratch + "/"))


def _audit(scratch: str, event: str, arguments: tuple[Any, ...]) -> None:
    if event in _CODES and not _is_harmless(scratch, event, arguments):
        refuse(_CODES[event])


OUTWARD_EVENTS = frozenset(name for name in _CODES if _CODES[name] in ("network", "process"))


def reaches_out(event: str, arguments: tuple[Any, ...]) -> bool:
    """Whether an audit event uses the network or a process, of which a replay has no copy."""
    return event in OUTWARD_EVENTS and not _is_harmless("", event, arguments)


def _is_harmless(scratch: str, event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "open" and (not arguments[2] & WRITING or arguments[0] == os.devnull):
        return True
    if event in ("open", "os.truncate") and isinstance(arguments[0], int):
        return True
    if event in ("open", "os.truncate", "os.mkdir", "os.remove", "os.rmdir", "os.rename"):
        paths = arguments[: 2 if event == "os.rename" else 1]
        return all(os.path.normpath(os.fsdecode(path)).startswith(scratch) for path in paths)
    if event == "os.kill":
        return bool(arguments[0] == os.getpid() or arguments[1] == 0)
    # Without an address it can only use a socket that the probe has kept.
    return event == "socket.sendmsg" and arguments[1] is None


def _restrict_in_kernel(scratch: str) -> None:
    """Landlock, from Linux 5.13: no writing outside `scratch`, no new program and no TCP."""
    try:
        import ctypes
    except ImportError:
        return
    create_ruleset, add_rule, restrict_self, no_new_privileges = 444, 445, 446, 38
    execute, write_file, remove_or_make, move, truncate = 0x1, 0x2, 0x1FF0, 0x2000, 0x4000
    bind_or_connect = 0x3
    libc = ctypes.CDLL(None)
    version = libc.syscall(create_ruleset, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return
    writing = write_file | (truncate if version >= 3 else 0)
    changing = writing | remove_or_make | (move if version >= 2 else 0)
    handled = struct.pack("QQ", changing | execute, bind_or_connect if version >= 4 else 0)
    ruleset = libc.syscall(create_ruleset, handled, ctypes.c_size_t(len(handled)), 0)
    for path, rights in ((os.devnull, writing), (scratch, changing)):
        descriptor = os.open(path, os.O_RDONLY)
        libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    libc.prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(restrict_self, ruleset, 0)
    os.close(ruleset)
