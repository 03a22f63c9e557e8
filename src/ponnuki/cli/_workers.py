"""A pool of processes that ends with the command, however that ends."""

from __future__ import annotations

import concurrent.futures
import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from multiprocessing.connection import Connection

_TERMINATED = 128 + signal.SIGTERM


@contextlib.contextmanager
def process_pool(jobs: int) -> Iterator[concurrent.futures.Executor]:
    """Yield an executor. SIGTERM stops its workers at once, and a dead one is a ChildProcessError."""
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)

    def terminate(*details: object) -> None:
        held_end.close()
        raise SystemExit(_TERMINATED)

    with contextlib.ExitStack() as stack:
        stack.enter_context(lifeline)
        stack.enter_context(held_end)
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        executor = concurrent.futures.ProcessPoolExecutor(jobs, context, _start_worker, (lifeline,))
        stack.callback(executor.shutdown, cancel_futures=True)
        try:
            yield executor
        except concurrent.futures.BrokenExecutor:
            message = "a worker died, perhaps for want of memory; run again with fewer --jobs"
            raise ChildProcessError(message) from None


def _start_worker(lifeline: Connection) -> None:
    # Ctrl-C reaches the whole process group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    """Nothing is ever sent, so this wakes when the parent closes its end, or dies."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(_TERMINATED)
