"""An engine's answer, taken a line at a time while the engine is still writing it."""

import contextlib
import queue
import time
from typing import IO

from ponnuki.gtp._process import Process, read_answer, read_line

_INTERRUPTION = "protocol_version\n"  # any command ends an analysis, and this one does nothing else


class Stream:
    """The rest of an answer whose first line has been read. `seconds` is for a line, or for stopping.

    The reading thread alone keeps track of where the answer ends. So Ctrl-C, wherever it lands in the caller,
    can lose a line but never the place.
    """

    def __init__(self, process: Process, command: str, seconds: float | None) -> None:
        self._process, self._command, self._seconds = process, command, seconds
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._requests = queue.SimpleQueue[None]()  # each lets the thread read one more line
        self._is_finishing = self._has_ended = False
        self._last_read: str | None = None
        self.unread = ""  # what came on the line of the "="
        self.last_report = ""
        process.run_in_reader(self._read_lines)

    def _read_lines(self, stdout: IO[bytes]) -> None:
        try:
            while (line := read_line(stdout)) and line != "\n":
                if not self._is_finishing:
                    self._lines.put(line)
                    self._requests.get()
            self._last_read = line
        finally:
            self._has_ended = True
            self._lines.put(None)

    def next_line(self, deadline: float | None = None) -> str | None:
        """Return None at the end of the answer, or once a deadline has passed."""
        line, self.unread = self.unread, ""
        if not line and not (self._has_ended and self._lines.empty()):
            seconds = self._seconds if deadline is None else deadline - time.monotonic()
            if seconds is not None and seconds <= 0:
                return None
            self._requests.put(None)
            try:
                line = (self._lines.get(timeout=seconds) or "").removesuffix("\n")
            except queue.Empty:
                if deadline is None:
                    self._process.give_up(self._command, seconds)
                return None
        if not line:
            self._process.checked(self._last_read, self._command)
        if line.lstrip().startswith("info "):
            self.last_report = line
        return line or None

    def finish(self) -> None:
        """End the command if it is still running, and read past the rest of its answer."""
        process, self.unread, self._is_finishing = self._process, "", True
        self._requests.put(None)
        with process.stopped_on_error():
            if not self._has_ended and process.stop.alive:
                process.write(_INTERRUPTION)
                with contextlib.suppress(queue.Empty):
                    while self._lines.get(timeout=self._seconds) is not None:
                        pass
                if not self._has_ended:
                    process.give_up(self._command, self._seconds)
                process.checked(self._last_read, self._command)
                process.ask("", read_answer, self._seconds)
        while not self._lines.empty():
            self._lines.get()
