"""Problems as they are drawn: no target, a wall with gaps, and stones round it that can be captured."""

import numpy as np
import pytest
from helpers import COLORS, json_lines, random_fight


def drawn(go, rows, player="X", size=9):
    """Return a board with these rows in its top left corner."""
    rows = [row.ljust(size, ".") for row in rows.split()]
    return go.Board.from_text("\n".join(rows + ["." * size] * (size - len(rows))), COLORS[player], "japanese")


def vertices(board, actions):
    return [board.vertex(action) for action in actions]


def test_it_finds_the_group_in_question(go):
    board = drawn(go, "...OX OOOOX XXXXX . . ...O")
    solution = board.solve()
    assert (solution.status, board[solution.target], board.vertex(solution.line[0])) == ("dead", -1, "B9")
    with pytest.raises(ValueError, match="no stone"):
        go.Board(9).solve()


def test_it_passes_over_a_larger_group_that_is_settled(go):
    board = drawn(go, "...OX..XO....O OOOOX..XOOOOOO XXXXX..XXXXXXX", size=14)
    assert board.vertex(board.solve().line[0]) == "B14"
    settled = board.solve(within=("G14", "O11"))
    assert (settled.status, board[settled.target]) == ("alive", go.WHITE)


def test_a_group_lives_by_giving_up_some_stones(go):
    board = drawn(go, "...O.OOOOOOOX OOOOXXXXXXXXX XXXXX", "O", 13)
    solution = board.solve()
    assert (solution.status, board.vertex(solution.line[0])) == ("alive", "B13")
    assert solution.target in board.group("A12").stones
    assert board.solve("F13").status == "dead"


def test_within_limits_play_and_is_checked(go):
    board = drawn(go, "...O. OOOOX XXXXX")
    solution = board.solve(within=("E7", "A9"))
    assert all(point % 9 < 5 for point in solution.region)
    assert vertices(board, solution.exits) == ["F9"]
    with pytest.raises(TypeError, match="within must be two opposite corners"):
        board.solve(within="A1")
    with pytest.raises(ValueError, match="within's corner must be a point"):
        board.solve(within=("A1", "pass"))


def test_a_large_closed_space_is_too_large(compiled):
    rows = ["O.O.O.O.O.O.OX" if row % 2 else ".............X" for row in range(10)]
    board = drawn(compiled, " ".join([*rows, "X" * 14]), size=19)
    board.set_up(black=[(row, 14) for row in range(0, 19, 2)])
    solution = board.solve(max_nodes=300)
    assert (solution.status, solution.reason) == ("unknown", "region too large")


def test_a_ko_says_who_must_find_the_first_threat(go):
    board = drawn(go, "...OX .OOOX OOXXX XXX")
    solution = board.solve()
    assert (solution.status, solution.first_threat) == ("ko", go.WHITE)
    for action in solution.line:
        board.play(action)
    assert (board.player, board.ko_point is None) == (go.WHITE, False)  # Black has taken the ko first
    assert board.solve().first_threat == go.WHITE
    board.play("pass")
    board.play("J1")
    assert board.solve().first_threat == go.BLACK  # now White takes it
    assert drawn(go, "...OX OOOOX XXXXX").solve().first_threat is None


def test_a_friend_of_the_target_can_be_captured(compiled):
    """C19 kills, because if White ataris at E19, Black takes five stones at F19."""
    board = compiled.Board(19, "japanese")
    black, white = "D19 D18 G18 C17 F17 H17 A16 B16 C16 D16 E16", "A19 B18 C18 A17 B17 E18 F18 D17 E17"
    board.set_up(black.split(), white.split())
    assert board.solve("B18").status == "dead"


@pytest.mark.parametrize(("beyond", "is_dead"), [(".......", True), (".OOO...", False)])
def test_a_crawl_on_the_first_line_leads_nowhere_unless_a_friend_is_near(go, beyond, is_dead):
    board = drawn(go, f".OOOO.{beyond} OOOOOX XXXXXX", "O", 13)
    solution = board.solve("A12", max_nodes=300)
    assert (solution.status == "dead") == is_dead


def test_a_stone_beside_an_exit_can_be_captured(compiled):
    board = compiled.Board(19, "japanese")
    black, white = "A19 E19 E18 A17 B17 C17 D17", "A18 D18 F18 E17 G17 A16 B16 C16 D16 E16"
    board.set_up(black.split(), white.split())
    solution = board.solve("A17", max_nodes=100_000)
    assert solution.status == "unknown" or board.vertex(solution.line[0]) == "C19"


def test_a_stone_whose_only_liberty_is_outside_can_be_captured(go):
    board = drawn(go, ".OO.O.X OOXXXOX OO.OOXX XXXXXXX", "O")
    assert board.solve("B9", region=["A9", "D9", "C7"]).status != "alive"


def test_a_stone_that_is_cut_off_does_not_make_the_eyes_false(go):
    board = drawn(go, ".......X OOOOOXOX XXXXXXXX", "O")
    assert (board.solve().status, board.vertex(board.solve().target)) == ("alive", "A8")


def test_a_living_group_is_chosen_before_its_wall(go):
    solution = drawn(go, ".O.OX OOOOX XXXXX").solve()
    assert (solution.status, solution.nodes) == ("alive", 0)
    assert drawn(go, "...OX OOOOX XXXXX").solve(region=["A9", "B9", "C9"]).status == "dead"


