"""Depth-first proof-number search, as in _core/life/solver.pyx, which explains it."""

from typing import NamedTuple

from ponnuki._common.bitboards import lowest
from ponnuki._common.solver import NO_POINT, LifeGraph, State
from ponnuki._fallback.life.position import Move, Problem, each_point, pass_move

INFINITE = 1 << 28
_MAX_DEPTH = 400
_MAX_ENTRIES = 3 << 17


class ProofNumbers(NamedTuple):
    """A proof is that the target is captured. A result may rest on repeating the line at some depths."""

    proof: int
    disproof: int
    zone: int = 0
    work: int = 0
    first_repeated: int = _MAX_DEPTH
    last_repeated: int = -1

    def cost_to_win(self, attacks: bool) -> int:
        return self.proof if attacks else self.disproof


class Ply:
    """A position of the current line, with the moves that have been listed and what is known of each."""

    def __init__(self, problem: Problem, position: State, needs_two_eyes: bool, banned: int) -> None:
        self.position, self.in_atari = position, problem.enemies_in_atari(position)
        self.listed = self.illegal = banned
        self.awaits_pass = position.is_attackers_turn == needs_two_eyes
        self.moves = [pass_move(position)] if self.awaits_pass or position.ko != NO_POINT else []
        self.children: list[ProofNumbers] = []
        self.wanted = self.zone = problem.points
        if self.awaits_pass or position.is_attackers_turn:
            self.zone = 0 if self.awaits_pass else problem.with_liberties(position, position.targets)
            self.wanted = self.zone | problem.likely_moves(position, self.in_atari)

    def among(self, points: int) -> list[int]:
        """Return the indices of the pass and of the moves on these points."""
        return [index for index, move in enumerate(self.moves) if not move.point & ~points]


