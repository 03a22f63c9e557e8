"""One player's time: main time, with Canadian overtime, byo-yomi or a Fischer increment."""

import dataclasses
import math

_SHARE_OF_REMAINING = 0.9  # under Fischer timing, since the increment comes only after the move


@dataclasses.dataclass(frozen=True, kw_only=True)
class Clock:
    """The mover's clock, as `genmove` gets it.

    `seconds` is what is left of the main time, or None with no limit. When `stones` is above 0, it is what
    is left of the overtime period in which that many stones must be played. Each new period gives
    `period_seconds` for `period_stones`. Under byo-yomi a period is for one stone, and `periods` are left.
    Under Fischer timing each move adds `increment`, up to `max_seconds`, and may take `max_move_seconds`.
    """

    seconds: float | None = None
    stones: int = 0
    period_seconds: float = 0
    period_stones: int = 0
    periods: int = 0
    increment: float = 0
    max_seconds: float = math.inf
    max_move_seconds: float = math.inf

    def budget(self, moves_to_go: int) -> float | None:
        """Return the seconds that one move can take if `moves_to_go` remain, or None with no limit."""
        if self.seconds is None:
            return None
        if self.stones:
            return self.seconds / self.stones
        share = self.seconds / max(moves_to_go, 1)
        if self.increment:
            share = min(share + self.increment, _SHARE_OF_REMAINING * self.seconds)
        overtime = self.period_seconds / self.period_stones if self.period_stones else 0
        return min(max(share, overtime), self.max_move_seconds)


def start_clock(main_seconds: float, period_seconds: float = 0, period_stones: int = 0) -> Clock:
    """Return a full clock for the arguments of GTP's `time_settings`."""
    if period_seconds and not period_stones:
        return Clock()
    if not period_seconds:
        # Clients send "0 0 0" for an untimed game.
        return Clock(seconds=main_seconds or None)
    clock = Clock(seconds=main_seconds, period_seconds=period_seconds, period_stones=period_stones)
    return clock if main_seconds else _new_period(clock)


def start_byo_yomi(main_seconds: float, period_seconds: float, periods: int) -> Clock:
    if not (period_seconds and periods):
        return start_clock(main_seconds)
    return dataclasses.replace(start_clock(main_seconds, period_seconds, 1), periods=periods)


def with_time_left(clock: Clock, seconds: float, count: int) -> Clock:
    """Apply GTP's `time_left`. In overtime its `count` is the stones left, or under byo-yomi the periods."""
    if clock.periods and count:
        # Servers send 0 seconds when the main time has just run out, and a whole period is still to come.
        return dataclasses.replace(clock, seconds=seconds or clock.period_seconds, stones=1, periods=count)
    return dataclasses.replace(clock, seconds=seconds, stones=count)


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
        periods_left = clock.periods and max(clock.periods - int(elapsed // clock.period_seconds), 1)
        return dataclasses.replace(_new_period(clock), periods=periods_left)
    seconds = min(max(clock.seconds - elapsed, 0) + clock.increment, clock.max_seconds)
    return dataclasses.replace(clock, seconds=seconds, stones=max(clock.stones - 1, 0))


def _new_period(clock: Clock) -> Clock:
    return dataclasses.replace(clock, seconds=clock.period_seconds, stones=clock.period_stones)
