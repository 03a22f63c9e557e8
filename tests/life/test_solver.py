"""Life and death, against textbook shapes and an exhaustive solver."""

import numpy as np
import pytest
import reference
from helpers import COLORS, json_lines


def in_a_corner(go, corner, player="X"):
    """Return a 9x9 board with these rows in its top left corner."""
    rows = [row.ljust(9, ".") for row in corner.split()]
    return go.Board.from_text("\n".join(rows + ["." * 9] * (9 - len(rows))), COLORS[player], "japanese")


STRAIGHT_THREE = "...OX OOOOX XXXXX"
BENT_FOUR = "XX.OX XOOOX .OXXX OOX XXX"


@pytest.mark.parametrize(
    ("corner", "stone", "player", "status", "first"),
    [
        (STRAIGHT_THREE, "A8", "X", "dead", "B9"),
        (STRAIGHT_THREE, "A8", "O", "alive", "B9"),
        (".X.OX OOOOX XXXXX", "A8", "O", "dead", None),
        ("..OX ..OX OOOX XXXX", "A7", "O", "dead", None),
        ("....OX OOOOOX XXXXXX", "A8", "X", "alive", None),
        (".XXX.OX OOOOOOX XXXXXXX", "A8", "X", "alive", None),  # a seki
        ("...OX .OOOX OOXXX XXX", "B8", "X", "ko", "B9"),
        ("...OX ...OX OOOOX XXXXX", "A7", "X", "dead", "B8"),  # the rectangular six, with no outside liberty
        ("...O.X ...O.X OOOOXX XXXXX", "A7", "X", "alive", None),  # and with two
        ("...O.X ...OXX OOOOX XXXXX", "A7", "X", "ko", "B9"),  # and with one
    ],
)
def test_textbook_shapes(go, corner, stone, player, status, first):
    board = in_a_corner(go, corner, player)
    solution = board.solve(stone)
    assert solution.status == status
    assert first is None or board.vertex(solution.line[0]) == first
    assert board.move_count == 0
    for action in solution.line:
        board.play(action)


def test_each_side_plays_for_the_better_kind_of_life(go):
    """White lives whatever happens, but with territory only by moving first."""
    corner = ".XX..OX OOOOOOX XXXXXXX"
    for player in "XO":
        board = in_a_corner(go, corner, player)
        solution = board.solve("A8")
        assert (solution.status, board.vertex(solution.line[0])) == ("alive", "D9")


def test_it_says_what_it_assumed_and_never_guesses(go):
    board = in_a_corner(go, STRAIGHT_THREE)
    solution = board.solve("A8")
    assert solution.region == [0, 1, 2, 3, 9, 10, 11, 12]
    assert (solution.safe, solution.exits) == (np.flatnonzero(board.stones == 1).tolist(), [])
    assert "line=[B9" in repr(solution)
    short = in_a_corner(go, "...OX ...OX OOOOX XXXXX").solve("A7", max_nodes=2)
    assert (short.status, short.reason, short.line, short.nodes) == ("unknown", "budget", [], 2)
    alone = in_a_corner(go, ". . . . ....O").solve("E5", max_nodes=200)
    assert (alone.status, alone.reason, solution.reason) == ("unknown", "open board", None)


def test_a_wall_that_is_short_of_liberties_can_fall(go):
    race = ".OX.O OOXOO XXO X.O XX"
    assert in_a_corner(go, race, "O").solve("A8").line[0] == 3
    assert in_a_corner(go, race, "X").solve("A8").status == "dead"


def test_a_region_can_be_given(go):
    board = in_a_corner(go, "...O. OOOOX XXXXX")
    assert board.solve("A8", region=["A9", "B9", "C9", "E9"]).exits == [5]
    assert (
        board.solve("A8", region=range(81), max_nodes=500).region == board.solve("A8", max_nodes=500).region
    )
    with pytest.raises(ValueError, match="no stone at A9"):
        board.solve("A9")
    with pytest.raises(ValueError, match="max_nodes"):
        board.solve("A8", max_nodes=0)


