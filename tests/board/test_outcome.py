"""Every part of the library gives one result for a game."""

import dataclasses
import io
import json
import pickle
import re

import numpy as np
import pytest
from helpers import SAMPLES, json_lines, play, random_board

ONE_DEAD_STONE = """
    . . . X O . .
    . . . X O . .
    . O . X O . .
    . . . X O . .
    . . . X O . .
"""
PLAYED_OUT = """
    . X . X O . O .
    X X X X O O O O
    O . X . O X . O
"""
NAMES = [
    *["tromp-taylor", "chinese", "chinese-ogs", "chinese-kgs", "japanese", "korean", "aga", "bga", "french"],
    *["aga-button", "new-zealand", "ing", "stone-scoring", "ancient-territory"],
]


def finished(go, rules, **options):
    return play(go.Board.from_text(ONE_DEAD_STONE, rules=rules, **options), "bpass wpass")


def test_an_outcome_has_the_whole_count(go):
    outcome = finished(go, "japanese", komi=5.5).outcome()
    assert (str(outcome), outcome.winner, outcome.score, outcome.is_finished) == (
        "B+0.5",
        go.BLACK,
        0.5,
        True,
    )
    assert (outcome.dead, outcome.seki) == ([15], [])
    assert outcome.black == (5, 15, 1, 0, 16)
    assert outcome.white == (5, 10, 0, 5.5, 15.5)
    assert outcome.ownership.tolist() == [[1, 1, 1, 1, -1, -1, -1]] * 5


@pytest.mark.parametrize(
    ("rules", "result"),
    [("chinese", "B+4.5"), ("stone-scoring", "B+4.5"), ("japanese", "B+5.5"), ("tromp-taylor", "W+11.5")],
)
def test_the_rules_say_whether_dead_stones_come_off(go, rules, result):
    board = finished(go, rules, komi=0.5)
    assert (board.result(), board.winner) == (result, go.BLACK if result[0] == "B" else go.WHITE)
    assert board.outcome(dead=()).score == board.score()


def test_named_stones_are_counted_as_told(go):
    board = finished(go, "tromp-taylor", komi=0.5)
    assert (board.result(["B3"]), board.outcome(["B3"]).dead) == ("B+4.5", [15])
    assert finished(go, "japanese").outcome(seki=["B3"]).dead == []


def passed(board):
    """Return a copy of a game that its players have ended."""
    ended = board.copy()
    while not ended.is_over:
        ended.play("pass")
    return ended


def random_positions(go, rules, count):
    """Yield games from the opening to the end. Every second one is over, and some of those by the cap."""
    rng = np.random.default_rng(0)
    for number in range(count):
        board = random_board(go, rng, [(7, 7), (5, 6)][number % 3 == 0], rng.integers(10, 60), rules)
        if number % 4 == 1:
            board = go.Board.from_events(board.events, board.shape, rules, max_moves=board.move_count)
        yield passed(board) if number % 2 else board


def test_it_does_not_depend_on_how_the_game_ended(compiled):
    for board in random_positions(compiled, "japanese", 40):
        if not board.is_over:
            capped = compiled.Board.from_events(
                board.events, board.shape, "japanese", max_moves=board.move_count
            )
            other_turn = board.copy()
            other_turn.player = -board.player
            assert capped.outcome() == passed(board).outcome() == passed(other_turn).outcome()


@pytest.mark.parametrize(("rules", "result"), [("chinese", "W+7.5"), ("japanese", "W+6.5")])
@pytest.mark.parametrize("moves", ["", "bC3 wD4", "bC3 wA5"])
def test_passing_on_an_open_board_leaves_only_the_komi(go, moves, rules, result):
    board = passed(play(go.Board(5, rules), moves))
    outcome = board.outcome()
    assert (str(outcome), outcome.is_finished, outcome.is_estimate) == (result, False, False)
    assert outcome.dead == board.dead_stones() == []
    game = go.sgf.Game.from_board(board)
    game.set_result(outcome)
    assert game.result == result


