import os
import pickle

import numpy as np
import pytest
from helpers import letters, play, random_board, snapshot


def test_a_board_as_sgf(go):
    board = play(go.Board((3, 5), "japanese", handicap=["A1", "E3"]), "wC2 bpass wpass")
    assert go.sgf.dumps(board, AP=None, PB="Black]\\", XY=[1, 2.5]).replace("\n", "") == (
        "(;GM[1]FF[4]CA[UTF-8]SZ[5:3]RU[Japanese]KM[0.5]HA[2]AB[ac][ea]PL[W]PB[Black\\]\\\\]XY[1][2.5]"
        ";W[cb];B[];W[])"
    )


@pytest.mark.parametrize("rules", ["chinese", "chinese-kgs", "aga", "new-zealand", "tromp-taylor", None])
def test_a_board_survives_a_round_trip(go, rules):
    board = random_board(go, np.random.default_rng(0), (6, 4), 50, rules or go.Rules())
    board.komi = -0.125
    assert snapshot(go.sgf.loads(go.sgf.dumps(board)).board()) == snapshot(board)


def test_set_up_in_mid_game_is_written_from_a_board(go):
    board = go.sgf.loads("(;SZ[3]AW[bb];B[aa];AE[aa]AB[cc]PL[B];B[ab])").board()
    assert go.sgf.dumps(board).replace("\n", "").endswith("AW[bb];B[aa];AE[aa]AB[cc]PL[B];B[ab])")


def test_variations_and_unknown_properties_are_kept(go):
    game = go.sgf.loads("(;CA[latin-1]AP[a\\:b:1]ZZ[é][\\]]C[one\\\ntwo\nthree](;B[tt]XX[];W[aa])(;B[bb]))")
    assert (game.root["AP"], game.root.properties["ZZ"], game.root["C"]) == (
        "a:b:1",
        ["é", "]"],
        "onetwo\nthree",
    )
    assert ("ZZ" in game.root, game.root.get("PB"), list(game.root.children[0])) == (True, None, ["B", "XX"])
    game.root.children[1].children.append(go.sgf.Node({"LB": ["aa:x:y"]}))
    assert go.sgf.dumps(game, RE="W+R").replace("\n", "") == (
        "(;GM[1]FF[4]CA[UTF-8]SZ[19]AP[a\\:b:1]ZZ[é][\\]]C[onetwothree]RE[W+R]"
        "(;B[]XX[];W[aa])(;B[bb];LB[aa:x\\:y]))"
    )
    assert "RE" not in game.root


def test_text_stays_text(go):
    name = "];B[aa])(;\\"
    game = go.sgf.loads(go.sgf.dumps(go.Board(9), PB=name))
    assert (game.root["PB"], game.moves) == (name, [])


def test_a_failed_dump_leaves_the_old_file(go, tmp_path, monkeypatch):
    path, board = tmp_path / "game.sgf", go.Board(9)
    go.sgf.dump(board, path, PB="黒")
    before = path.read_bytes()
    for error, message, game, properties in [
        (go.sgf.SgfError, "1 to 52", play(go.Board(53), "bA1"), {}),
        (TypeError, "Game or a Board", board.stones, {}),
        (ValueError, "capital letters", board, {"pb": "x"}),
        (ValueError, "SZ cannot be set", board, {"SZ": 13}),
        (TypeError, "KM must be", board, {"KM": np.nan}),
        (ValueError, "surrogate", board, {"PB": "\udc80"}),
    ]:
        with pytest.raises(error, match=message):
            go.sgf.dump(game, path, **properties)
    with pytest.raises(FileNotFoundError, match=r"missing.+game\.sgf'$"):
        go.sgf.dump(board, tmp_path / "missing" / "game.sgf")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError):
        go.sgf.dump(board, path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["game.sgf"])


@pytest.fixture
def written(go, tmp_path):
    rng, board = np.random.default_rng(0), go.Board(9, handicap=3)
    for _ in range(90):
        board.play(rng.choice(board.legal_actions(eyes=False)))
    go.sgf.dump(board, tmp_path / "game.sgf", PB="表]", C="a\\")
    return board, tmp_path / "game.sgf"


def test_sgfmill_reads_what_we_write(written):
    sgf, sgf_moves = pytest.importorskip("sgfmill.sgf"), pytest.importorskip("sgfmill.sgf_moves")
    board, path = written
    game = sgf.Sgf_game.from_bytes(path.read_bytes())
    theirs, moves = sgf_moves.get_setup_and_moves(game)
    for color, point in moves:
        if point:
            theirs.play(*point, color)
    assert "".join(color or "." for row in theirs.board[::-1] for color in row).upper() == letters(
        board.stones
    )
    assert (game.get_player_name("b"), game.get_komi(), game.get_handicap()) == ("表]", 0.5, 3)


def test_gnugo_reads_what_we_write(go, written, gnugo):
    board, path = written
    with go.gtp.Engine(gnugo) as engine:
        engine.send("loadsgf", path)
        for name, color in [("black", 1), ("white", -1)]:
            stones = sorted(go.from_vertex(vertex, 9) for vertex in engine.send("list_stones", name).split())
            assert stones == np.flatnonzero(board.stones == color).tolist()


def test_a_handicap_of_one_stone_keeps_its_bonus(go):
    board = go.Board(9, "chinese", handicap=[40])
    assert snapshot(go.sgf.loads(go.sgf.dumps(board)).board()) == snapshot(board)
    assert go.sgf.loads("(;HA[1];B[aa])").board().handicap == 0


def test_edits_reach_the_attributes_and_what_is_written(go):
    game = go.sgf.loads("(;KM[5];B[aa];W[bb])")
    game.root["KM"] = "6"
    game.root.children[0].children.clear()
    for version in (game, pickle.loads(pickle.dumps(game))):
        assert (version.komi, len(version.moves)) == (6, 1)
        assert go.sgf.dumps(version).endswith("KM[6];B[aa])\n")
    with pytest.raises(AttributeError, match="komi"):
        game.komi = 7


@pytest.mark.parametrize(
    "damage",
    [
        *[{"items": ["(", {}, "(", {}, ")", *rest]} for rest in ([], [")", ")"], [7, ")"], ["x", ")"])],
        {"items": ["(", {}, "(", {}, ")", "(", {"C": None}, ")", ")"]},
        {"root": "text"},
    ],
)
def test_a_damaged_pickle_fails_when_it_is_loaded(go, damage):
    state = go.sgf.loads("(;B[aa])").__getstate__() | damage
    with pytest.raises(ValueError, match="damaged"):
        go.sgf.Game.__new__(go.sgf.Game).__setstate__(state)
