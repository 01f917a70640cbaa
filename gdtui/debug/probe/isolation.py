"""Keeps a replay from writing, printing, opening a window or reaching the network.

Common ways of writing are made to do nothing, so that the replay carries on. An audit hook refuses
the others that Python knows of, and on Linux the kernel refuses those of compiled libraries.
"""

from __future__ import annotations

import builtins
import errno
import fcntl
import io
import os
import resource
import signal
import stat
import struct
import sys
import time
from contextlib import suppress
from typing import Any

# Each open descriptor, with its offset if it is a file that is only read.
Positions = dict[int, "int | None"]

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_DO_NOTHING = {
    "os": "mkdir makedirs remove unlink rmdir rename replace link symlink chmod utime system fsync",
    "shutil": "copy copy2 copyfile copytree move rmtree",
    "webbrowser": "open",
    "torch": "save",
    "matplotlib.pyplot": "show pause savefig draw",
}
_REFUSED = (
    "socket.", "subprocess.", "sqlite3.", "shutil.", "syslog.", "webbrowser.", "os.exec",
    "os.spawn", "os.posix_spawn", "os.system", "os.kill", "os.mkdir", "os.remove", "os.rmdir",
    "os.rename", "os.link", "os.symlink", "os.truncate", "os.chmod", "os.chown", "os.utime",
    "os.setxattr", "os.removexattr",
)  # fmt: skip


def open_files() -> Positions:
    positions: Positions = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
            only_read = not fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            readable = is_file and only_read and descriptor > 2
            positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR) if readable else None
    return positions


def detach(positions: Positions, keep: int) -> None:
    """Lets go of the terminal, pipes, sockets and files being written."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor, offset in positions.items():
        if offset is None and descriptor != keep:
            os.dup2(nowhere, descriptor)
    os.close(nowhere)


def isolate(positions: Positions) -> None:
    """Raises if the program holds something through which a replay could change a file."""
    with suppress(FileNotFoundError), open("/proc/self/maps", "rb") as maps:
        for fields in map(bytes.split, maps):
            if fields[1] == b"rw-s" and fields[-1] != b"(deleted)" and len(fields) > 5:
                raise PermissionError("A file is mapped for writing.")
    for descriptor, offset in positions.items():
        if offset is not None:
            # A copy of its own, since a fork shares the position in the file.
            copy = os.open(f"/dev/fd/{descriptor}", os.O_RDONLY)
            os.lseek(copy, offset, os.SEEK_SET)
            os.dup2(copy, descriptor)
            os.close(copy)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _discard_writes()
    _restrict_in_kernel()
    sys.addaudithook(_audit)


def _discard_writes() -> None:
    real_open = io.open

    def open_for_reading(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if not isinstance(file, int) and set(mode) & set("wax+"):
            file, mode = os.devnull, mode.replace("x", "w")
            options.pop("opener", None)
        return real_open(file, mode, *arguments, **options)

    builtins.open = io.open = open_for_reading
    time.sleep = lambda seconds: None
    for module, names in _DO_NOTHING.items():
        for name in names.split() if module in sys.modules else ():
            setattr(sys.modules[module], name, lambda *arguments, **options: None)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        path, _, flags = arguments
        refused = flags & _WRITING and not isinstance(path, int) and path != os.devnull
    else:
        refused = event.startswith(_REFUSED)
    if refused:
        raise PermissionError(errno.EACCES, f"A replay may not use {event}")


def _restrict_in_kernel() -> None:
    """Landlock, from Linux 5.13: no file may be written, made or removed, and no TCP is allowed."""
    if sys.platform != "linux":
        return
    try:
        import ctypes
    except ImportError:
        return
    create_ruleset, add_rule, restrict_self, no_new_privileges = 444, 445, 446, 38
    write_file, remove_or_make, truncate, bind_or_connect = 0x2, 0x1FF0, 0x4000, 0x3
    libc = ctypes.CDLL(None)
    version = libc.syscall(create_ruleset, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return
    writing = write_file | truncate if version >= 3 else write_file
    handled = struct.pack("QQ", writing | remove_or_make, bind_or_connect if version >= 4 else 0)
    ruleset = libc.syscall(create_ruleset, handled, ctypes.c_size_t(len(handled)), 0)
    nowhere = os.open(os.devnull, os.O_RDONLY)
    libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", writing, nowhere), 0)
    libc.prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(restrict_self, ruleset, 0)
    for descriptor in (nowhere, ruleset):
        with suppress(OSError):
            os.close(descriptor)