def test_scattered_stones_are_not_wiped_out(compiled):
    board = compiled.Board.from_string("7x7 X6/7/X2O3/XO3O1/4OXO/1OO3X/X4X1 b - 2 0/0 7.5 chinese")
    assert {(estimate.is_finished, len(estimate.dead)) for estimate in map(board.estimate, range(30))} == {
        (False, 0)
    }


def test_a_single_pass_does_not_hand_the_estimate_s_first_move_over(compiled):
    board = play(compiled.Board(5, "chinese"), "bB3 wD3")
    assert play(board.copy(), "bpass").estimate().score == board.estimate().score


def test_under_cleanup_the_suggested_dead_stones_are_those_that_count(go):
    board = go.Board.from_string("2x5 3OO/1XX1X w - 2 0/0 6.5 japanese cleanup=begun")
    assert board.dead_stones() == board.outcome().dead == []


def test_with_open_borders_only_stones_in_pass_alive_areas_are_dead(go):
    rows = "1XO1X4/XXXXX4/9/2O6/6O2"
    outcome = go.Board.from_string(f"5x9 {rows} b - 2 0/0 0 japanese").outcome()
    assert (outcome.dead, outcome.score, outcome.is_finished) == ([2], 3 + 1, False)


def test_only_a_game_that_stops_short_of_its_passes_is_finished_on_a_copy(go):
    rows = "1O1O1X3/1OOXXX3/2OOX2O1/3OX4/3OX4"  # filling E5 would make White connect at C5
    boards = [go.Board.from_string(f"5x9 {rows} b - {passes} 0/0 0 japanese") for passes in range(3)]
    assert [board.outcome().score for board in boards] == [9, 9, 8]
    assert [board.final_score() for board in boards] == [9, 9, 8]


@pytest.mark.parametrize("rules", ["chinese", "japanese", "stone-scoring", "ancient-territory"])
def test_accepting_the_dead_stones_of_a_game_that_is_over_changes_nothing(compiled, rules):
    for board in map(passed, random_positions(compiled, rules, 100)):
        outcome = board.outcome()
        assert outcome.dead == board.dead_stones()
        assert outcome.score == board.score(outcome.dead, outcome.seki) == board.score(outcome.dead)
        assert outcome.score == board.outcome(outcome.dead, outcome.seki).score == board.final_score()


def test_a_neutral_point_that_is_left_under_stone_scoring_makes_no_seki(go):
    board = go.Board.from_string("3x7 1X1XO1O/XXXXOOO/1XX1OO1 b - 2 0/0 0 stone-scoring")
    assert board.outcome().score == (10 - 2) - (9 - 2) + 1


@pytest.mark.parametrize("rules", ["chinese", "japanese", "aga-button"])
def test_one_position_has_one_result(go, rules, effort):
    for board in random_positions(go, rules, effort(30, 120) if go.BACKEND == "cython" else 2):
        outcome, line = board.outcome(), board.to_string()
        for k in range(8 if board.shape == (7, 7) else 4)[:: 1 if go.BACKEND == "cython" else 3]:
            turned = board.transformed(k).outcome()
            dead = sorted(go.symmetry.actions(stone, k, board.shape) for stone in outcome.dead)
            assert (turned.score, turned.dead) == (outcome.score, dead), line
        assert go.Board.from_string(line).outcome() == outcome, line
        assert min(outcome.black.territory, outcome.white.territory) >= 0, line
        wide, tall = (
            go.Board.from_array(stones, board.player, rules).outcome()
            for stones in (board.stones, board.stones.T)
        )
        assert (tall.score, tall.ownership.T.tolist()) == (wide.score, wide.ownership.tolist()), line
        # The lowest two bits of an event are its colour.
        events = board.events ^ np.where(board.events & 3, 3, 0)
        white_starts = [go.Board(2, handicap=[0, 3]).events[-1], *events]
        swapped = go.Board.from_events(
            white_starts, board.shape, rules, komi=-board.komi, max_moves=board.max_moves
        )
        assert (swapped.outcome().score, swapped.outcome().dead) == (-outcome.score, outcome.dead), line


