"""An engine's process. Threads do the blocking writes and reads, so that a caller can time out of either."""

from __future__ import annotations

import collections
import contextlib
import os
import queue
import shlex
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import IO, NoReturn

from ponnuki._support.checks import printable
from ponnuki.gtp._protocol import EngineError, EngineTimeoutError

LONGEST_ANSWER = 2**24
SECONDS_TO_QUIT = 2
TOO_LONG = ""  # nothing that is read is empty

# It returns text, TOO_LONG, or None at the end of the output.
Read = Callable[[IO[bytes]], str | None]
_Job = Callable[[IO[bytes]], object]  # for the thread that reads the engine's output


class Process:
    """It serves one thread at a time, and one read."""

    def __init__(self, arguments: list[str]) -> None:
        self.label = printable(shlex.join(arguments))
        try:
            # Its own session lets `stop` reach whatever a wrapper script has started.
            pipe = subprocess.PIPE
            child = subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise EngineError(f"cannot start {self.label}: {error.strerror}") from error
        self.child = child
        self._writes: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._reads: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._log: collections.deque[bytes] = collections.deque(maxlen=5)
        self.stop = weakref.finalize(self, _stop, child, self._writes, self._reads, os.getpid())
        self._logger = threading.Thread(target=_keep_tail, args=(child.stderr, self._log), daemon=True)
        self._logger.start()
        threading.Thread(target=_write, args=(child.stdin, self._writes, self._results), daemon=True).start()
        threading.Thread(target=_read, args=(child.stdout, self._reads, self._results), daemon=True).start()

    def ask(self, line: str, read: Read, seconds: float | None) -> str:
        """Send a line, and return what `read` makes of the output."""
        if not self.stop.alive:
            raise EngineError(f"{self.label} has been stopped")
        with self.stopped_on_error():
            self.write(line)
            self.run_in_reader(lambda stdout: self._results.put(read(stdout)))
            try:
                return self.checked(self._results.get(timeout=seconds), line)
            except queue.Empty:
                self.give_up(line, seconds)

    def write(self, line: str) -> None:
        self._writes.put(line.encode())

    def run_in_reader(self, job: _Job) -> None:
        self._reads.put(job)

    def checked(self, text: str | None, line: str) -> str:
        """Return what a `Read` gave, or raise if it failed. `line` is the command, for messages."""
        if not text:
            fate = self._fate() if text is None else f"answered with over {LONGEST_ANSWER // 2**20} MiB"
            raise EngineError(f"{self.label} {fate} at {line.strip()!r}{self._stop_and_read_log()}")
        return text

    def give_up(self, line: str, seconds: float | None) -> NoReturn:
        message = f"{self.label} did not answer {line.strip()!r} within {seconds:g} seconds"
        raise EngineTimeoutError(message + self._stop_and_read_log())

    @contextlib.contextmanager
    def stopped_on_error(self) -> Iterator[None]:
        """Stop the engine if the block raises, since a late answer would be taken for the next command's."""
        try:
            yield
        except BaseException:
            self.stop()
            raise

    def wait_for_exit(self) -> None:
        """Close the engine's input, and give it a moment to exit."""
        self._writes.put(None)
        self.child.wait(SECONDS_TO_QUIT)

    def _fate(self) -> str:
        try:
            return f"exited with status {self.child.wait(SECONDS_TO_QUIT)}"
        except subprocess.TimeoutExpired:
            return "stopped speaking GTP"

    def _stop_and_read_log(self) -> str:
        """Stop the engine, and return the end of its log as a clause for a message."""
        self.stop()
        self._logger.join(SECONDS_TO_QUIT)
        log = printable(" ".join(b"".join(self._log.copy()).decode(errors="replace").split())[-500:])
        return f"; it wrote: {log}" if log else ""


def read_line(stdout: IO[bytes]) -> str | None:
    line = stdout.readline(LONGEST_ANSWER)
    if not line.endswith(b"\n"):
        return TOO_LONG if len(line) == LONGEST_ANSWER else None
    return line.replace(b"\r", b"").decode(errors="replace")


def read_first_line(stdout: IO[bytes]) -> str | None:
    """Some engines print a banner or a log among their answers, which is passed over."""
    room = LONGEST_ANSWER
    while (line := read_line(stdout)) and (line[0] not in "=?" or line.startswith(("==", "??"))):
        if (room := room - len(line)) < 0:
            return TOO_LONG
    return line


def read_answer(stdout: IO[bytes]) -> str | None:
    lines, room, line = [], LONGEST_ANSWER, read_first_line(stdout)
    while line and line != "\n":
        lines.append(line)
        room -= len(line)
        line = read_line(stdout) if room > 0 else TOO_LONG
    return line and "".join(lines)


def _stop(
    child: subprocess.Popen[bytes],
    writes: queue.SimpleQueue[bytes | None],
    reads: queue.SimpleQueue[_Job | None],
    owner: int,
) -> None:
    if os.getpid() != owner:
        return
    writes.put(None)
    reads.put(None)
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()


def _write(
    stdin: IO[bytes], writes: queue.SimpleQueue[bytes | None], results: queue.SimpleQueue[str | None]
) -> None:
    try:
        with stdin:
            while (data := writes.get()) is not None:
                stdin.write(data)
                stdin.flush()
    except OSError:
        results.put(None)


def _read(
    stdout: IO[bytes], reads: queue.SimpleQueue[_Job | None], results: queue.SimpleQueue[str | None]
) -> None:
    with contextlib.suppress(OSError), stdout:
        while job := reads.get():
            job(stdout)
    results.put(None)


def _keep_tail(stderr: IO[bytes], log: collections.deque[bytes]) -> None:
    with stderr:
        log.extend(iter(lambda: stderr.readline(1000), b""))
