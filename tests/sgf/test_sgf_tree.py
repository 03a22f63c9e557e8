import copy
import pickle
import warnings

import numpy as np
import pytest
from helpers import play, snapshot

BRANCHED = "(;SZ[5]KM[2];B[aa](;W[bb];B[cc]C[main])(;W[dd](;B[ee])(;AB[ab:bc]TR[aa][aa:ba])))"


def test_a_game_from_nothing(go):
    game = go.sgf.Game(9, "japanese", handicap=2)
    end = game.root.add_line(["E5", 0, (go.BLACK, "pass")])
    end.comment = "two ] lines\n"
    assert (game.moves, game.komi, game.handicap) == ([(-1, 40), (1, 0), (1, 81)], 0.5, 2)
    assert (end.move, end.parent.move, game.root.move, game.root.parent) == ((1, 81), (1, 0), None, None)
    assert snapshot(end.board()) == snapshot(play(go.Board(9, "japanese", handicap=2), "wE5 bA9 bpass"))
    assert list(go.sgf.loads(go.sgf.dumps(game)).walk())[-1].comment == "two ] lines\n"
    assert (go.sgf.Game().rules, go.sgf.Game().komi, go.sgf.Game((3, 4), komi=1).shape) == (
        go.Rules(),
        7.5,
        (3, 4),
    )


def test_a_game_from_a_board(go):
    board = play(go.Board.from_text("X . O\n. . .", go.WHITE, "aga", komi=3), "wB1 bpass")
    game = go.sgf.Game.from_board(board)
    assert snapshot(game.board()) == snapshot(board)
    assert go.sgf.dumps(game) == go.sgf.dumps(board)
    assert game.root.board().player == go.WHITE


def test_walking(go):
    nodes = list(go.sgf.loads(BRANCHED).walk())
    assert [node.move and node.move[1] for node in nodes] == [None, 0, 6, 12, 18, 24, None]
    assert [node.board().move_count for node in nodes] == [0, 1, 2, 3, 2, 3, 2]
    assert (nodes[-1].points("AB"), nodes[-1].points("TR"), nodes[0].points("AW")) == (
        [5, 6, 10, 11],
        [0, 1],
        [],
    )
    assert (nodes[3].comment, nodes[4].comment, nodes[-1].board().stones.sum()) == ("main", "", 4)


def test_methods_bring_the_attributes_up_to_date(go):
    game = go.sgf.loads(BRANCHED)
    nodes = list(game.walk())
    nodes[5].promote()
    assert [action for _, action in game.moves] == [0, 18, 24]
    nodes[4].remove()
    del game.root["KM"]
    assert ([action for _, action in game.moves], game.komi, nodes[3].board().komi) == ([0, 6, 12], None, 0)
    for call in (nodes[5].board, nodes[4].remove, game.root.remove):
        with pytest.raises(ValueError, match="in no game|root cannot"):
            call()


def test_every_kind_of_edit_takes_effect_at_once(go):
    game = go.sgf.loads("(;SZ[5];B[aa])")
    first = game.root.children[0]
    assert first.board().komi == 0
    game.root["KM"] = 3
    first.children.append(added := go.sgf.Node({"W": ["bb"]}))
    assert (game.komi, first.board().komi, added.board().moves, added.parent) == (3, 3, game.moves, first)
    first.properties["B"][0] = "ba"
    game.root.properties.setdefault("AB", []).append("ee")
    assert (game.moves[0], np.flatnonzero(added.board().stones).tolist()) == ((1, 1), [1, 6, 24])
    game.root["AB"].append("de")
    game.root.properties |= {"RE": ["B+R"]}
    assert (added.board().stones.sum(), game.winner) == (2, go.BLACK)
    added["W"] = "D4"
    for call in (
        game.refresh,
        added.board,
        lambda: added.move,
        lambda: game.moves,
        lambda: go.sgf.dumps(game),
    ):
        with pytest.raises(go.sgf.SgfError, match=r"W\[D4\]' is not a point"):
            call()
    with pytest.raises(go.sgf.SgfError, match="own descendants"):
        added.children.append(game.root)
    with pytest.raises(TypeError, match="must be Nodes"):
        first.children.insert(0, "B[aa]")
    assert (added.children, first.children) == ([], [added])
    first.children = []
    assert (game.moves, added.parent) == ([(1, 1)], None)