def test_a_symmetrical_position_has_symmetrical_dead_stones(compiled):
    rng = np.random.default_rng(0)
    for number in range(150):
        half = random_board(compiled, rng, (7, 3), rng.integers(14, 24)).stones
        sign = 1 if number % 2 else -1  # the mirror image has the same colours, or the other ones
        stones = np.hstack([half, np.zeros((7, 1), np.int8), sign * half[:, ::-1]])
        board = passed(compiled.Board.from_array(stones, rules="chinese"))
        outcome = board.outcome()
        assert outcome.dead == sorted(compiled.symmetry.actions(stone, 2, 7) for stone in outcome.dead)
    # Whoever moves first here kills the other, so no mirror image may come off alone.
    assert (
        compiled.Board.from_string("5x6 1X2O1/1OXOX1/XOXOXO/O1OX1X/OXXOOX b - 2 0/0 0 chinese").outcome().dead
        == []
    )


@pytest.mark.parametrize(
    ("rows", "dead"),
    [
        # White would put the whole group in atari by approaching the two stones in the corner.
        ("1XOOOXX1/X1O1OXXX/OOOOOXX1/XXXXXXXX/OOOOOOOO/8/2O2O2", []),
        # White can take the square of four, but then dies of it.
        ("OXX1OXX1/OXX1OXXX/OOOOOXX1/XXXXXXXX/OOOOOOOO/8/2O2O2", []),
        # With an eye elsewhere, White approaches at leisure.
        ("1XOOO1OXX1/X1O1OOOXXX/OOOOOXXXX1/XXXXXXXXXX/OOOOOOOOOO/10/2O2O4", [1, 10]),
    ],
)
def test_stones_that_cannot_be_approached_live_in_seki(go, rows, dead):
    size = f"7x{10 if dead else 8}"
    board = go.Board.from_string(f"{size} {rows} b - 2 0/0 0 japanese")
    outcome = board.outcome()
    assert (outcome.dead, 1 in outcome.seki, outcome.doubtful) == (dead, not dead, [])


def test_bent_four_in_the_corner_is_dead_but_doubtful(go):
    rows = "XX1OX4/XOOOX4/1OXXXXXXX/OOX3X2/XXXXXXXXX/OOOOOOOOO/9/2O3O2/9"
    board = go.Board.from_string(f"9x9 {rows} b - 2 0/0 0 japanese")
    outcome = board.outcome()
    assert outcome.dead == outcome.doubtful == board.group("D9").stones


def test_the_stones_round_a_large_space_that_no_one_owns_are_doubtful(go):
    rows = "1X1XO1O1O/XXXXOOOOO/1X1X3O1/XXXX3OO/1X1X3O1/XXXXOOOOO/1X1XO1O1O/XXXXOOOOO/1X1XO1O1O"
    board = go.Board.from_string(f"9x9 {rows} b - 2 0/0 0 japanese")
    assert (board.outcome().is_finished, board.outcome().doubtful) == (
        True,
        np.flatnonzero(board.stones).tolist(),
    )


def test_a_thin_wall_is_not_wiped_out_for_any_seed(compiled):
    board = finished(compiled, "japanese")
    assert {tuple(board.dead_stones(seed)) for seed in range(60)} == {(15,)}


def test_remembering_which_fills_force_an_answer_changes_no_count(compiled, monkeypatch):
    board = compiled.Board.from_string("6x6 XXOOO1/XOX1XO/X1XX1O/1XX1O1/1XXO1O/2OOO1 b - 0 1/1 6.5 japanese")
    score, finisher = board.final_score(), compiled._analysis.finishing._Finisher
    keep = finisher._keep
    monkeypatch.setattr(finisher, "_keep", lambda self, point: (keep(self, point), self._known_fills.clear()))
    assert board.final_score() == score


