"""An engine's answer, taken a line at a time while the engine is still writing it."""

from __future__ import annotations

import time

from ponnuki.gtp._process import Process, read_answer, read_line

_INTERRUPTION = "protocol_version\n"  # any command ends an analysis, and this one does nothing else


class Stream:
    """`seconds` is how long the engine may take for a line, or to stop."""

    def __init__(self, process: Process, command: str, seconds: float | None) -> None:
        self._process, self._command, self._seconds = process, command, seconds
        self._is_reading = self._has_ended = False
        self.unread = ""  # what came on the line of the "="
        self.last_report = ""

    def next_line(self, deadline: float | None = None) -> str | None:
        """Return None at the end of the answer, or once a deadline has passed."""
        line, self.unread = self.unread, ""
        if not line and not self._has_ended:
            seconds = self._seconds if deadline is None else deadline - time.monotonic()
            text = None if seconds is not None and seconds <= 0 else self._read(seconds)
            if text is None and deadline is None:
                self._process.give_up(self._command, seconds)
            line, self._has_ended = (text or "").removesuffix("\n"), text == "\n"
        if line.lstrip().startswith("info "):
            self.last_report = line
        return line or None

    def _read(self, seconds: float | None) -> str | None:
        """A read that runs out of time, or meets Ctrl-C, goes on, and the next call takes its result."""
        if not self._is_reading:
            self._is_reading = True
            self._process.start_reading(read_line)
        text = self._process.result(self._command, seconds)
        self._is_reading = text is None
        return text

    def finish(self) -> None:
        """End the command if it is still running, and read past the rest of its answer."""
        process, self.unread = self._process, ""
        if self._has_ended or not process.stop.alive:
            self._has_ended = True
            return
        deadline = None if self._seconds is None else time.monotonic() + self._seconds
        with process.stopped_on_error():
            process.write(_INTERRUPTION)
            while self.next_line(deadline) is not None:
                pass
            if not self._has_ended:
                process.give_up(self._command, self._seconds)
            process.ask("", read_answer, self._seconds)