def test_random_raw_edits_against_reading_afresh(go):
    rng = np.random.default_rng(0)
    game = go.sgf.loads("(;SZ[5]" + ";B[aa];W[bb]" * 30 + ")")
    for _ in range(120):
        nodes = list(game.walk())
        node, point = nodes[rng.integers(len(nodes))], "".join(rng.choice(list("abcde"), 2))
        roll = rng.integers(7)
        if roll == 0:
            node.properties.setdefault("AW", []).append(point)
        elif roll == 1:
            node.properties.pop("W", None)
        elif roll == 2:
            node.children.insert(rng.integers(2), go.sgf.Node({"B": [point]}))
        elif roll == 3:
            node.children.reverse()
        elif roll == 4 and node.move:
            node["BW"[node.move[0] < 0]] = point
        elif roll == 5:
            game.root["KM"] = str(rng.integers(9))
        with warnings.catch_warnings(action="ignore"):
            fresh = go.sgf.loads(go.sgf.dumps(game))
        assert (game.moves, game.komi, game.handicap) == (fresh.moves, fresh.komi, fresh.handicap)
        for number in rng.integers(len(nodes), size=3):
            boards = [list(version.walk())[number].board() for version in (game, fresh)]
            assert len({(board.key, board.komi, board.move_count) for board in boards}) == 1


def test_a_list_gives_all_its_values(go):
    root = go.sgf.loads("(;AB[aa][bb]LB[aa:1][bb:2]TR[cc]XY[1][2]PB[a]PB[a])").root
    assert (root["AB"], root.get("LB"), root["TR"], root["PB"]) == (
        ["aa", "bb"],
        ["aa:1", "bb:2"],
        ["cc"],
        "a",
    )
    with pytest.warns(go.sgf.SgfWarning, match="only the first"):
        assert root["XY"] == "1"


def test_a_bad_move_adds_nothing(go):
    game = go.sgf.Game(3)
    for error, moves in [
        (go.IllegalMoveError, [0, 0]),
        (ValueError, [0, 10]),
        (ValueError, [(2, 2)]),
        (TypeError, "A1"),
    ]:
        with pytest.raises(error):
            game.root.add_line(moves)
    assert (game.root.children, game.root.add_line([])) == ([], game.root)


def test_random_edits_against_plain_lists_of_moves(go):
    rng, game = np.random.default_rng(0), go.sgf.Game(3, "chinese")
    lines = {game.root: []}
    for _ in range(400):
        node, roll = list(lines)[rng.integers(len(lines))], rng.random()
        board = go.Board(3, "chinese")
        for player, action in lines[node]:
            board.resume(), board.play(action, player)
        assert (node.board().moves, node.board().hash) == (lines[node], board.hash)
        board.resume()
        if roll < 0.8:
            action = rng.choice(board.legal_actions())
            lines[node.add_move(action)] = [*lines[node], (board.player, action)]
        elif roll < 0.95:
            node.promote()
            assert game.moves[: len(lines[node])] == lines[node]
        elif node.parent is not None:
            node.remove()
            lines = {kept: lines[kept] for kept in game.walk()}
    assert go.sgf.loads(go.sgf.dumps(game)).moves == game.moves


@pytest.mark.parametrize("order", ["forward", "backward", "shuffled", "while editing"])
def test_asking_every_node_for_its_board_is_linear(go, monkeypatch, order):
    game = go.sgf.loads("(;SZ[3]" + "(;B[](;W[]" * 300 + ")(;W[aa]))(;B[aa])" * 300 + ")")
    nodes, played = list(game.walk()), []
    if order in ("backward", "shuffled"):
        nodes = nodes[::-1] if order == "backward" else sorted(nodes, key=hash)
    play_class = go.sgf._main_line.Play
    monkeypatch.setattr(
        play_class, "add_node", lambda *call, add=play_class.add_node: played.append(add(*call))
    )
    depths = []
    for node in nodes:
        if order == "while editing":
            node["PL"] = "B"
        depths.append(node.board().move_count)
    assert (max(depths), len(played) < 20 * len(nodes)) == (600, True)


