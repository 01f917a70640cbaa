"""Methods for pools that do the work at once in this process, since a fork has no workers."""

from __future__ import annotations

import sys
from types import SimpleNamespace
from typing import Any


def start_pool(
    pool: Any, processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **o: Any
) -> None:
    vars(pool).update(_initializer=initializer, _initargs=initargs)
    vars(pool).update(_state="RUN", _processes=processes or 1, _pool=[])


def start_executor(
    pool: Any,
    max_workers: Any = None,
    mp_context: Any = None,
    initializer: Any = None,
    initargs: Any = (),
    **options: Any,
) -> None:
    vars(pool).update(_initializer=initializer, _initargs=initargs, _max_workers=max_workers or 1)


def submit(pool: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
    from concurrent.futures import Future

    if initializer := vars(pool).pop("_initializer", None):
        initializer(*pool._initargs)
    future: Future[Any] = Future()
    try:
        future.set_result(function(*arguments, **options))
    except Exception as error:
        future.set_exception(error)
    return future


def apply_async(
    pool: Any,
    func: Any,
    args: Any = (),
    kwds: Any = None,
    callback: Any = None,
    error_callback: Any = None,
) -> Any:
    future = submit(pool, func, *args, **(kwds or {}))
    error = future.exception()
    if tell := error_callback if error else callback:
        tell(error or future.result())
    return SimpleNamespace(
        get=future.result, ready=future.done, successful=lambda: not error, wait=future.exception
    )


def map_async(
    pool: Any, func: Any, iterable: Any, mapper: Any, chunksize: Any = None, *callbacks: Any
) -> Any:
    return apply_async(pool, mapper, [(func, iterable)], None, *callbacks)


def imap(pool: Any, func: Any, iterable: Any, chunksize: int = 1) -> Any:
    return (submit(pool, func, item).result() for item in iterable)


def next_batch(batches: Any) -> Any:
    """For a DataLoader's iterator from before the snapshot. What its workers held is skipped."""
    if not hasattr(batches, "_dataset_fetcher"):
        kinds = sys.modules["torch.utils.data.dataloader"]._DatasetKind
        batches._dataset_fetcher = kinds.create_fetcher(
            batches._dataset_kind,
            batches._dataset,
            batches._auto_collation,
            batches._collate_fn,
            batches._drop_last,
        )
    return batches._dataset_fetcher.fetch(batches._next_index())