class Solver:
    """One problem, with a table that all its searches share."""

    def __init__(self, graph: LifeGraph, needs_two_eyes: bool) -> None:
        self._problem, self._needs_two_eyes = Problem(graph), needs_two_eyes
        # Each entry comes with the key of the line that it rests on.
        self._table: dict[State, tuple[ProofNumbers, int]] = {}
        self._depths: dict[State, int] = {}  # of the positions of the current line
        self._line_keys: list[int] = []
        self._max_nodes = self._banned = self.nodes = 0

    def solve(self, start: State, max_nodes: int, banned: int) -> tuple[bool | None, int | None, State]:
        """Return whether the targets are captured, the best move, and the position after it.

        The first is None if `max_nodes` more do not settle it. The move is None if the result is plain.
        """
        position, self._max_nodes, self._banned = start, self.nodes + max_nodes, banned
        known, root = self._first_guess(position, may_be_alive=True), None
        if known.proof and known.disproof:
            known, root = self._search(position, INFINITE, INFINITE, known)
        if known.proof and known.disproof:
            return None, None, position
        if root is None or not root.moves:
            return known.proof == 0, None, position

        def merit(pair: tuple[Move, ProofNumbers]) -> tuple[int, int]:
            """Prefer the win that was quickest to prove, or else the stone that took longest to refute."""
            move, child = pair
            if child.cost_to_win(position.is_attackers_turn) == 0:
                return 2, -child.work
            return move.point != 0, child.work

        best, _ = max(zip(root.moves, root.children, strict=True), key=merit)
        return known.proof == 0, best.point.bit_length() - 1, best.after

    def _first_guess(self, position: State, may_be_alive: bool) -> ProofNumbers:
        problem = self._problem
        if not position.targets:
            return ProofNumbers(0, INFINITE, problem.key_stones)
        if problem.key_stones & ~position.attackers:
            return ProofNumbers(INFINITE, 0, position.targets | problem.key_stones)
        if may_be_alive and (zone := problem.living_group(position)):
            return ProofNumbers(INFINITE, 0, zone)
        stones = problem.flood(position.targets, position.defenders)
        space = problem.eye_space(position, stones)
        if problem.is_one_eye_at_most(position, space):
            zone = problem.key_stones | (space if space.bit_count() > 2 else 0)
            is_one_chain = problem.flood(lowest(stones), stones) == stones
            return ProofNumbers(0, INFINITE, zone if is_one_chain else zone | stones)
        odds = problem.odds_of_capture(position, stones, space)
        dear = 2 + (2 << (min(abs(odds), 20) // 2))
        return ProofNumbers(dear if odds < 0 else 2, dear if odds > 0 else 2)

    def _look_up(self, position: State) -> ProofNumbers:
        if position in self._depths:
            numbers, depth = (0, INFINITE) if self._needs_two_eyes else (INFINITE, 0), self._depths[position]
            return ProofNumbers(*numbers, self._problem.points, 0, depth, depth)
        if position in self._table:
            known, line_key = self._table[position]
            if known.last_repeated < 0 or self._line_keys[known.last_repeated :][:1] == [line_key]:
                return known
        return self._first_guess(position, may_be_alive=position.is_attackers_turn)

    def _list_moves(self, ply: Ply) -> None:
        """Bring the moves up to date with the zones of those that have failed."""
        problem, position, attacks = self._problem, ply.position, ply.position.is_attackers_turn
        if ply.awaits_pass and ply.children[0].cost_to_win(not attacks) == 0:
            ply.wanted = ply.zone = problem.with_liberties(position, ply.children[0].zone)
            ply.awaits_pass = False
        while True:
            for point in each_point(ply.wanted & problem.empty(position) & ~ply.listed):
                ply.listed |= point
                if move := problem.try_move(position, point, ply.in_atari):
                    ply.moves.append(move)
                    ply.children.append(self._look_up(move.after))
                else:
                    ply.illegal |= point
            if (
                not attacks
                or self._needs_two_eyes
                or any(ply.children[i].disproof for i in ply.among(ply.zone))
            ):
                return
            if (wider_zone := self._zone_of_loss(ply)) == ply.zone:
                ply.wanted = ply.zone
                return
            ply.wanted, ply.zone = ply.wanted | wider_zone, wider_zone

    def _zone_of_loss(self, ply: Ply) -> int:
        problem, zone = self._problem, ply.zone
        for index in ply.among(ply.zone):
            zone |= problem.zone_before(ply.position, ply.moves[index], ply.children[index].zone)
        zone = problem.with_suicides(ply.position, zone, ply.illegal & ply.zone)
        return problem.with_liberties(ply.position, zone)

    def _search(
        self, position: State, win_limit: int, loss_limit: int, known: ProofNumbers
    ) -> tuple[ProofNumbers, Ply | None]:
        """Search until the mover's cost to win, or the other's, reaches its limit."""
        depth, attacks, nodes_before = len(self._depths), position.is_attackers_turn, self.nodes
        if self.nodes >= self._max_nodes or depth == _MAX_DEPTH:
            self._max_nodes = self.nodes
            return known, None
        self.nodes += 1
        self._depths[position] = depth
        self._line_keys.append(hash(repr((position, self._line_keys[-1:]))))
        ply = Ply(self._problem, position, self._needs_two_eyes, 0 if depth else self._banned)
        children = ply.children = [self._look_up(move.after) for move in ply.moves]
        while True:
            self._list_moves(ply)
            wanted = ply.among(ply.wanted)
            costs = {index: child.cost_to_win(attacks) for index, child in enumerate(children)}
            costs = {index: cost for index, cost in costs.items() if cost == 0 or index in wanted}
            refutations = [cost for index in wanted if (cost := children[index].cost_to_win(not attacks))]
            win, runner_up, *_ = sorted([*costs.values(), INFINITE, INFINITE])
            loss = min(max(refutations, default=1) + len(refutations) - 1, INFINITE - 1) if win else INFINITE
            best = min(costs, key=costs.__getitem__, default=0)
            if win >= win_limit or loss >= loss_limit or self.nodes >= self._max_nodes:
                break
            child_win_limit = loss_limit - loss + children[best].cost_to_win(not attacks)
            child_loss_limit = min(win_limit, runner_up + (runner_up // 2) + 1)
            after = ply.moves[best].after
            children[best], _ = self._search(after, child_win_limit, child_loss_limit, children[best])
        proof, disproof = (win, loss) if attacks else (loss, win)
        known = ProofNumbers(proof, disproof, 0, min(known.work + self.nodes - nodes_before, INFINITE))
        if win == 0:
            zone = self._problem.zone_before(position, ply.moves[best], children[best].zone)
            known = known._replace(zone=self._problem.with_liberties(position, zone))
            known = _with_repetitions(known, [children[best]], depth)
        elif loss == 0:
            known = _with_repetitions(known._replace(zone=self._zone_of_loss(ply)), children, depth)
        if depth or not self._banned:
            self._store(position, known)
        self._depths.popitem()
        self._line_keys.pop()
        return known, ply

    def _store(self, position: State, known: ProofNumbers) -> None:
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