@pytest.mark.parametrize("job", ["a run of Black's", "removing first children"])
def test_building_and_pruning_are_linear(go, monkeypatch, job):
    branches = "".join(f"(;{'BW'[depth % 2]}[aa])(;{'BW'[depth % 2]}[]" for depth in range(300))
    game, read = go.sgf.loads(f"(;SZ[19]{branches}{')' * 300})" if "removing" in job else "(;SZ[19])"), []
    play_class, cache = go.sgf._main_line.Play, go.sgf._cache
    monkeypatch.setattr(
        play_class, "add_node", lambda *call, add=play_class.add_node: read.append(add(*call))
    )
    monkeypatch.setattr(
        cache, "properties_of", lambda node, of=cache.properties_of: (read.append(0), of(node))[1]
    )
    node = game.root
    for action in range(300):
        if "removing" in job:
            node.children[0].remove()
        node = node.children[0] if "removing" in job else node.add_move((go.BLACK, action))
        assert node.move[1] == (361 if "removing" in job else action)
    assert len(read) < 20 * 300
    assert len(game.moves) == 300


def test_information_further_down_follows_the_main_line(go):
    game = go.sgf.loads("(;SZ[5](;B[aa]RE[B+R])(;B[bb](;W[cc])(;W[dd]RE[W+R])))")
    results = [game.result]
    for edit in (lambda: game.root.children[0].remove(), lambda: game.end().remove()):
        edit()
        results.append(game.result)
    game.end().remove()
    game.end().children.append(go.sgf.Node({"KM": ["3"]}))
    assert (results, game.result, game.komi) == (["B+R", None, "W+R"], None, 3)


def test_a_run_of_black_s_moves_sees_an_edit_behind_it(go):
    first = go.sgf.Game(5).root.add_move((go.BLACK, "A1"))
    second = first.add_move((go.BLACK, "B1"))
    first["B"] = "ce"
    with pytest.raises(go.IllegalMoveError, match="occupied"):
        second.add_move((go.BLACK, "C1"))
    assert second.add_move((go.BLACK, "A1")).board().stones.sum() == 3


def test_points_can_be_set(go):
    node = go.sgf.Game(9).root.add_move("D4")
    node.set_points("TR", [48, "A9", (1, 0), 48])
    assert (node["TR"], node.points("TR")) == (["df", "aa", "ab"], [48, 0, 9])
    node.set_points("TR", [])
    for error, call in [
        (TypeError, lambda: node.__setitem__("TR", [48])),
        (ValueError, lambda: node.set_points("TR", [81])),
        (ValueError, lambda: node.set_points("C", [0])),
    ]:
        with pytest.raises(error):
            call()
    assert list(node) == ["B"]
    node.set_points("VW", [])
    assert node["VW"] == [""]


def test_rectangles_are_written_from_the_top_left(go):
    game = go.sgf.loads("(;SZ[9];B[aa]TR[cb:ac][ee:ee])")
    assert "TR[ab:cc][ee]" in go.sgf.dumps(game)
    game.end()["B"] = ["aa", "bb"]
    with pytest.warns(go.sgf.SgfWarning, match=r"B\[bb\]"):
        assert ";B[aa]TR" in go.sgf.dumps(game)


@pytest.mark.parametrize("bad", ["TR[zz]", "LB[zz:a]", "AR[aa:aa]", "LN[aa]", "PL[x]", "AB[aa:zz]", "W[D4]"])
def test_what_other_programs_would_refuse_is_not_written(go, bad):
    game = go.sgf.loads(f"(;SZ[5](;B[aa])(;{bad}CR[bb,cc][bb]SQ[]VW[]))")
    with pytest.warns(go.sgf.SgfWarning, match="is left out"):
        assert go.sgf.dumps(game).endswith("(;B[aa])(;CR[bb][cc]VW[]))\n")


def test_black_s_moves_on_either_side_of_a_set_up_node_are_no_handicap(go):
    assert go.sgf.loads("(;SZ[9];B[cc];AW[gg][gc]PL[B];B[cg];W[ee])").handicap == 0
    assert go.sgf.loads("(;SZ[9]HA[2];B[cc];PL[B];B[cg];AW[gg];B[ee])").board(1).player == go.BLACK


@pytest.mark.parametrize("in_folder", [False, True])
def test_an_error_does_not_keep_its_file_open(go, tmp_path, monkeypatch, in_folder):
    (tmp_path / "bad.sgf").write_text("(;SZ[99])")
    opened, real_open = [], open
    monkeypatch.setattr("builtins.open", lambda *a, **k: opened.append(real_open(*a, **k)) or opened[-1])
    with pytest.raises(go.sgf.SgfError) as caught:
        list(go.sgf.load_all(tmp_path if in_folder else tmp_path / "bad.sgf"))
    assert {file.closed for file in opened} == {True}, caught


