"""Both backends against the naive reference, through any mix of play, undo, copy and pickle."""

import copy
import pickle

import numpy as np
import pytest
import reference
from helpers import check_consistency, snapshot
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test


def test_play_undo_copy_and_pickle(go):
    class Machine(RuleBasedStateMachine):
        @initialize(
            shape=st.sampled_from([(1, 3), (1, 5), (2, 2), (2, 3), (3, 3), (4, 4)]),
            ko=st.sampled_from(["simple", "positional", "situational"]),
            suicide=st.booleans(),
        )
        def start(self, shape, ko, suicide):
            self.board, self.model = (
                go.Board(shape, go.Rules(ko, suicide)),
                reference.Game(shape, ko, suicide),
            )
            self.shelved = []

        @rule(
            moves=st.lists(st.tuples(st.integers(0, 16), st.sampled_from([None] * 6 + [1, -1])), min_size=3)
        )
        def play(self, moves):
            for number, player in moves:
                action = number % (self.board.pass_action + 1)
                objection = self.model.objection(action, player)
                assert self.board.is_legal(action, player) == (objection is None)
                if objection is None:
                    assert self.board.play(action, player) == self.model.play(action, player)
                    self.agrees()
                else:
                    with pytest.raises(go.IllegalMoveError, match=f": {objection}$"):
                        self.board.play(action, player)

        @rule(count=st.integers(1, 20))
        def undo(self, count):
            for _ in range(min(count, self.board.move_count)):
                self.board.undo()
                self.model.states.pop()
                self.agrees()

        @rule()
        def resume(self):
            self.board.resume()
            self.model.now["passes"] %= 2

        @rule(by_pickle=st.booleans())
        def clone(self, by_pickle):
            self.shelved.append((self.board, copy.deepcopy(self.model)))
            self.board = pickle.loads(pickle.dumps(self.board)) if by_pickle else self.board.copy()

        @rule()
        def return_to_an_original(self):
            if self.shelved:
                self.board, self.model = self.shelved.pop()

        @invariant()
        def agrees(self):
            board, now = self.board, self.model.now
            assert reference.from_array(board.stones) == now["position"]
            assert (board.player, board.consecutive_passes) == (now["player"], now["passes"])
            assert (board.captures(1), board.captures(-1), board.last_captured) == (
                now[1],
                now[-1],
                now["emptied"],
            )
            assert board.legal_mask().tolist() == self.model.mask()
            assert board.legal_mask(eyes=False).tolist() == self.model.mask(eyes=False)
            assert board.hash == go.Board.from_array(board.stones).hash
            check_consistency(board)

    run_state_machine_as_test(Machine, settings=settings(max_examples=50, stateful_step_count=25))


@pytest.mark.parametrize("seed", range(12))
def test_the_backends_agree_on_unchecked_events(use_backend, effort, seed):
    """Records can hold anything: set-up in mid-game, stones onto stones, chains with no liberties."""

    def observations(go):
        rng, events = np.random.default_rng(seed), go._common.events
        ko = ["simple", "positional", "situational"][seed % 3]
        board = go.Board((2 + seed % 4, 4), go.Rules(ko, suicide=seed > 5))
        for _ in range(effort(100, 300)):
            roll, point, color = rng.random(), int(rng.integers(board.pass_action)), int(rng.choice([1, -1]))
            board.resume()
            if roll < 0.25 and board.move_count:
                board.undo()
            elif roll < 0.35:
                board._apply(events.array([events.pack(events.STONE, int(rng.integers(-1, 2)), point)]))
            elif roll < 0.5:
                board._apply(events.array([events.pack(events.MOVE, color, point)]))
            else:
                board.play(rng.choice(board.legal_actions()))
            check_consistency(board)
            arrays = (
                board.observe(history=11),
                board.pass_alive(),
                board.ladders(),
                board.observe("katago"),
                board.observe_globals(),
                board.playouts(2, 0).scores,
            )
            yield snapshot(board), [array.tolist() for array in arrays]

    with use_backend("cython") as go:
        expected = list(observations(go))
    with use_backend("python") as go:
        for found, wanted in zip(observations(go), expected, strict=True):
            assert found == wanted