def test_a_group_that_lives_only_by_moving_first_is_doubtful(go):
    board = go.Board.from_string("7x8 3OX3/OOOOX3/XXXXX3/4XXXX/XXXXOOOO/OOOOO3/1O1O4 b - 2 0/0 0 japanese")
    assert board.outcome().doubtful == board.group("A6").stones


def test_open_borders_give_the_estimate_s_lead(go):
    board = play(go.Board(5, "chinese"), "bB3 wD3")
    outcome = board.outcome()
    assert (outcome.is_finished, outcome.is_estimate) == (False, True)
    assert outcome.score == outcome.black.total - outcome.white.total
    assert abs(outcome.score - board.estimate().score) <= 0.5


def test_a_game_that_was_played_out_needs_no_playouts(go, monkeypatch):
    board = go.Board.from_text(PLAYED_OUT, rules="chinese", komi=0)
    monkeypatch.delattr(go._backend.core, "run_playouts")
    assert (board.outcome().dead, board.result()) == ([16, 21], "W+1")


@pytest.mark.parametrize("rules", NAMES)
def test_batch_search_writer_and_board_agree(go, rules, tmp_path):
    size, games = (5, 12) if go.BACKEND == "cython" else ((2, 3), 2)
    batch, boards, scores = go.Batch(2, size, rules, komi=0.5, seed=len(rules)), [], []
    while len(boards) < games:
        timestep = batch.step(batch.sample())
        for row in np.flatnonzero(timestep.terminated):
            boards.append(batch.finished(row))
            scores.append(timestep.score[row])
            assert timestep.reward[row] == boards[-1].winner * boards[-1].moves[-1][0]
    assert [board.outcome().score for board in boards] == scores

    with go.dataset.Writer(tmp_path) as writer:
        for board in boards:
            writer.append(board)
    lengths = [board.move_count for board in boards]
    assert go.dataset.open(tmp_path)[:]["score"].tolist() == np.repeat(scores, lengths).tolist()

    players = np.array([board.player for board in boards])
    assert go.search.Search(boards).result().value.tolist() == (np.sign(scores) * players).tolist()
    last_moves = [board.undo() for board in boards]

    def only_the_last_move(leaves):
        logits = np.full(leaves.legal_mask.shape, -np.inf)
        logits[np.arange(len(leaves)), np.take(last_moves, leaves.rows)] = 0
        return logits, np.zeros(len(leaves))

    q = go.search.Search(boards).run(only_the_last_move, 3).q
    assert q[np.arange(len(boards)), last_moves].tolist() == (np.sign(scores) * -players).tolist()


def test_a_row_that_waits_keeps_its_judged_score(go):
    batch = go.Batch(1, (5, 7), "japanese", autoreset=False)
    batch.set_board(0, play(go.Board.from_text(ONE_DEAD_STONE, komi=5.5), "bpass"))
    steps = [batch.step([35]), batch.step([0]), pickle.loads(pickle.dumps(batch)).reset([])]
    assert [(step.score[0], step.reward[0]) for step in steps] == [(0.5, -1), (0.5, 0), (0.5, 0)]


def test_a_search_judges_each_ending_once(go, monkeypatch):
    board, judged, outcome = (
        play(go.Board.from_text(ONE_DEAD_STONE, rules="japanese"), "bpass"),
        [],
        go.Board.outcome,
    )
    monkeypatch.setattr(go.Board, "outcome", lambda board: judged.append(board.key) or outcome(board))

    def only_passes(leaves):
        return np.where(np.arange(36) == 35, 0, -np.inf) + np.zeros((len(leaves), 1)), np.zeros(len(leaves))

    assert go.search.Search([board, board]).run(only_passes, 20).q[:, -1].tolist() == [1, 1]
    assert len(judged) == 1


