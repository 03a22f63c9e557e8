"""Bad arguments, and limits: each is refused in words that name the cause, and the limit itself is not."""

import io
import math
import pickle
import re

import numpy as np
import pytest


def flat(leaves):
    return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))


@pytest.fixture
def names(go, tmp_path):
    """What the expressions below can use."""
    board, (sgf, search, gtp, dataset) = go.Board((2, 3)), (go.sgf, go.search, go.gtp, go.dataset)
    trees = search.Search([board] * 2)

    def positions():
        (tmp_path / "game.sgf").write_text("(;SZ[3];B[bb];W[aa])")
        dataset.pack(tmp_path / "game.sgf", tmp_path / "packed")
        return dataset.open(tmp_path / "packed")

    def append(**options):
        with dataset.Writer(tmp_path / "played") as writer:
            writer.append(sgf.loads("(;SZ[3];B[bb])").board(), winner=1, **options)

    def self_play(evaluate=flat, new_board=board.copy, **options):
        return search.self_play(evaluate, new_board, **{"games": 1, "simulations": 1, **options})

    modules = {"np": np, "io": io, "math": math, "pickle": pickle}
    return {name: getattr(go, name) for name in go.__all__} | modules | locals() | {"flat": flat}


# Each line has an expression, and after the arrow the error and a part of its message.
REFUSALS = """
from_row_col("A1", 9) -> TypeError: point must be a (row, col) pair or None, not 'A1'
from_sgf(3, 9) -> TypeError: letters must be a string
from_sgf("cc", (2, 3)) -> ValueError: from 'aa' to 'cb', not 'cc'
to_sgf(0, (2, 53)) -> ValueError: sides of up to 52, not for 2x53
from_vertex(3, 9) -> TypeError: vertex must be a string
Rules("japanese") -> ValueError: use Rules.named('japanese')
symmetry.planes([1], 0) -> ValueError: at least 2 axes
symmetry.planes([[1]], 0, True) -> ValueError: at least 3 axes
symmetry.policy([1], 0, (2, 3)) -> ValueError: must have 7 or 6 entries
board.observe(symmetry=4) -> ValueError: from 0 to 3 on a 2x3 board, not 4
Board((3, 2)).observe(symmetry=7) -> ValueError: from 0 to 3 on a 3x2 board, not 7
Board(2).observe(symmetry=8) -> ValueError: from 0 to 7, not 8
Board(2).observe(symmetry=-1) -> ValueError: from 0 to 7, not -1
Board(19)[361] -> ValueError: not the pass
board.score(dead=np.zeros((2, 3), bool)) -> TypeError: np.flatnonzero(mask)
board.set_up(black="A1") -> TypeError: black must be a list of actions or vertices
board.set_up(black=[0], empty=[0]) -> ValueError: A2 cannot be set up in two ways
board.apply_events([[0]]) -> ValueError: not an array of shape (1, 1)
board.apply_events([[0], [True]]) -> TypeError: events[1] must be an integer, not True
Board.from_text(3) -> TypeError: diagram must be a string
Board.from_text(". O X . .", WHITE, ko_point=4) -> ValueError: where White could take a ko, not E1
Board.from_text(". X O O .", ko_point=4) -> ValueError: where Black could take a ko, not E1
Board.from_string(3) -> TypeError: text must be a string
Board.from_string("3" * 10**6) -> ValueError: characters, not 1,000,000
Board.from_string("1x2 2 b - 1 0/0 7 aga-button") -> ValueError: must name who holds the button
board.to_svg(numbers=(2, 2)) -> ValueError: from 1 to 1, not 2
board.to_svg(size=0) -> ValueError: size must be from 1 to 1000000
legal_mask(np.zeros((1, 2, 2), "i1"), 1, history=3) -> TypeError: history must be a stack
is_legal(np.zeros((2, 2, 2), "i1"), 1, np.array([0, 5]), ko_point=None) -> ValueError: row 1: action must
gtp.Analysis().to_svg() -> ValueError: has no board
gtp.serve(None, analyze=3) -> TypeError: analyze must be a function
search.TreeSearch(0) -> ValueError: simulations must be at least 1
search.Search(board, c_puct="1") -> TypeError: c_puct must be a number
search.Search(board, root="gumbel", lcb=True) -> ValueError: not for root="gumbel"
search.Search(board, root="gumbel", forced_playouts=1) -> ValueError: not for root="gumbel"
search.Search(board, batch=1) -> TypeError: batch
trees.plan(1, noise=1) -> TypeError: noise must be bools
trees.plan(1, allowed=[True]) -> ValueError: allowed must have shape (7,) or (2, 7), not (1,)
trees.select(out=[]) -> TypeError: out must be the arrays (planes, legal_masks),
trees.select(2**20 + 1) -> ValueError: from 1 to 1048576
trees.update(3, [], []) -> TypeError: leaves must be what select returned
trees.update(leaves := trees.select(), *flat(leaves), None, 0) -> ValueError: must come with a lead
trees.set_board(0, 3) -> TypeError: board must be a Board
trees.line(0, 7) -> ValueError: action must be from 0 to 6
trees.result().line(2) -> ValueError: row must be from 0 to 1
trees.result().sample("1") -> TypeError: temperature must be a number
trees.run(lambda leaves: trees.clear(), 1) -> RuntimeError: evaluate cannot run or move
trees.run(flat, 1), trees.run(lambda some: (*flat(some), flat(some)[1]), 1) -> ValueError: the first
self_play(evaluate=3) -> TypeError: evaluate must be a function
self_play(new_board=int) -> TypeError: new_board must return a Board, not 0
pickle.dumps(self_play()) -> TypeError: pickle its state()
sgf.Game.from_board(3) -> TypeError: board must be a Board
sgf.Game().set_result(3) -> TypeError: result must be an Outcome
setattr(sgf.Game().root, "comment", 3) -> TypeError: comment must be text
sgf.loads("[Header]") -> SgfError: looks like a UGF record
next(sgf.loads_all("(;)", on_error=3)) -> TypeError: on_error must be a function
sgf.dumps([]) -> ValueError: no games to write
sgf.dump(board, io.StringIO()) -> TypeError: a file open in binary mode
dataset.open([]) -> ValueError: the list is empty
dataset.pack("a", "b", executor=3) -> TypeError: executor must be
dataset.pack("a", "b", progress=3) -> TypeError: progress must be
positions().batches(1, seed=0, out=[]) -> TypeError: out must be a dict
positions().batches(1, seed=0)[2] -> IndexError: no minibatch 2 in an epoch of 2
append(targets=[]) -> TypeError: targets must be a dict
append(targets={"a": np.zeros((1, 2**24 + 1), "u1")}) -> ValueError: a move, not 16,777,217
"""


