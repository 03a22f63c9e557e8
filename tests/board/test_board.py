import copy
import pickle
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from helpers import SAMPLES, comb, full_but_one, letters, play, random_board, snapshot, spiral

KO = """
    . X O .
    X . X O
    . X O .
"""


def test_a_new_board(go):
    board = go.Board((2, 3))
    assert (board.shape, board.pass_action, board.player, board.komi, board.handicap) == (
        (2, 3),
        6,
        1,
        7.5,
        0,
    )
    assert (board.last_move, board.last_captured, board.ko_point, board.moves) == (None, [], None, [])
    assert (board.is_over, board.winner, board.stones.dtype) == (False, None, np.int8)
    assert board.legal_actions().tolist() == list(range(7))


def test_a_group_touching_the_move_twice_is_counted_once(go):
    board = go.Board.from_text("""
        O O X
        O . X
        X X .
    """)
    assert board.group("A3") == (go.WHITE, [0, 1, 3], [4])
    assert board.play("B2") == 3
    assert (board.last_move, board.last_captured, board.captures(go.BLACK)) == (4, [0, 1, 3], 3)
    assert board.group((1, 1)) == (go.BLACK, [2, 4, 5, 6, 7], [1, 3, 8])


@pytest.mark.parametrize("move", [7, np.uint8(7), (1, 2), [1, 2], np.array([1, 2]), "C2", "c2"])
def test_every_way_to_name_a_move(go, move):
    board = go.Board((3, 5))
    assert board.is_legal(move)
    board.play(move, player=go.WHITE)
    assert (board.moves, board.player) == ([(go.WHITE, 7)], go.BLACK)


def test_results_alias_nothing(go):
    board = play(go.Board(3), "bB2")
    before = snapshot(board)
    for array in (board.stones, board.legal_mask(), board.liberty_counts(), board.ownership()):
        array[...] = 0
    board.moves.clear()
    assert snapshot(board) == before


def test_own_eyes(go):
    board = go.Board.from_text("""
        . X . X O .
        X X X O O .
        X . X X . O
        . X . X O .
        X X X X O .
    """)
    dropped = set(board.legal_actions()) - set(board.legal_actions(eyes=False))
    assert {go.to_vertex(action, board.shape) for action in dropped} == {"A5", "B3", "A2", "C2"}


def test_undo_crosses_resume_and_moves_out_of_turn(go):
    board, seen = go.Board(5, handicap=["C3", "D4"]), []
    for move in ["wA1", "wB1", "bpass", "wpass", "bA2", "bB2", "bC1", "bpass", "bpass"]:
        board.resume()
        seen.append(snapshot(board))
        play(board, move)
    assert (board.is_over, board.legal_mask().any(), board.captures(go.BLACK)) == (True, False, 2)
    board.resume()
    while seen:
        board.undo()
        assert snapshot(board) == seen.pop()
    with pytest.raises(IndexError, match="no move to undo"):
        board.undo()
    assert board.stones.sum() == 2


def test_the_move_cap(go):
    board = play(go.Board(3, max_moves=2), "bA1 wB2")
    assert (board.is_over, board.winner) == (True, go.WHITE)
    with pytest.raises(ValueError, match="max_moves"):
        board.resume()
    board.undo()
    assert not board.is_over


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda board: pickle.loads(pickle.dumps(board))])
def test_copies_are_independent_and_keep_their_history(go, clone):
    board = random_board(go, np.random.default_rng(0), 5, 40)
    board.komi = -3
    before, twin = snapshot(board), clone(board)
    assert (type(twin), snapshot(twin)) == (go.Board, before)
    while twin.move_count:
        twin.undo()
    twin.play(0)
    twin.komi = 1
    assert (snapshot(board), letters(twin.stones)) == (before, "B" + "." * 24)


def test_a_subclass_keeps_its_attributes(go):
    class Node(go.Board):
        pass

    node = Node(3)
    node.visits = [1]
    assert type(node.copy()) is Node
    assert node.copy().visits is node.visits
    assert copy.deepcopy(node).visits == node.visits
    assert copy.deepcopy(node).visits is not node.visits


def test_hashes_are_pinned(go):
    board = play(go.Board(19), "bD4 wQ16")
    assert (go.Board(19).hash, board.hash, board.key) == (0, 0x9735EFB006FF7FC6, 0x42618E8E93598522)


