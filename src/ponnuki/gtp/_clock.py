"""One player's time, in GTP's model: main time, then Canadian overtime."""

from __future__ import annotations

import dataclasses


@dataclasses.dataclass(frozen=True, kw_only=True)
class Clock:
    """The mover's clock, as `genmove` gets it.

    `seconds` is what is left of the main time or, when `stones` is above 0, of the overtime period in which
    that many must be played. It is None with no limit. Each new period gives `period_seconds` for
    `period_stones`.
    """

    seconds: float | None = None
    stones: int = 0
    period_seconds: float = 0
    period_stones: int = 0

    def budget(self, moves_to_go: int) -> float | None:
        """Return the seconds that one move can take if `moves_to_go` remain, or None with no limit."""
        if self.seconds is None:
            return None
        if self.stones:
            return self.seconds / self.stones
        overtime = self.period_seconds / self.period_stones if self.period_stones else 0
        return max(self.seconds / max(moves_to_go, 1), overtime)


def start_clock(main_seconds: float, period_seconds: float, period_stones: int) -> Clock:
    if period_seconds and not period_stones:
        return Clock()
    if not period_seconds:
        # Clients send "0 0 0" for an untimed game.
        return Clock(seconds=main_seconds or None)
    clock = Clock(seconds=main_seconds, period_seconds=period_seconds, period_stones=period_stones)
    return clock if main_seconds else _new_period(clock)


def seconds_available(clock: Clock) -> float:
    """Return the longest that one move can take without losing on time. The clock must be running."""
    next_period = clock.period_seconds if clock.period_stones and not clock.stones else 0
    return (clock.seconds or 0) + next_period


def after_move(clock: Clock, elapsed: float) -> Clock:
    """Keep time for a client that does not send `time_left`."""
    if clock.seconds is None:
        return clock
    if not clock.stones and clock.period_stones and elapsed >= clock.seconds:
        return after_move(_new_period(clock), elapsed - clock.seconds)
    if clock.stones == 1 and clock.period_stones:
        return _new_period(clock)
    return dataclasses.replace(
        clock, seconds=max(clock.seconds - elapsed, 0), stones=max(clock.stones - 1, 0)
    )


def _new_period(clock: Clock) -> Clock:
    return dataclasses.replace(clock, seconds=clock.period_seconds, stones=clock.period_stones)