def test_an_environment_and_a_server_give_the_outcome(go):
    pytest.importorskip("gymnasium")
    env = go.envs.gymnasium_env((3, 4), rules="japanese", komi=0.5)
    info, is_over = env.reset(seed=1)[1], False
    while not is_over:
        _, reward, is_over, _, info = env.step(env.board.legal_actions(eyes=False)[0])
    assert (reward, info["score"]) == (env.board.winner, env.board.outcome().score)

    for rules in ("japanese", "tromp-taylor"):
        board, output = finished(go, rules), io.StringIO()
        commands = go.gtp._position.commands_for(go.Board(7, rules), [])
        stones = [
            f"play {' BW'[color]} {go.to_vertex(a, 7)}" for a, color in enumerate(board.stones.flat) if color
        ]
        go.gtp.serve(None, rules=rules, stdin=[*commands, *stones, "final_score"], stdout=output)
        square = go.Board.from_array(np.pad(board.stones, [(0, 2), (0, 0)]), go.BLACK, rules)
        assert output.getvalue().split()[-1] == square.result()


def test_a_komi_that_was_given_survives_a_handicap(go):
    japanese = go.Rules.named("japanese")
    given = [go.Rules(komi=0), go.Rules(komi=7.5), dataclasses.replace(japanese, handicap_komi=3)]
    usual = [go.Rules(), japanese, dataclasses.replace(japanese, suicide=True), "koSIMPLEscoreAREAsui0"]
    assert [go.Board(9, rules, handicap=2).komi for rules in given + usual] == [0, 7.5, 3, 0.5, 0.5, 0.5, 0.5]


def test_rules_hold_only_plain_values(go):
    for rules in [go.Rules(ko=np.str_("simple"), komi=np.float32(3)), *map(go.Rules.named, NAMES)]:
        fields = dataclasses.asdict(rules)
        assert {type(value) for value in fields.values()} <= {str, bool, float, type(None)}
        assert go.Rules(**json.loads(json.dumps(fields))) == rules == pickle.loads(pickle.dumps(rules))


@pytest.mark.parametrize("rules", [*NAMES, "koPOSITIONALscoreAREAtaxSEKIsui0"])
def test_rules_are_written_so_that_others_read_them(go, rules):
    game = go.sgf.loads(go.sgf.dumps(go.sgf.Game(9, rules)))
    assert (game.rules.to_katago(), game.komi) == (go.Rules.named(rules).to_katago(), go.Board(9, rules).komi)
    known_to_katrain = ("japanese", "chinese", "aga", "nz", "tromp-taylor", "stone_scoring")
    assert game.root["RU"].lower() in known_to_katrain or json.loads(game.root["RU"])["ko"].isupper()
    assert not game.rules.cleanup


def test_katago_knows_the_names_as_we_do(compiled, katago):
    with compiled.gtp.Engine(katago) as engine:
        for name in {*NAMES, "nz", "ancient-area"} - {"ing"}:
            rules = compiled.Rules.named(name)
            for spelling in (name, compiled.sgf.Game(9, rules).root["RU"]):
                engine.send("kata-set-rules", spelling)
                assert compiled.Rules.named(engine.send("kata-get-rules")).to_katago() == rules.to_katago()


@pytest.mark.parametrize("text", ["{", '{"ko": "some"}', '{"kos": "SIMPLE"}', '{"suicide": 2}'])
def test_bad_json_is_refused(go, text):
    with pytest.raises(ValueError, match="KataGo's JSON"):
        go.Rules.named(text)


@pytest.mark.parametrize(
    ("root", "scoring", "komi"),
    [
        ("KM[7.5]", "area", 7.5),
        ("KM[6.5]", "territory", 6.5),
        ("RE[B+3]", "territory", 0),
        ("RU[tt]", "area", 0),
    ],
)
def test_a_record_that_is_silent_is_read_one_way(go, root, scoring, komi, tmp_path):
    (tmp_path / "a.sgf").write_text(f"(;SZ[5]{root};B[cc])")
    game = go.sgf.load(tmp_path / "a.sgf")
    for board in (game.board(), next(game.replay())[0], game.root.children[0].board()):
        assert (board.rules.scoring, board.komi) == (scoring, komi)
    go.dataset.pack(tmp_path / "a.sgf", tmp_path / "packed")
    assert go.dataset.open(tmp_path / "packed")[0]["komi"] == komi
    board = game.root.board(rules="aga", komi=2)
    assert (board.rules, board.komi) == (go.Rules.named("aga"), 2)