def test_writing_a_node_or_several_games(go):
    game = go.sgf.loads(BRANCHED)
    branch = game.root.children[0].children[1]
    assert go.sgf.dumps(game.root) == go.sgf.dumps(game)
    assert (
        go.sgf.dumps(branch).replace("\n", "").endswith("KM[2];B[aa];W[dd](;B[ee])(;AB[ab:bc]TR[aa][aa:ba]))")
    )
    text = go.sgf.dumps([game, go.Board(7), go.sgf.Node({"SZ": ["3"]})], EV="cup")
    assert [(each.shape[0], each.root["EV"]) for each in go.sgf.loads_all(text)] == [
        (5, "cup"),
        (7, "cup"),
        (3, "cup"),
    ]
    with pytest.raises(go.sgf.SgfError, match="could not be read back"):
        go.sgf.dumps(go.Board(7), AB="D4")


def test_copies_have_trees_of_their_own(go):
    game = go.sgf.loads(BRANCHED)
    game.root.add_move("E1").promote()
    for twin in (copy.copy(game), pickle.loads(pickle.dumps(game))):
        assert twin.moves == [(1, 24)]
        twin.root.children[0].remove()
        assert (len(twin.moves), len(game.moves), game.root.children[0].board().move_count) == (3, 1, 1)


def test_a_move_follows_a_raw_change_of_size(go):
    game = go.sgf.Game(19)
    game.root.board()
    game.root.properties["SZ"] = ["9"]
    game.root.add_move("A1")
    assert (game.shape, game.moves) == ((9, 9), [(1, 72)])


def test_reading_an_attribute_does_not_edit_the_tree(go):
    game = go.sgf.loads("(;SZ[9]HA[2](;B[aa])(;W[bb]))")
    game.root.children[1].promote()
    assert (game.board(0).stones == game.root.board().stones).all()
    assert (game.root.board().stones.sum(), "AB" in game.root) == (2, False)


@pytest.mark.parametrize(
    "change",
    [
        lambda root: root.children[1].promote(),
        lambda root: root.children[0].remove(),
        lambda root: root.__delitem__("SZ"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is left out")
def test_a_change_that_would_spoil_the_main_line_changes_nothing(go, change):
    game = go.sgf.loads("(;SZ[25](;B[xx])(;B[ZZ]))")
    before = go.sgf.dumps(game)
    with pytest.raises(go.sgf.SgfError, match="not a point"):
        change(game.root)
    assert (go.sgf.dumps(game), game.root.children[0].move) == (before, game.moves[0])


def test_black_is_to_move_within_a_handicap_of_moves(go):
    game = go.sgf.loads("(;SZ[9]HA[3];B[aa];B[bb];B[cc];W[dd])")
    assert [node.board().player for node in game.walk()] == [1, 1, 1, -1, 1]


def test_a_property_can_be_set_to_a_list(go):
    root = go.sgf.Game(9).root
    root["TR"] = ["aa", "bb"]
    assert root.points("TR") == [0, 10]
    with pytest.raises(TypeError, match=r"\(player, action\), not None"):
        root.add_move(None)


def test_a_komi_that_would_be_read_in_other_units_is_warned_of(go):
    with pytest.warns(go.sgf.SgfWarning, match="read back as 7.5"):
        go.sgf.dumps(go.Board(9, "japanese", komi=3.75), AP="mine")


def test_small_edits(go):
    game = go.sgf.loads("(;SZ[3]C[a];B[aa]RE[W+R]TB[bb])")
    game.root.comment = ""
    game.set_result("B+T")
    assert (list(game.root), list(game.end()), game.result) == (["SZ", "RE"], ["B"], "B+T")
    assert type(copy.deepcopy(game.root.properties)) is dict
    assert type(copy.deepcopy(game.root.properties["SZ"])) is list
    game.root["KM"] = "much"
    with pytest.warns(go.sgf.SgfWarning, match="not a number"):
        game.refresh()
    loose = go.sgf.Node({"C": ["a"]})
    loose["B"] = "aa"
    assert (loose.properties, loose._repr_svg_()) == ({"C": ["a"], "B": ["aa"]}, None)


def test_a_dump_that_fails_leaves_no_file(go, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        go.sgf.dump(go.Board(2), tmp_path / "new.sgf")
    assert list(tmp_path.iterdir()) == []
