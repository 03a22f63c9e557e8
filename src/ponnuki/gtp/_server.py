"""The loop that reads commands and writes answers."""

import contextlib
import functools
import inspect
import io
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TextIO, TypeAlias

from ponnuki import __version__
from ponnuki._support import checks
from ponnuki._support.types import RulesName
from ponnuki.board import Board
from ponnuki.gtp import _reports
from ponnuki.gtp._analyze import Analyze, LongAnswer
from ponnuki.gtp._commands import METHODS, Dead, GameCommands, GenMove
from ponnuki.gtp._protocol import LONGEST_LINE, GtpError, format_response, parse_command
from ponnuki.rules import DEFAULT, Rules, as_rules

Handler: TypeAlias = Callable[..., object]

# Lizzie reads the second number of a version as Leela Zero's, and refuses any below 15.
_VERSION_FOR_LIZZIE = f"0.17.0 (ponnuki {__version__})"


def serve(
    genmove: GenMove,
    *,
    name: str = "ponnuki",
    rules: Rules | RulesName = DEFAULT,
    dead: Dead | None = None,
    analyze: Analyze | None = None,
    commands: Mapping[str, Callable[[Board, list[str]], object]] | None = None,
    version: str | None = None,
    stdin: Iterable[str] | None = None,
    stdout: TextIO | None = None,
) -> None:
    """Be a GTP engine until `quit` or the end of the input.

    `genmove(board, clock)` returns a move or "resign". `dead(board)` returns the dead stones, for scoring;
    without it, the game is scored by `Board.outcome`.
    `analyze(board)` yields a list of Candidates, best first, now and then as it searches. With it, the
    engine answers `lz-analyze` and `kata-analyze` until the next command comes. It runs in another thread.
    If either function has a parameter `allowed`, it gets the mask of any moves that a client limits it to.
    If `genmove` has one named `report`, it gets a function to call with its Candidates as it thinks.
    `commands` adds or replaces commands: `handler(board, arguments)` returns the answer's text, or None.
    Each gets its own copy of the board. What they print goes to standard error, and what they raise
    becomes a failed command.
    """
    game = GameCommands(genmove, analyze, dead, as_rules(rules))
    if version is None:
        version = __version__ if analyze is None else _VERSION_FOR_LIZZIE
    handlers: dict[str, Handler] = {
        "protocol_version": lambda: 2,
        "name": lambda: name,
        "version": lambda: version,
        "known_command": lambda command: str(command in handlers).lower(),
        "list_commands": lambda: "\n".join(handlers),
        "quit": lambda: None,
        **{command: getattr(game, method) for command, method in METHODS.items()},
    }
    if analyze is not None:
        if not callable(analyze):
            raise TypeError(f"analyze must be a function of a Board, not {checks.show(analyze)}")
        for command in (*_reports.COMMANDS, *_reports.GENMOVE_COMMANDS):
            handlers[command] = functools.partial(LongAnswer, analyze, game, command)
    for command, handler in (commands or {}).items():
        if not re.fullmatch(r"(?![0-9]+$)[!-\"$-~]+", command):
            raise ValueError(f"commands must be named by single words, not {checks.show(command)}")
        handlers[command] = _with_board(handler, game)

    output = stdout or _tolerant(sys.stdout)
    with (
        contextlib.redirect_stdout(sys.stderr),
        contextlib.ExitStack() as at_the_end,
        contextlib.ExitStack() as unfinished_answer,
    ):
        at_the_end.callback(game.clear_cache)  # or a bot would go on pondering
        for line in _line_starts(_tolerant(sys.stdin) if stdin is None else stdin):
            unfinished_answer.close()
            identifier, words = parse_command(line)
            text: str | LongAnswer
            if len(line.removesuffix("\n")) > LONGEST_LINE and "#" not in line:
                mark, text = "?", f"syntax error: a line may have at most {LONGEST_LINE:,} characters"
            elif identifier or words:
                mark, text = _execute(handlers, words)
            else:
                continue
            if isinstance(text, LongAnswer):
                unfinished_answer.enter_context(text.running(output, identifier))
            else:
                output.write(format_response(mark, identifier, text))
                output.flush()
            if words == ["quit"] and mark == "=":
                return


def _line_starts(source: Iterable[str]) -> Iterator[str]:
    """Yield each line, cut just past the limit. The rest of a stream's line is dropped piece by piece."""
    room = LONGEST_LINE + 1
    if not isinstance(source, io.TextIOBase):
        yield from (line[:room] for line in source)
        return
    while piece := source.readline(room):
        yield piece
        while len(piece) == room and not piece.endswith("\n"):
            piece = source.readline(room)


def _with_board(handler: Callable[[Board, list[str]], object], game: GameCommands) -> Handler:
    return lambda *words: handler(game.board.copy(), list(words))


def _tolerant(stream: TextIO) -> TextIO:
    """Keep bytes that are not text from ending the game."""
    if isinstance(stream, io.TextIOWrapper):
        with contextlib.suppress(io.UnsupportedOperation):
            stream.reconfigure(errors="backslashreplace", newline="\n")
    return stream


def _execute(handlers: dict[str, Handler], words: list[str]) -> tuple[str, str | LongAnswer]:
    if not words or words[0] not in handlers:
        return "?", "unknown command"
    handler, arguments = handlers[words[0]], words[1:]
    try:
        inspect.signature(handler).bind(*arguments)
    except TypeError:
        return "?", f"syntax error: {words[0]} does not take {len(arguments)} arguments"
    try:
        answer = handler(*arguments)
    except GtpError as error:
        return "?", str(error)
    except Exception as error:
        traceback.print_exc()
        return "?", f"{type(error).__name__}: {error}"
    if isinstance(answer, LongAnswer):
        return "=", answer
    return "=", "" if answer is None else str(answer)
