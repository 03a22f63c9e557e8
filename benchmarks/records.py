"""Reading, replaying and writing SGF, beside sgfmill."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import ponnuki
from benchmarks.games import Game, replayer
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race

_COMMENT = rb"Win rate 53.1%, lead 0.7 [1600 visits\]." + b" The left side is still open." * 6
_SGFMILL = "also builds the tree, which ponnuki leaves until it is used"
_NOTES = b"BL[1712.4]C[" + _COMMENT + b"]LB[dd:A][pp:B][dp:C]TR[qq]"


def annotated(game: Game) -> Game:
    """Give every move a clock, a comment and marks, as review programs do."""
    text = re.sub(rb";[BW]\[[a-s]{2}\]", lambda move: move[0] + _NOTES, game.sgf)
    return dataclasses.replace(game, sgf=text)


def sgfmill_replay(game: Game) -> Any:
    board, moves = peer("sgfmill.sgf_moves").get_setup_and_moves(
        peer("sgfmill.sgf").Sgf_game.from_bytes(game.sgf)
    )
    for color, point in moves:
        if point is not None:
            board.play(*point, color)
    return board


def sgfmill_stones(board: Any) -> Any:
    return [[{"b": 1, "w": -1, None: 0}[color] for color in row] for row in reversed(board.board)]


def readers(games: list[Game]) -> list[Contestant]:
    contestants = [
        replayer(OURS, games, lambda game: ponnuki.sgf.loads(game.sgf).board()),
        *(
            [replayer("sgfmill", games, sgfmill_replay, sgfmill_stones, differs=_SGFMILL)]
            if peer("sgfmill")
            else []
        ),
        replayer(FALLBACK, games, lambda game: fallback().sgf.loads(game.sgf).board()),
    ]
    return [dataclasses.replace(contestant, units=len(games)) for contestant in contestants]


def writers(games: list[Game]) -> list[Contestant | None]:
    boards = [game.board() for game in games]

    def by_sgfmill(game: Game) -> Any:
        record = peer("sgfmill.sgf").Sgf_game(game.size)
        for number, action in enumerate(game.actions):
            row, col = divmod(action, game.size)
            record.extend_main_sequence().set_move("bw"[number % 2], ((game.size - 1) - row, col))
        return record.serialise()

    def check(texts: list[Any]) -> bool:
        return [ponnuki.sgf.loads(text).moves for text in texts] == [board.moves for board in boards]

    ours = Contestant(OURS, lambda: list(map(ponnuki.sgf.dumps, boards)), len(games), check)
    differs = "builds a tree from a list of moves"
    theirs = Contestant("sgfmill", lambda: list(map(by_sgfmill, games)), len(games), check, differs=differs)
    return [ours, theirs if peer("sgfmill") else None]


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    full = games[19]
    yield race("SGF read and replay", "game", readers(full))
    yield race("SGF read and replay, annotated", "game", readers([annotated(game) for game in full[::4]]))
    yield race("SGF from a `Board`", "game", writers(full))
