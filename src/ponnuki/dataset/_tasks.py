"""Runs tasks on an executor.

They return their results and write nothing, so one that is abandoned is harmless.
"""

import collections
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from typing import TypeAlias, TypeVar

from ponnuki._support import checks

Progress: TypeAlias = Callable[[int, int], object]
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def check_arguments(executor: object, progress: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {checks.show(executor)}")
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function of two counts, not {checks.show(progress)}")


def results_in_order(
    function: Callable[[_Task], _Result], tasks: Iterable[_Task], executor: Executor | None, max_ahead: int
) -> Generator[_Result, None, None]:
    """Yield each task's result. At most `max_ahead` tasks are under way, which bounds the memory."""
    if executor is None:
        yield from map(function, tasks)
        return
    pending: collections.deque[Future[_Result]] = collections.deque()
    try:
        for task in tasks:
            pending.append(executor.submit(_call, function, task, os.urandom(8)))
            if len(pending) == max_ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _call(function: Callable[[_Task], _Result], task: _Task, nonce: bytes) -> _Result:
    """Run a task. Without the nonce, Dask could answer from its cache though the files have changed."""
    return function(task)