def test_what_is_refused(names):
    for line in REFUSALS.strip().splitlines():
        expression, error, message = re.fullmatch(r"(.*) -> (\w+): (.*)", line).groups()
        with pytest.raises(Exception, match=re.escape(message)) as raised:
            eval(expression, names | {"trees": names["search"].Search([names["board"]] * 2)})
        assert raised.type.__name__ == error, line


@pytest.mark.parametrize(
    ("call", "lowest", "highest"),
    [
        ("search.Search(board, c_puct=x)", 0, 1e9),
        ("search.Search(board, fpu=x)", -1e9, 1e9),
        ("search.Search(board, root_temperature=x)", 0.01, 1e9),
        ("search.Search(board, noise=(x, 0.5))", 1e-6, 1e9),
        ("search.Search(board, noise=(1, x))", 0, 1),
        ("search.Bot(flat, resign=x)", -1, 0),
        ("search.Bot(flat, seconds=x)", 0, math.inf),
        ("search.Bot(flat, lag=x)", 0, math.inf),
        ("search.match(flat, flat, Board(1), 0, resign=x)", -1, 0),
        ("trees.run(flat, 1, seconds=x)", 0, math.inf),
        ("self_play(resign=x)", -1, 0),
        ("self_play(no_resign_share=x)", 0, 1),
        ("self_play(fill_before_pass=x)", 0, 1),
        ("self_play(full_share=x, fast_simulations=0)", 0, 1),
        ("self_play().play(seconds=x, evaluations=1)", 0, math.inf),
        ("positions().games_mask(x)", 0, 1),
    ],
)
def test_the_range_of_a_number(names, call, lowest, highest):
    for limit, outward in ((lowest, -math.inf), (highest, math.inf)):
        eval(call, names | {"x": limit})
        if math.isfinite(limit):
            with pytest.raises(ValueError, match="must be from"):
                eval(call, names | {"x": math.nextafter(limit, outward)})


LOWEST_COUNTS = {
    0: [
        "Board(max_moves=x)",
        "Board.from_events([], handicap=x)",
        "board.playouts(1, seed=x)",
        "trees.run(flat, x)",
        "self_play(fast_simulations=x)",
        "positions().batches(1, seed=0, newest=x)",
        "positions().batches(1, seed=0, worker=x)",
        "positions().source(x)",
    ],
    1: [
        "Batch(x, 2)",
        "Batch(1, 2, threads=x)",
        "board.observe(history=x)",
        "board.playouts(x)",
        "Board.from_text('X .').solve(max_nodes=x)",
        "search.Search(board, max_nodes=x)",
        "trees.select(x)",
        "search.Bot(flat, visits=x)",
        "search.Bot(flat, batch_size=x)",
        "self_play(games=x)",
        "self_play(batch_size=x)",
        "self_play(simulations=x)",
        "positions().batches(x, seed=0)",
        "positions().batches(1, seed=0, workers=x)",
        "dataset.Writer(tmp_path / 'few', flush_every=x).close()",
    ],
}


def test_the_lowest_count(names):
    for lowest, calls in LOWEST_COUNTS.items():
        for call in calls:
            eval(call, names | {"x": lowest})
            with pytest.raises(ValueError, match=f"not {lowest - 1}"):
                eval(call, names | {"x": lowest - 1})


def test_what_objects_show_of_themselves(names):
    shown = {
        "Batch(2, (2, 3))": "<Batch of 2 2x3 games, alphazero planes>",
        "Batch(2, 2, encoding=['own'])": "<Batch of 2 2x2 games, custom planes>",
        "Board(1, komi=-1).playouts(4)": "<Playouts: 4, Black wins 100.0%>",
        "trees, search.Search(board)": "(<Search of 2 2x3 games>, <Search of 1 2x3 game>)",
        "trees.run(flat, 3), trees.result([0])": "(<Result: 2 rows, 6 visits>, <Result: 1 row, 3 visits>)",
        "trees.select()": "<Leaves: 2>",
        "positions(), positions().batches(1, seed=0)": "(<Positions: 2 from 1 3x3 games>, "
        "<Epoch of 2 minibatches of 1>)",
        "sgf.loads('(;SZ[3:2]RE[0];B[aa])')": "<Game 2x3, 1 moves, result '0'>",
        "sgf.loads('(;C[a];)').root": "<Node {'C': ['a']}, 1 children>",
    }
    assert {expression: repr(eval(expression, names)) for expression in shown} == shown