def naive_capture(position, space, target, player, threats):
    """Tell whether Black can force a capture, by working back from the captures through every state."""

    def moves(state):
        colors, mover, ko, left = state
        now = {**position, **dict(zip(space, colors, strict=True))}
        if mover == -1 or ko is not None:
            yield colors, -mover, None, left
        for point in space:
            if now[point] == 0 and (point != ko or left * mover > 0):
                after, captured, lost = reference.put(now, point, mover)
                own = reference.connected(after, point)
                is_ko = len(captured) == len(own) == 1 and reference.liberties(after, own) == captured
                if target in captured:
                    yield "captured"
                elif not lost:
                    spent = mover * (point == ko)
                    yield tuple(map(after.get, space)), -mover, min(captured) if is_ko else None, left - spent

    start = tuple(map(position.get, space)), player, None, threats
    following, pending = {}, [start]
    while pending:
        if (state := pending.pop()) != "captured" and state not in following:
            following[state] = list(moves(state))
            pending += following[state]
    won = {"captured"}
    while more := {
        state
        for state, children in following.items()
        if state not in won and (any if state[1] == 1 else all)(child in won for child in children)
    }:
        won |= more
    return start in won


def random_eye_space(rng):
    """Return a white chain round a few points in or near a corner, inside a black wall, and those points."""
    blank = {(row, col): 0 for row in range(9) for col in range(9)}
    while True:
        space = {(0, int(rng.integers(3)))}
        while len(space) < rng.integers(3, 7):
            choices = sorted(reference.around(blank, space) - space)
            space.add(choices[rng.integers(len(choices))])

        def ring(points):
            return {(r + i, c + j) for r, c in points for i in (-1, 0, 1) for j in (-1, 0, 1)} & blank.keys()

        white = ring(space) - space
        position = {**blank, **dict.fromkeys(ring(white) - white - space, 1), **dict.fromkeys(white, -1)}
        position |= {point: 1 for point in sorted(space) if rng.random() < 0.3}
        chains = [reference.connected(position, point) for point in position if position[point]]
        is_enclosed = max(map(max, space)) < 5 and reference.connected(position, min(white)) == white
        if is_enclosed and all(reference.liberties(position, chain) for chain in chains):
            return position, sorted(space), min(white)


def test_random_eye_spaces_agree_with_an_exhaustive_solver(go, effort):
    rng, statuses = np.random.default_rng(0), set()
    for _ in range(effort(4, 300)):
        position, space, target = random_eye_space(rng)
        for player in (1, -1):
            worst, best = (naive_capture(position, space, target, player, threats) for threats in (-5, 5))
            board = go.Board.from_array(reference.to_array(position), player)
            solution = board.solve(target)
            assert solution.status == ("dead" if worst else "ko" if best else "alive"), board
            statuses.add(solution.status)
            if solution.status == ("dead" if player == 1 else "alive"):
                board.play(solution.line[0])
                assert not board[target] or board.solve(target).status == solution.status, board
    assert statuses >= {"dead", "alive"}


def test_the_backends_search_alike(use_backend):
    answers = []
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            solution = in_a_corner(go, "...O.X ...OXX OOOOX XXXXX").solve("A7")
            answers.append((solution.status, solution.line, solution.nodes))
    assert answers[0] == answers[1]


def test_ctrl_c_stops_it(go, ctrl_c):
    board = in_a_corner(go, ".......X .......X ...O...X .......X .......X XXXXXXXX")
    region = [(row, col) for row in range(5) for col in range(7)]
    assert ctrl_c(lambda: board.solve("D7", region=region, max_nodes=10**12), 0.1)


@pytest.mark.parametrize("player", "XO")
@pytest.mark.parametrize("corner", [".X.OX OOOOX XXXXX", "..OX ..OX OOOX XXXX", BENT_FOUR])
def test_the_judge_knows_dead_shapes(go, corner, player):
    rows = [row.ljust(6, ".") + "XO." for row in [*corner.split(), *[""] * 9][:9]]
    rows[4] = rows[4][:8] + "O"
    board = go.Board.from_text("\n".join(rows), COLORS[player], "japanese")
    assert board.dead_stones() == [point for point in range(81) if point % 9 < 6 and board[point] == -1]