@pytest.mark.parametrize(
    ("rows", "player", "status"),
    [
        ("...XOX ....OX OOOOOX XXXXXX", "X", "alive"),
        ("XX..OX ....OX OOOOOX XXXXXX", "X", "ko"),
        ("....OX X..OXX OOOOOX XXXXXX", "O", "ko"),
    ],
)
def test_neither_side_throws_the_result_away_in_the_line(compiled, rows, player, status):
    board = drawn(compiled, rows, player)
    solution = board.solve()
    assert (solution.status, len(solution.line) > 1) == (status, True)
    for action in solution.line:
        board.play(action)
        assert board.solve(solution.target).status == status


def test_no_chain_of_a_dead_group_lives(compiled, effort):
    rng = np.random.default_rng(3)
    for _ in range(effort(500, 10_000)):
        board, _ = random_fight(compiled, rng)
        if (solution := board.solve(max_nodes=1000)).status == "dead":
            assert board.solve(solution.target, max_nodes=1000).status != "alive", board.to_string()


@pytest.mark.parametrize(
    ("rows", "player", "stone"),
    [
        ("O1OOO1O1O1O/OOOOX1OOOOO/XXXXX6/11", "b", "A7"),  # a friend lies beyond the gap
        ("O1O1O2O1O1/OXOO1X1OOOO/OOOOOX5/XXXXXX5", "b", "A7"),  # a block has only one way to connect
        ("X1X1X2O1O1/OOOOOX1OOOO/XXXXXX1X3/11", "w", "A6"),  # a stone of the wall is short of liberties
    ],
)
def test_a_group_can_get_out_to_a_living_friend(go, rows, player, stone):
    board = go.Board.from_string(f"7x11 {rows}/11/11/11 {player} - 0 0/0 6.5 japanese")
    assert board.solve(stone).status == "alive"


def test_a_crawl_is_sente(compiled):
    """A push into the gap needs an answer, so the attacker may not ignore it."""
    board = compiled.Board.from_string("7x11 1OOO7/1OOOX6/OXXXX6/11/11/11/11 w - 0 0/0 6.5 japanese")
    assert board.solve("B7", max_nodes=2500).status != "dead"


def test_a_false_eye_and_a_nakade_are_dead_at_sight(go):
    for rows in ".O.OX OOOXX XXXX", ".X.O.X OOOO.X XXXXXX":
        solution = drawn(go, rows, "O").solve("A8")
        assert (solution.status, solution.nodes, solution.line) == ("dead", 0, [81])


def test_a_status_comes_with_its_first_move_however_tight_the_budget(go):
    board = drawn(go, "....X OOOOX XXXXX")
    for budget in range(1, board.solve("A8").nodes + 1):
        solution = board.solve("A8", max_nodes=budget)
        assert solution.nodes <= budget
        assert (solution.status == "unknown") == (solution.line == [])


def test_the_first_move_does_not_take_a_ko_for_nothing(go):
    board = drawn(go, ".XO XOOXX .OXX OOX .XX .X", "O")
    assert board.vertex(board.solve("B8").line[0]) == "A7"


def test_the_status_holds_all_along_the_line(go, effort):
    rng, statuses = np.random.default_rng(1), set()
    for round_number in range(effort(12, 1500)):
        board, stone = random_fight(go, rng)
        solution = board.solve(stone if round_number % 2 else None, max_nodes=effort(1000, 20_000))
        start, statuses = board.to_string(), statuses | {solution.status}
        assert bool(solution.line) == (solution.status != "unknown")
        for action in solution.line:
            board.play(action)
            is_there = board[solution.target] != 0
            now = board.solve(solution.target, max_nodes=effort(1000, 20_000)).status if is_there else "dead"
            assert now in (solution.status, "unknown"), (start, solution)
            if not is_there:
                break
    assert statuses >= {"dead", "alive"}


def test_a_group_that_lives_in_part_of_the_board_lives(compiled, effort):
    rng, alive = np.random.default_rng(2), 0
    for _ in range(effort(1500, 20_000)):
        board, stone = random_fight(compiled, rng)
        region = np.flatnonzero(rng.random(63) < 0.7)
        if board.solve(stone, region=region, max_nodes=300).status == "alive":
            alive += 1
            assert board.solve(stone, max_nodes=3000).status in ("alive", "unknown"), (
                board.to_string(),
                region,
            )
    assert alive > 100


def test_no_book_is_contradicted(compiled, data):
    for row in json_lines(data / "life" / "books.jsonl.gz"):
        if row["target"] and row["statuses"]:
            board = compiled.Board(tuple(row["size"]), "japanese")
            board.set_up(row["black"], row["white"])
            board.player = row["player"]
            solution = board.solve(row["target"], max_nodes=100_000 if row.get("was_wrong") else 3000)
            assert solution.status in ("unknown", *row["statuses"]), row["name"]


def test_the_first_move_obeys_superko(go):
    board = drawn(go, "...OX OOOOX XXXXX")
    assert board.vertex(board.solve().line[0]) == "B9"
    # The position after B9 has occurred, so Black cannot take the vital point at once.
    board = board.with_rules("chinese-ogs")
    board.play("B9")
    board.play("pass")
    board.set_up(empty=["B9"])
    solution = board.solve("A8")
    assert not board.is_legal("B9")
    assert (solution.status, board.is_legal(solution.line[0])) == ("alive", True)


def test_an_eye_space_with_two_walls_is_read_and_not_judged_at_sight(go):
    """Either wall could be given up, and leave room to play under the stones."""
    for rows, is_read in ((".OOOX .OOXX OOOOX XXXXX", False), (".OOOX .OOXX O.OOX XXXXX", True)):
        solution = drawn(go, rows, "O").solve()
        assert (solution.status, solution.nodes > 0) == ("dead", is_read)