def test_the_key_tells_apart_what_the_hash_does_not(go):
    boards = [go.Board.from_text(KO), go.Board.from_text(KO, go.WHITE)]
    boards += [go.Board.from_text(KO, go.WHITE, ko_point="B2"), play(go.Board.from_text(KO), "bpass")]
    assert (len({board.hash for board in boards}), len({board.key for board in boards})) == (1, 4)
    assert play(go.Board(5), "bA1 wB2 bC3").key == play(go.Board(5), "bC3 wB2 bA1").key
    assert [board.is_legal("B2", go.WHITE) for board in boards] == [True, True, False, True]


def test_a_stored_pickle_of_format_1_loads(go):
    board = pickle.loads((SAMPLES / "board-format-1.pickle").read_bytes())
    stored_aga = go.Rules("situational", handicap_bonus="n-1")
    assert (board.shape, board.rules, board.komi, board.handicap) == ((5, 6), stored_aga, 2.5, 2)
    assert board.moves == [(-1, 0), (1, 30), (-1, 30), (1, 1), (1, 6)]
    assert (board.last_captured, board.score()) == ([0], 26.5)
    assert play(board, "wpass").is_over


def test_a_pickle_loads_on_the_other_backend(use_backend):
    for source, target in [("cython", "python"), ("python", "cython")]:
        with use_backend(source) as go:
            board = play(go.Board.from_text(KO, go.WHITE, ko_point="B2"), "wD1 bpass wB2")
            stored, expected = pickle.dumps(board), snapshot(board)
        with use_backend(target) as go:
            assert snapshot(pickle.loads(stored)) == expected


@pytest.mark.parametrize("size", [1, 5, (2, 30), (12, 3), (2, 250)])
def test_text_round_trip(go, size):
    board = random_board(go, np.random.default_rng(0), size, 20)
    assert letters(go.Board.from_text(str(board)).stones) == letters(board.stones)


def test_str_and_repr(go):
    board = play(go.Board((2, 3)), "bA1 wC2")
    assert str(board).splitlines() == ["  A B C", "2 . . O", "1 X . ."]
    assert repr(board) == "<Board 2x3, komi 7.5, 2 moves, Black to play>"
    assert letters(go.Board.from_text("b.w\n...").stones) == "B.W..."


def test_svg(go):
    def count(picture, kind):
        return len(ET.fromstring(picture).findall(f"*[@class='{kind}']"))

    board = play(go.Board(19), "bD4 wQ16 bC3")
    assert [count(board._repr_svg_(), kind) for kind in ("stone", "star", "last-move")] == [3, 9, 1]
    assert {"A", "T", "1", "19"} <= {text.text for text in ET.fromstring(board.to_svg())}
    picture = board.to_svg(ownership=np.ones((19, 19)), policy=np.arange(362) < 5)
    assert (count(picture, "ownership"), count(picture, "policy")) == (359, 5)
    assert count(play(board, "wpass").to_svg(policy=np.zeros(361)), "last-move") == 0
    for overlay in (np.zeros(5), np.full(361, np.nan), ["<script>"] * 361):
        with pytest.raises(ValueError, match="policy must"):
            board.to_svg(policy=overlay)


@pytest.mark.parametrize("build", [spiral, full_but_one])
def test_the_largest_captures_and_their_undo(go, build):
    stones = build(250)
    board = go.Board.from_array(stones)
    assert board.play(0) == len(board.last_captured) == (stones == -1).sum()
    assert board.legal_mask().sum() > 30_000
    board.undo()
    assert (board.stones == stones).all()
    assert board.group(1).liberties == [0]


def test_the_largest_comb_built_and_undone_stone_by_stone(go):
    board, points = go.Board(250), np.flatnonzero(comb(250)).tolist()
    for point in points:
        board.play(point, go.BLACK)
    assert board.liberty_counts().max() == len(board.group(0).liberties) == 62_500 - len(points)
    assert [board.undo() for _ in points] == points[::-1]


def test_a_game_that_never_ends(go):
    board = go.Board(2, "chinese")
    for action in [0] + [1, 2, 3, 0, 2, 0] * (100_000 if go.BACKEND == "cython" else 3_000):
        board.play(action)
    twin = pickle.loads(pickle.dumps(copy.deepcopy(board)))
    del board
    assert twin.captures(go.BLACK) + twin.captures(go.WHITE) == twin.move_count - 1
