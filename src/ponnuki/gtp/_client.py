"""Drives another engine over its standard input and output."""

from __future__ import annotations

import collections
import contextlib
import numbers
import os
import queue
import shlex
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING, Self

from ponnuki._support import checks
from ponnuki.gtp._protocol import EngineError, EngineTimeoutError, GtpError, format_command
from ponnuki.text import printable

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

_LONGEST_ANSWER = 2**24
_TOO_LONG = ""  # no answer is empty
_SECONDS_TO_QUIT = 2


class Engine:
    """Another GTP engine, in its own process. Use it as a context manager, or call `close`.

    `command` is a list of arguments, or a string that is split as a shell would; no shell is run.
    `timeout` is the seconds that each answer may take, or None to wait for ever.
    """

    def __init__(self, command: str | Sequence[FilePath], *, timeout: float | None = 60) -> None:
        arguments = _split(command) if isinstance(command, str) else [os.fspath(part) for part in command]
        if not arguments:
            raise ValueError("command must name a program, but is empty")
        self._timeout, self._label = _checked_timeout(timeout), printable(shlex.join(arguments))
        try:
            # Its own session lets `close` reach whatever a wrapper script has started.
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                arguments, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise EngineError(f"cannot start {self._label}: {error.strerror}") from error
        self._process, self._lock = process, threading.RLock()
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._log: collections.deque[bytes] = collections.deque(maxlen=5)
        self._stop = weakref.finalize(self, _stop, process, self._requests, os.getpid())
        self._logger = threading.Thread(target=_keep_tail, args=(process.stderr, self._log), daemon=True)
        self._logger.start()
        pipes = process.stdin, process.stdout, self._requests, self._answers
        threading.Thread(target=_converse, args=pipes, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(self, command: str, *arguments: object, timeout: float | None = None) -> str:
        """Send one command, as in `send("play", "B", "D4")`, and return the answer's text.

        Raises GtpError if the engine refuses it. If the engine dies, or exceeds `timeout` (by default the
        Engine's), it is stopped and EngineError is raised.
        """
        line = format_command(command, *arguments)
        seconds = self._timeout if timeout is None else _checked_timeout(timeout)
        with self._lock:
            if not self._stop.alive:
                raise EngineError(f"{self._label} has been stopped")
            try:
                self._requests.put(line.encode())
                answer = self._answers.get(timeout=seconds)
            except queue.Empty:
                self._stop()
                message = f"{self._label} did not answer {line.strip()!r} within {seconds:g} seconds"
                raise EngineTimeoutError(message + self._last_words()) from None
            except BaseException:
                # A late answer would be taken for the next command's.
                self._stop()
                raise
            if answer is None:
                raise self._death(line)
            if answer == _TOO_LONG:
                raise self._death(line, f"answered with over {_LONGEST_ANSWER // 2**20} MiB")
        text = answer[1:].lstrip("0123456789" if line[0].isdigit() else "").removeprefix(" ").rstrip()
        if answer[0] == "?":
            raise GtpError(f"{line.strip()}: {printable(text)}")
        return text

    def _death(self, line: str, fate: str = "") -> EngineError:
        try:
            fate = fate or f"exited with status {self._process.wait(_SECONDS_TO_QUIT)}"
        except subprocess.TimeoutExpired:
            fate = "stopped speaking GTP"
        self._stop()
        return EngineError(f"{self._label} {fate} at {line.strip()!r}{self._last_words()}")

    def _last_words(self) -> str:
        """Return the end of a stopped engine's log, as a clause for a message."""
        self._logger.join(_SECONDS_TO_QUIT)
        log = printable(" ".join(b"".join(self._log.copy()).decode(errors="replace").split())[-500:])
        return f"; it wrote: {log}" if log else ""

    def close(self) -> None:
        """Ask the engine to quit, and then stop it and its child processes."""
        try:
            with contextlib.suppress(GtpError, subprocess.TimeoutExpired):
                self.send("quit", timeout=_SECONDS_TO_QUIT)
                self._requests.put(None)
                self._process.wait(_SECONDS_TO_QUIT)
        finally:
            self._stop()


def _split(command: str) -> list[str]:
    # On Windows a backslash is part of a path.
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def _checked_timeout(timeout: float | None) -> float | None:
    if not isinstance(timeout, numbers.Real | None):
        raise TypeError(f"timeout must be a number of seconds or None, not {checks.show(timeout)}")
    if timeout is not None and not 0 < timeout <= threading.TIMEOUT_MAX:
        raise ValueError(f"timeout must be a positive number of seconds or None, not {checks.show(timeout)}")
    return timeout


def _stop(process: subprocess.Popen[bytes], requests: queue.SimpleQueue[bytes | None], owner: int) -> None:
    if os.getpid() != owner:
        return
    requests.put(None)
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _converse(
    stdin: IO[bytes],
    stdout: IO[bytes],
    requests: queue.SimpleQueue[bytes | None],
    answers: queue.SimpleQueue[str | None],
) -> None:
    """Do the blocking writes and reads, so that the caller can time out of either."""
    with contextlib.suppress(OSError), stdout, stdin:
        while request := requests.get():
            stdin.write(request)
            stdin.flush()
            answers.put(_read_answer(stdout))
    answers.put(None)


def _read_answer(stdout: IO[bytes]) -> str | None:
    lines: list[bytes] = []
    room = _LONGEST_ANSWER
    while line := stdout.readline(room):
        room -= len(line)
        line = line.replace(b"\r", b"")
        if lines and line == b"\n":
            return b"".join(lines).decode(errors="replace")
        # Some engines print a banner or a log among their answers.
        if lines or (line[:1] in (b"=", b"?") and not line.startswith((b"==", b"??"))):
            lines.append(line)
    return None if room else _TOO_LONG


def _keep_tail(stderr: IO[bytes], log: collections.deque[bytes]) -> None:
    with stderr:
        log.extend(iter(lambda: stderr.readline(1000), b""))
