"""Depth-first proof-number search, as in _core/life/solver.pyx, which explains it."""

from __future__ import annotations

from typing import NamedTuple

from ponnuki._fallback.life.position import NO_POINT, TARGET, Position, Problem

INFINITE = 1 << 28
_MAX_DEPTH = 400
_MAX_ENTRIES = 1 << 20


class ProofNumbers(NamedTuple):
    """A proof is that the target is captured. A result may rest on repeating the line at some depths."""

    proof: int
    disproof: int
    work: int = 0
    first_repeated: int = _MAX_DEPTH
    last_repeated: int = -1

    def cost_to_win(self, attacks: bool) -> int:
        return self.proof if attacks else self.disproof


class Solver:
    """One problem, with a table and a budget of nodes that all its searches share."""

    def __init__(
        self,
        neighbors: list[int],
        anchors: tuple[int, int],
        key_stones: int,
        needs_two_eyes: bool,
        max_nodes: int,
    ) -> None:
        self._problem = Problem(neighbors, anchors, needs_two_eyes)
        self._key_stones = key_stones  # the attacker loses if any of these is captured
        self._table: dict[
            Position, tuple[ProofNumbers, int]
        ] = {}  # with the key of the line that it rests on
        self._depths: dict[Position, int] = {}  # of the positions of the current line
        self._line_keys: list[int] = []
        self._max_nodes, self.nodes = max_nodes, 0

    def solve(self, start: tuple[int, int, int, bool, int]) -> tuple[bool | None, int | None, Position]:
        """Return whether the target is captured, the best move, and the position after it.

        The first is None if the budget ran out. The move is None if nothing is left to play for.
        """
        position = Position(*start)
        known, children = self._first_guess(position, may_be_safe=True), list[ProofNumbers]()
        if known.proof and known.disproof:
            known, children = self._search(position, INFINITE, INFINITE, known)
        if known.proof and known.disproof:
            return None, None, position
        if not children:
            return known.proof == 0, None, position
        moves = list(self._problem.moves(position))

        def merit(index: int) -> tuple[int, int]:
            """Prefer the win that was quickest to prove, or else the stone that took longest to refute."""
            if children[index].cost_to_win(position.is_attackers_turn) == 0:
                return 2, -children[index].work
            return moves[index][0] != NO_POINT, children[index].work

        return known.proof == 0, *moves[max(range(len(moves)), key=merit)]

    def _first_guess(self, position: Position, may_be_safe: bool) -> ProofNumbers:
        if not position.defenders & TARGET:
            return ProofNumbers(0, INFINITE)
        if self._key_stones & ~position.attackers or (may_be_safe and self._problem.is_target_safe(position)):
            return ProofNumbers(INFINITE, 0)
        space = self._problem.eye_space(position)
        if self._problem.is_one_eye_at_most(space):
            return ProofNumbers(0, INFINITE)
        return ProofNumbers(1 + space.bit_count(), max(1, 12 - (space & ~position.defenders).bit_count()))

    def _look_up(self, position: Position) -> ProofNumbers:
        if position in self._depths:
            numbers = (0, INFINITE) if self._problem.needs_two_eyes else (INFINITE, 0)
            return ProofNumbers(*numbers, 0, self._depths[position], self._depths[position])
        if position in self._table:
            known, line_key = self._table[position]
            if known.last_repeated < 0 or self._line_keys[known.last_repeated :][:1] == [line_key]:
                return known
        return self._first_guess(position, may_be_safe=position.is_attackers_turn)

    def _search(
        self, position: Position, win_limit: int, loss_limit: int, known: ProofNumbers
    ) -> tuple[ProofNumbers, list[ProofNumbers]]:
        """Search until the mover's cost to win, or the other's, reaches its limit."""
        depth, attacks, nodes_before = len(self._depths), position.is_attackers_turn, self.nodes
        if self.nodes >= self._max_nodes or depth == _MAX_DEPTH:
            self._max_nodes = self.nodes
            return known, []
        self.nodes += 1
        self._depths[position] = depth
        self._line_keys.append(hash(repr((position, self._line_keys[-1:]))))
        positions = [after for _, after in self._problem.moves(position)]
        children = [self._look_up(after) for after in positions]
        while True:
            costs = [child.cost_to_win(attacks) for child in children]
            refutations = [cost for child in children if (cost := child.cost_to_win(not attacks))]
            win, runner_up, *_ = sorted([*costs, INFINITE, INFINITE])
            loss = min(max(refutations, default=1) + len(refutations) - 1, INFINITE - 1) if win else INFINITE
            if win >= win_limit or loss >= loss_limit or self.nodes >= self._max_nodes:
                break
            best = costs.index(win)
            limits = (
                loss_limit - loss + children[best].cost_to_win(not attacks),
                runner_up + (runner_up // 4) + 1,
            )
            children[best], _ = self._search(
                positions[best], limits[0], min(win_limit, limits[1]), children[best]
            )
        proof, disproof = (win, loss) if attacks else (loss, win)
        known = ProofNumbers(proof, disproof, min(known.work + self.nodes - nodes_before, INFINITE))
        if win == 0 or loss == 0:
            known = _with_repetitions(known, [children[costs.index(0)]] if win == 0 else children, depth)
        self._store(position, known)
        self._depths.popitem()
        self._line_keys.pop()
        return known, children

    def _store(self, position: Position, known: ProofNumbers) -> None:
        if len(self._table) >= _MAX_ENTRIES:
            least_work = 2
            while 2 * len(self._table) > _MAX_ENTRIES:
                least_work *= 2
                self._table = {
                    key: entry for key, entry in self._table.items() if entry[0].work >= least_work
                }
        self._table[position] = known, self._line_keys[known.last_repeated]


def _with_repetitions(known: ProofNumbers, reasons: list[ProofNumbers], depth: int) -> ProofNumbers:
    """Note which earlier positions a result rests on. A cycle that starts here or below holds in any line."""
    first = min((reason.first_repeated for reason in reasons), default=depth)
    if first >= depth:
        return known
    last = min(max(reason.last_repeated for reason in reasons), depth - 1)
    return known._replace(first_repeated=first, last_repeated=last)