def test_a_half_point_shows_that_there_was_a_komi(go):
    with pytest.warns(go.sgf.SgfWarning, match="usual komi"):
        assert go.sgf.loads("(;RE[W+2.5])").board().komi == 6.5


def test_katago_s_own_records_are_counted_as_it_counts_them(go):
    """They were played by KataGo 1.16.4 with g170-b6c96, at three visits a move."""
    games = list(go.sgf.load_all(SAMPLES / "katago-games.sgfs"))
    assert {(game.rules.scoring, game.rules.effective_tax) for game in games} == {
        (scoring, tax) for scoring in ("area", "territory") for tax in ("none", "seki", "all")
    }
    for game in games:
        board = game.board()
        assert board.result() == game.result == go.sgf.loads(go.sgf.dumps(board)).board().result()
    assert sum(bool(game.board().outcome().dead) for game in games) >= 3


def test_set_result(go):
    game = go.sgf.Game.from_board(finished(go, "japanese", komi=5.5))
    outcome, end = game.board().outcome(), list(game.walk())[-1]
    game.set_result(outcome)
    assert (game.result, game.winner, len(end.points("TB")), len(end.points("TW"))) == ("B+0.5", 1, 15, 10)
    assert 15 in end.points("TB")
    game.set_result("W+T")
    assert (game.result, game.winner, "TB" in end) == ("W+T", go.WHITE, False)
    for result in ("White resigns", go.Board(3).outcome(), go.Board((5, 7), "japanese").outcome()):
        with pytest.raises(ValueError, match="result"):
            game.set_result(result)
    assert game.result == "W+T"


def test_a_stored_pickle_of_format_3_loads(go):
    board = pickle.loads((SAMPLES / "board-format-3.pickle").read_bytes())
    assert (board.rules, board.result()) == (go.Rules(komi=7.5, cleanup=True), "W+8.5")


def test_a_stored_pickle_of_format_4_loads(go):
    board = pickle.loads((SAMPLES / "board-format-4.pickle").read_bytes())
    assert (board.rules, board.komi) == (go.Rules(scoring="territory", komi=5, handicap_komi=-2), -2)
    assert (board.moves, board.handicap) == ([(-1, 40)], 2)


@pytest.mark.parametrize("number", [1, 2])
def test_stored_rules_load(go, number):
    stored = pickle.loads((SAMPLES / f"rules-format-{number}.pickle").read_bytes())
    assert stored == [go.Rules(), go.Rules(komi=7.5), go.Rules.named("japanese"), go.Rules(tax="all", komi=2)]
    assert [go.Board(9, rules, handicap=2).komi for rules in stored] == [0.5, 7.5, 0.5, 2]


def test_real_games_that_end_in_two_passes(compiled, data):
    games = json_lines(data / "endings" / "passed.jsonl.gz")
    outcomes = [compiled.Board.from_string(game["position"]).outcome() for game in games]
    is_right = (
        np.abs([one.score - game["recorded"] for one, game in zip(outcomes, games, strict=True)]) <= 0.5
    )
    assert is_right.mean() >= 0.991
    assert is_right[["katago" in game for game in games]].sum() >= 10
    assert np.mean([bool(outcome.doubtful) for outcome in outcomes], where=is_right) <= 0.1


def test_real_professional_games(compiled, data):
    exact = []
    for path in sorted((data / "records" / "games").glob("cwi-*/*.sgf")):
        text = path.read_bytes()
        if (
            re.search(rb"RE\[[BW]\+[0-9]+(\.5)?\]", text)
            and "handicap" not in path.parent.name
            and b"KM[" in text
        ):
            game = compiled.sgf.loads(text)
            exact.append(game.board().result() == game.result)
    assert len(exact) > 150
    assert np.mean(exact) >= 0.7