@pytest.mark.parametrize("shape", [(1, 250), (250, 1), (3, 31), (3, 32), (3, 33), (5, 65), (40, 40)])
def test_masks_at_the_edges_of_vectors(go_with_kernels, shape):
    go, rng = go_with_kernels, np.random.default_rng(0)
    board, guarded = go.Board(shape), np.ones(shape[0] * shape[1] + 65, bool)
    for action in rng.integers(board.pass_action, size=3 * board.pass_action).tolist():
        if board.is_legal(action):
            board.play(action)
        if action % (board.pass_action // 4) == 0:
            mask = board.legal_mask(out=guarded[32:-32])
            assert mask.tolist() == [board.is_legal(other) for other in range(len(mask))]
    assert guarded[:32].all()
    assert guarded[-32:].all()


@pytest.mark.parametrize("ko", ["positional", "situational"])
@pytest.mark.parametrize("shape", [(2, 3), (3, 3), (9, 9)])
def test_the_backends_agree_long_after_every_point_was_used(use_backend, effort, shape, ko):
    """No recent move is then an anchor for superko, and undo splits large chains."""

    def masks(go):
        rng, board = np.random.default_rng(0), go.Board(shape, go.Rules(ko, suicide=True))
        for turn in range(effort(800, 2500)):
            board.resume()
            yield board.legal_mask().tolist()
            board.play(rng.choice(board.legal_actions()))
            for _ in range(30 * (turn % 100 == 99)):
                board.undo()
                check_consistency(board)
            board = board.copy() if turn % 700 == 0 else board

    with use_backend("cython") as go:
        expected = list(masks(go))
    with use_backend("python") as go:
        assert list(masks(go)) == expected


def test_undoing_stones_placed_in_any_order(compiled):
    board, points = compiled.Board(30), np.random.default_rng(0).permutation(900)[1:].tolist()
    for point in points:
        board.play(point, compiled.BLACK)
    board.play(board.stones.argmin(), compiled.WHITE)
    while board.move_count:
        board.undo()
        board._check_consistency()


def test_an_interrupted_move_changes_nothing_in_the_fallback(use_backend, monkeypatch):
    with use_backend("python") as go:
        board = go.Board.from_text(". O O O O")
        before, budget = snapshot(board), iter(range(3))

        def interrupting(number):
            if next(budget, None) is None:
                raise KeyboardInterrupt
            return number

        with monkeypatch.context() as patch:
            patch.setattr("ponnuki._fallback.game.mix", interrupting)
            with pytest.raises(KeyboardInterrupt):
                board.play(0)
        assert snapshot(board) == before


@pytest.mark.parametrize("ko", ["positional", "situational"])
def test_superko_remembers_a_long_game_through_copies_and_undo(go, ko):
    """Copies share the indexes of their common past, and must not see each other's later moves."""
    rng, board = np.random.default_rng(1), go.Board((2, 4), go.Rules(ko, suicide=True))
    past, refusals = [], 0
    for turn in range(3000):
        board.resume()
        if turn % 500 == 499:
            abandoned, board = board, board.copy()
            for _ in range(300):
                abandoned.resume()
                abandoned.play(rng.choice(abandoned.legal_actions()))
            for _ in range(70):
                board.undo()
                past.pop()
        stones, player = board.stones, board.player
        for action in np.flatnonzero(go.legal_mask(stones, player, history=None, suicide=True)[:-1]):
            after = go.step(stones, player, action, suicide=True)[0].tobytes()
            repeats = (after, -player) in past or (ko == "positional" and (after, player) in past)
            assert board.is_legal(action) == (not repeats)
            refusals += repeats
        past.append((stones.tobytes(), player))
        board.play(rng.choice(board.legal_actions()))
    assert refusals > 500
