"""Replaces the functions that a replay cannot use as they are, now or when they are imported."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from fnmatch import filter as matching
from functools import partial
from types import BuiltinFunctionType, ModuleType, SimpleNamespace
from typing import Any, Callable

from . import overlay, pools
from .barriers import refuse

Function = Callable[..., Any]
# Given the original, it makes the replacement.
Change = Callable[[Any], Any]


def _by(replacement: Function) -> Change:
    return lambda original: replacement


def _returns(result: Any) -> Change:
    return lambda original: lambda *arguments, **options: result


def _skipped(result: Any) -> Change:
    """For what may have made files in the real run."""

    def skip(*arguments: Any, **options: Any) -> Any:
        overlay.show_later_files()
        return result

    return _by(skip)


def _through(redirect: Function, position: int = 0, keyword: str = "path") -> Change:
    """For compiled code that is given a path, which it would not open through Python."""

    def place(path: Any) -> Any:
        return redirect(path) if isinstance(path, (str, bytes, os.PathLike)) else path

    def call(original: Function, *arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        if len(given) > position:
            given[position] = place(given[position])
        elif keyword in options:
            options[keyword] = place(options[keyword])
        return original(*given, **options)

    return lambda original: partial(call, original)


def _with(**attributes: Any) -> Change:
    """Sets attributes of the object before its method runs."""

    def change(original: Function) -> Function:
        def method(self: Any, *arguments: Any, **options: Any) -> Any:
            vars(self).update(attributes)
            return original(self, *arguments, **options)

        return method

    return change


def _database(path: Any) -> Any:
    name = os.fsdecode(path)
    if name in ("", ":memory:") or name.startswith("file::memory:") or "mode=memory" in name:
        return path
    if name.startswith("file:"):
        name, mark, query = name.removeprefix("file:").removeprefix("//").partition("?")
        return f"file:{overlay.writing(name)}{mark}{query}"
    return overlay.writing(name)


def _open_hdf5(original: Function) -> Function:
    def make_fid(name: Any, mode: str, *arguments: Any, **options: Any) -> Any:
        place = overlay.reading(name) if mode == "r" else overlay.writing(name, mode in "r+a")
        return original(os.fsencode(place), mode, *arguments, **options)

    return make_fid


def _overwrite_hdf5(original: Function) -> Function:
    def method(self: Any, name: Any, *arguments: Any, **options: Any) -> Any:
        if name is not None and name in self:  # The real run has made it.
            del self[name]
        return original(self, name, *arguments, **options)

    return method


def _call_plainly(original: Function) -> Function:
    def call(self: Any, *arguments: Any, **options: Any) -> Any:
        is_numbas = str(self.py_func.__module__).startswith("numba.")
        return (partial(original, self) if is_numbas else self.py_func)(*arguments, **options)

    return call


def _do_not_compile(model: Any = None, **options: Any) -> Any:
    return _do_not_compile if model is None else model


def _draw_blank(canvas: Any) -> None:
    canvas.renderer = canvas.get_renderer()  # The program may go on to read the pixels.


_NOTHING = _returns(None)
_WRITER = {"SummaryWriter.add_* flush close _get_file_writer": _NOTHING}
# For each module: patterns of names, of which the first may say which class they are in.
_CHANGES: dict[str, dict[str, Change]] = {
    "builtins": {"open": _by(overlay.open_file)},
    "io": {"open": _by(overlay.open_file)},
    "os": {
        "open": _by(overlay.open_descriptor),
        "mkdir": _by(overlay.mkdir),
        "remove unlink rmdir": _by(overlay.remove),
        "rename replace": _by(overlay.rename),
        "scandir": _by(overlay.scandir),
        "listdir": _by(overlay.listdir),
        "stat lstat access chdir listxattr": _through(overlay.reading),
        "truncate": _through(overlay.writing),
        "link symlink chmod chown utime setxattr fsync": _NOTHING,
        "system": _skipped(0),
    },
    "shutil": {"rmtree": _by(overlay.remove)},
    "logging": {"FileHandler._open": _with(_builtin_open=overlay.open_file)},
    # Importing h5py would run `uname`, and that refusal would be blamed for a later failure.
    "platform": {"_Processor.get": _returns("")},
    "time": {"sleep": _NOTHING},
    "webbrowser": {"open": _NOTHING},
    "sqlite3.dbapi2": {"connect": _through(_database, keyword="database")},
    "multiprocessing.util": {"spawnv_passfds": _by(lambda *arguments: refuse("process"))},
    "multiprocessing.pool": {
        "Pool.__init__": _by(pools.start_pool),
        "Pool.apply_async": _by(pools.apply_async),
        "Pool._map_async": _by(pools.map_async),
        "Pool.imap imap_unordered": _by(pools.imap),
        "Pool.close join terminate __del__": _NOTHING,
    },
    "concurrent.futures.process": {
        "ProcessPoolExecutor.__init__": _by(pools.start_executor),
        "ProcessPoolExecutor.submit": _by(pools.submit),
        "ProcessPoolExecutor.shutdown": _NOTHING,
    },
    "concurrent.futures.thread": {"ThreadPoolExecutor.submit": _by(pools.submit)},
    "joblib.parallel": {"Parallel.__call__ __enter__": _with(n_jobs=1)},
    "h5py._hl.files": {"make_fid": _open_hdf5},
    "h5py._hl.group": {"Group.__setitem__ create_dataset create_group": _overwrite_hdf5},
    "numba.core.dispatcher": {"Dispatcher.__call__": _call_plainly},
    "torch": {"compile": _by(_do_not_compile)},
    "torch.serialization": {"save": _through(partial(overlay.writing, keep=False), 1, "f")},
    "torch.utils.data.dataloader": {
        "DataLoader.__iter__": _with(num_workers=0, timeout=0),
        "_MultiProcessingDataLoaderIter._next_data": _by(pools.next_batch),
        "_MultiProcessingDataLoaderIter._shutdown_workers": _NOTHING,
    },
    "torch.utils.tensorboard.writer": _WRITER,
    "tensorboardX.writer": _WRITER,
    # Its lock is shared between processes, and a replay may be killed while it holds it.
    "tqdm.std": {"TqdmDefaultWriteLock.acquire release": _NOTHING},
    "IPython.core.interactiveshell": {
        "InteractiveShell.system system_piped system_raw": _skipped(None),
        "InteractiveShell.getoutput": _skipped([]),
    },
    "matplotlib.pyplot": {"show pause draw tight_layout": _NOTHING, "savefig": _skipped(None)},
    "matplotlib.figure": {"Figure.show tight_layout": _NOTHING, "Figure.savefig": _skipped(None)},
    "matplotlib.backends.backend_agg": {"FigureCanvasAgg.draw": _by(_draw_blank)},
    "matplotlib.animation": {"Animation.save to_jshtml to_html5_video": _skipped("")},
}
_SETTINGS: dict[str, Function] = {
    "numpy": lambda module: module.seterr(all="ignore"),
    "numpy.lib._datasource": lambda module: module._file_openers._file_openers.update(
        {None: overlay.open_file}
    ),
    "numba.core.config": lambda module: module.reload_config(),
    # OpenMP would wait for ever for threads that did not come through the fork.
    "torch": lambda module: module.set_num_threads(1),
    "torch._dynamo": lambda module: module.set_stance("force_eager"),
}
# By the id of each original. The original is held too, so that the id is not used again.
_replaced: dict[int, tuple[Any, Any]] = {}


def adapt() -> None:
    for name in {**_CHANGES, **_SETTINGS}:
        if sys.modules.get(name):
            _adapt(name, sys.modules[name])
    _replace_other_names()
    finder: Any = SimpleNamespace(find_spec=_find_spec)
    sys.meta_path.insert(0, finder)


def _adapt(name: str, module: ModuleType) -> None:
    for patterns, change in _CHANGES.get(name, {}).items():
        kind, _, patterns = patterns.rpartition(".")
        owner = getattr(module, kind, None) if kind else module
        for pattern in patterns.split() if owner else ():
            for attribute in matching(dir(owner), pattern):
                original = getattr(owner, attribute)
                replacement = change(original)
                if not kind:
                    if isinstance(original, BuiltinFunctionType):
                        replacement = partial(replacement)  # Kept in a class, it must not bind.
                    _replaced[id(original)] = original, replacement
                setattr(owner, attribute, replacement)
    if name in _SETTINGS:
        with suppress(AttributeError):  # An older version does not have the setting.
            _SETTINGS[name](module)


def _replace_other_names() -> None:
    """After `from time import sleep`, say, a module has its own name for the original."""
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and name not in ("posix", "_io"):
            names = object.__getattribute__(module, "__dict__")  # It does not wake a lazy module.
            names.update({k: _replaced[id(v)][1] for k, v in names.items() if id(v) in _replaced})
    # Some versions of the standard library also keep originals in classes and in defaults.
    for module_name, kind in (("pathlib", "_NormalAccessor"), ("glob", "_StringGlobber")):
        owner = getattr(sys.modules.get(module_name), kind, object)
        for name in list(vars(owner)):
            if pair := _replaced.get(id(getattr(owner, name))):
                setattr(owner, name, staticmethod(pair[1]))
    closer = getattr(sys.modules.get("tempfile"), "_TemporaryFileCloser", object)
    for method in vars(closer).values():
        if defaults := getattr(method, "__defaults__", None):
            method.__defaults__ = tuple(_replaced.get(id(d), (d, d))[1] for d in defaults)


def _find_spec(name: str, path: Any = None, target: Any = None) -> Any:
    if name not in _CHANGES and name not in _SETTINGS:
        return None
    others = (finder for finder in sys.meta_path if finder.find_spec is not _find_spec)
    spec: Any = next(
        filter(None, (finder.find_spec(name, path, target) for finder in others)), None
    )
    if spec and spec.loader:
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # A loader may serve several modules.
                _adapt(name, module)

        spec.loader.exec_module = execute_and_adapt
    return spec
