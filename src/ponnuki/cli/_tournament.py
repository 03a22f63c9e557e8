"""Plays the games of a match, several at once, and leaves no engine running however it ends."""

import collections
import concurrent.futures
import contextlib
import functools
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

from ponnuki import BLACK, WHITE, Board
from ponnuki.cli._referee import Decision, TimeControl, play_game
from ponnuki.gtp import Engine, EngineError

_JUDGE = -1  # in place of an engine's number


class Pairing(NamedTuple):
    black: int  # the engine's number
    white: int
    opening: Board


class Finished(NamedTuple):
    black: int
    white: int
    board: Board
    decision: Decision


class Tournament:
    """`names` has each engine's name, once it has started, and `games` has those that have ended.

    Each job is a thread with its own engines. Ctrl-C lands in none of them, so it cuts no record short.
    """

    def __init__(
        self,
        commands: list[str],
        names: list[str],
        judge: str | None,
        control: TimeControl | None,
        timeout: float,
    ) -> None:
        self._commands = dict(enumerate(commands)) | ({_JUDGE: judge} if judge else {})
        self.names, self.games, self.control = dict(enumerate(names)), list[Finished](), control
        self._timeout, self._lock, self._is_stopped = timeout, threading.Lock(), False
        self._started: list[Engine] = []

    def play(self, pairings: list[Pairing], jobs: int, on_game: Callable[[Finished], object]) -> None:
        """Play the games in order. `on_game` is called as each one ends, for one at a time."""
        waiting, count = collections.deque(pairings), min(jobs, len(pairings))
        with concurrent.futures.ThreadPoolExecutor(count) as pool:
            try:
                running = {pool.submit(self._work, waiting, on_game) for _ in range(count)}
                while running:  # on Windows, Ctrl-C cannot end a wait that has no time-out
                    done, running = concurrent.futures.wait(running, 0.2, concurrent.futures.FIRST_EXCEPTION)
                    for job in done:
                        job.result()
            finally:
                with self._lock:
                    self._is_stopped = True
                    for engine in self._started:
                        engine.kill()

    def _work(self, waiting: collections.deque[Pairing], on_game: Callable[[Finished], object]) -> None:
        engines: dict[int, Engine] = {}
        judge = functools.partial(self._engine, engines, _JUDGE) if _JUDGE in self._commands else None
        for number in self._commands:  # one that cannot start is better found now than after some games
            self._engine(engines, number)
        while True:
            with self._lock:
                if not waiting:
                    break
                black, white, opening = waiting.popleft()
            board, numbers = opening.copy(), {BLACK: black, WHITE: white}
            players = {color: functools.partial(self._engine, engines, numbers[color]) for color in numbers}
            game = Finished(black, white, board, play_game(board, players, self.control, judge))
            with self._lock:
                if self._is_stopped:  # then the game was lost by an engine that we killed
                    return
                self.games.append(game)
                on_game(game)
        for engine in engines.values():
            engine.close()

    def _engine(self, engines: dict[int, Engine], number: int) -> Engine:
        """Return one of a job's engines, which is started again if it has died."""
        if number in engines:
            with contextlib.suppress(EngineError):
                engines[number].send("name")
                return engines[number]
        command = self._commands[number]
        if command.partition(" ")[0] == "ponnuki":  # this very installation, whether or not it is on the PATH
            command = f'"{sys.executable}" -m {command}'
        with self._lock:
            if self._is_stopped:
                raise EngineError("the match has been stopped")
            engines[number] = Engine(command, timeout=self._timeout)
            self._started.append(engines[number])
        own_name = engines[number].send("name")
        if number != _JUDGE:
            letter = chr(ord("A") + number) if number < 26 else str(number + 1)
            self.names.setdefault(number, f"{letter} ({own_name})")
        return engines[number]
