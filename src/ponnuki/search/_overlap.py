"""Lets the search prepare one batch in a second thread, while the caller's thread evaluates another."""

import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ponnuki.search import _arguments as arguments


class Job:
    """Work that is done once, by whichever thread comes to it first.

    Nothing is lost if Ctrl-C keeps a job from being handed to the `Helper`, or interrupts the wait for it.
    """

    def __init__(self, work: Callable[[], object] | None = None) -> None:
        self._work, self._lock = work, threading.RLock()
        self._error: BaseException | None = None

    def run(self) -> None:
        with self._lock:
            work, self._work = self._work, None
            try:
                if work is not None:
                    work()
            except BaseException as error:
                self._error = error

    def finish(self) -> None:
        """Do the work or wait for it, and raise what it raised."""
        self.run()
        error, self._error = self._error, None
        if error is not None:
            raise error


class Helper:
    """A thread that runs the jobs which are put in `jobs`. It ends when this object is dropped."""

    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        threading.Thread(target=_run_jobs, args=(self.jobs,), name="ponnuki search", daemon=True).start()
        weakref.finalize(self, self.jobs.put, None)


def _run_jobs(jobs: queue.SimpleQueue[Job | None]) -> None:
    while job := jobs.get():
        job.run()


def copied(answer: Any) -> list[Any]:
    """Return copies of an evaluator's arrays, since its next call may write into the same ones."""
    return [None if array is None else np.asarray(array).copy() for array in arguments.evaluation(answer)]