def test_the_judge_knows_a_seki_that_playouts_would_throw_away(go):
    rows = ".XXX.OX. OOOOOOXX XXXXXXX. .......X XXXXXXXX OOOOOOOO ........ ..O..O.."
    outcome = go.Board.from_text("\n".join(rows.split()), rules="japanese").outcome()
    assert (outcome.dead, outcome.seki) == ([], [1, 2, 3, 5, *range(8, 14)])


def test_the_count_adds_the_move_that_avoids_a_seki(go):
    """Once the outside liberties are filled, White's rectangular six needs a move."""
    rows = "...O.X.. ...O.X.. OOOOXX.. XXXXX... XXXXXXXX OOOOOOOO ........ ..O..O.."
    board = go.Board.from_text("\n".join(rows.split()), rules="japanese")
    assert board.outcome().white.territory == board.outcome(dead=()).white.territory - 1


def shared_board(go, problem, player):
    stones = np.reshape([COLORS[letter] for letter in problem["stones"]], (problem["size"], -1))
    return go.Board.from_array(stones, player, "japanese")


def test_generated_eye_shapes(compiled, data):
    for shape in json_lines(data / "life" / "eye_shapes.jsonl.gz"):
        owner, target = COLORS[shape["stones"][shape["target"]]], shape["target"]
        for side, player in ("attacker", -owner), ("owner", owner):
            board, status = shared_board(compiled, shape, player), shape[f"{side}_first"]
            if status != "ko":
                solution, moves = board.solve(target), shape.get(f"{side}_moves")
                assert solution.status == status
                assert not moves or solution.line[0] in moves
                if shape["attacker_first"] == shape["owner_first"]:
                    assert (target in board.dead_stones()) == (status == "dead")


def test_published_problems(compiled, data):
    problems = json_lines(data / "life" / "problems.jsonl")
    lines = [
        shared_board(compiled, one, one["player"]).solve(one["target"], max_nodes=50_000).line
        for one in problems
    ]
    solved = [line and line[0] in problem["moves"] for line, problem in zip(lines, problems, strict=True)]
    assert sum(map(bool, solved)) >= 0.6 * len(problems)


@pytest.mark.parametrize(
    ("stones", "statuses"), [(4, "dead dead"), (6, "dead dead"), (7, "dead alive"), (8, "alive alive")]
)
def test_six_die_and_eight_live_on_the_second_line(go, stones, statuses, effort):
    if go.BACKEND == "python" and stones > effort(0, 4):
        pytest.skip("it takes too long on the fallback")
    for player, status in zip((go.BLACK, go.WHITE), statuses.split(), strict=True):
        rows = f"19/19/3{'X' * (stones + 2)}{14 - stones}/3X{'O' * stones}X{14 - stones}/19"
        board = go.Board.from_string(f"5x19 {rows} b - 0 0/0 6.5 japanese")
        board.player = player
        assert board.solve("E2").status == status


def test_a_group_that_could_only_run_is_unknown(go):
    board = go.Board.from_string("7x7 7/7/7/7/7/O6/7 w - 0 0/0 6.5 japanese")
    assert board.solve("A2", region=["A1", "B1", "B2"]).status == "unknown"


def test_the_move_cap_does_not_stop_reading(go):
    board = go.Board(5, max_moves=0)
    board.set_up(black=["A3", "B3", "C3", "D3", "E3", "E2", "E1"], white=["A2", "B2", "C2", "D2", "D1"])
    assert board.vertex(board.solve("A2").line[0]) == "B1"


def test_a_wall_that_loses_a_capturing_race_is_not_safe(go):
    board = go.Board.from_string("4x10 10/XXXXXOOOO1/XOOOOXX1O1/XO2OXX1O1 w - 0 0/0 7.5 default")
    assert board.solve("B2").status == "alive"
