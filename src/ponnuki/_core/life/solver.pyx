"""Decides whether a chain can be captured, by depth-first proof-number search (Nagai, 2002).

It uses weak proof numbers (Ueda and others, 2008), since Go has so many transpositions. A repetition is a win
for the defender, or for the attacker if two eyes are needed. Such a result holds only below the positions
that were repeated, so the table notes them.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from ponnuki._core.life.position cimport (
    MAX_POINTS,
    NO_POINT,
    TARGET,
    Move,
    Position,
    Problem,
    count_points,
    eye_space,
    is_one_eye_at_most,
    is_same,
    is_target_safe,
    list_moves,
    tabulate_neighbors,
)
from ponnuki._core.life.table cimport ProofNumbers, Slot, Table, hash_of, make_room, slot_for
from ponnuki._core.support.random cimport mix

cdef enum:
    INFINITE = 1 << 28
    MAX_DEPTH = 400
    NO_DEPTH = -1
    NODES_BETWEEN_SIGNALS = 4096

# A position of the current line, with its moves and what is known of each.
cdef struct Ply:
    Position position
    uint64_t line_key
    int count
    Move moves[MAX_POINTS + 1]
    ProofNumbers children[MAX_POINTS + 1]


cdef inline ProofNumbers new_numbers(uint32_t proof, uint32_t disproof) noexcept nogil:
    return ProofNumbers(proof, disproof, 0, MAX_DEPTH, NO_DEPTH)


cdef inline uint32_t cost_to_win(const ProofNumbers* knowledge, bint attacks) noexcept nogil:
    return knowledge.proof if attacks else knowledge.disproof


cdef class Solver:
    """One problem, with a table and a budget of nodes that all its searches share. It is for one thread."""

    cdef Problem problem
    cdef Table table
    cdef Ply* line
    cdef int64_t max_nodes
    cdef readonly int64_t nodes

    def __cinit__(
        self, list neighbors, tuple anchors, uint64_t key_stones, bint needs_two_eyes, int64_t max_nodes
    ):
        cdef uint64_t sets[MAX_POINTS]
        if not 0 < len(neighbors) <= MAX_POINTS:
            raise ValueError(f"a problem must have from 1 to {MAX_POINTS} points")
        for point, points in enumerate(neighbors):
            sets[point] = points
        tabulate_neighbors(&self.problem, sets, len(neighbors))
        self.problem.attacker_anchors, self.problem.defender_anchors = anchors
        self.problem.key_stones, self.problem.needs_two_eyes = key_stones, needs_two_eyes
        self.line, self.max_nodes = <Ply*>malloc(MAX_DEPTH * sizeof(Ply)), max_nodes
        if self.line == NULL or not make_room(&self.table):
            raise MemoryError

    def __dealloc__(self):
        free(self.line)
        free(self.table.slots)

    def solve(self, tuple start):
        """Return whether the target is captured, the best move, and the position after it.

        The first is None if the budget ran out. The move is None if nothing is left to play for.
        """
        cdef Position position = Position(start[0], start[1], start[2], start[3], start[4])
        cdef ProofNumbers known = self.first_guess(&position, True)
        cdef Ply* root = self.line
        if known.proof == 0 or known.disproof == 0:
            return known.proof == 0, None, start
        with nogil:
            self.search(&position, 0, INFINITE, INFINITE, &known)
        if known.proof and known.disproof:
            return None, None, start
        if root.count == 0:
            return known.proof == 0, None, start
        cdef Move best = root.moves[best_move(root)]
        position = best.position
        turn = position.ko, bool(position.is_attackers_turn), position.threats
        return known.proof == 0, best.point, (position.attackers, position.defenders, *turn)

    cdef ProofNumbers first_guess(self, const Position* position, bint may_be_safe) noexcept nogil:
        """Decide a position at sight, or else guess that a larger eye space is harder to kill."""
        if not (position.defenders & TARGET):
            return new_numbers(0, INFINITE)
        if self.problem.key_stones & ~position.attackers:
            return new_numbers(INFINITE, 0)
        if may_be_safe and is_target_safe(&self.problem, position):
            return new_numbers(INFINITE, 0)
        cdef uint64_t space = eye_space(&self.problem, position)
        if is_one_eye_at_most(&self.problem, space):
            return new_numbers(0, INFINITE)
        cdef int size = count_points(space), empty = count_points(space & ~position.defenders)
        return new_numbers(1 + size, max(1, 12 - empty))

    cdef ProofNumbers look_up(self, const Position* position, int depth) noexcept nogil:
        """Return what is known of a position that is one move below this depth of the line."""
        cdef int earlier
        for earlier in range(depth - 1, -1, -2):
            if is_same(&self.line[earlier].position, position):
                if self.problem.needs_two_eyes:
                    return ProofNumbers(0, INFINITE, 0, earlier, earlier)
                return ProofNumbers(INFINITE, 0, 0, earlier, earlier)
        cdef const Slot* slot = slot_for(&self.table, position)
        cdef int last = slot.knowledge.last_repeated
        if slot.knowledge.work:
            if last == NO_DEPTH or (last <= depth and self.line[last].line_key == slot.line_key):
                return slot.knowledge
        return self.first_guess(position, position.is_attackers_turn)

    cdef int search(
        self,
        const Position* position,
        int depth,
        uint32_t win_limit,
        uint32_t loss_limit,
        ProofNumbers* known,
    ) except -1 nogil:
        """Search until the mover's cost to win, or the other's, reaches its limit. Update `known`."""
        cdef Ply* ply = self.line + depth
        cdef bint attacks = position.is_attackers_turn
        cdef int64_t nodes_before = self.nodes
        cdef uint32_t win, loss, runner_up, work = known.work
        cdef int index, best
        if self.nodes >= self.max_nodes or depth == MAX_DEPTH:
            self.max_nodes = self.nodes
            return 0
        self.nodes += 1
        if self.nodes % NODES_BETWEEN_SIGNALS == 0:
            with gil:
                PyErr_CheckSignals()
        ply.position = position[0]
        ply.line_key = mix(hash_of(position) + (self.line[depth - 1].line_key if depth else 0))
        ply.count = list_moves(&self.problem, position, ply.moves)
        for index in range(ply.count):
            ply.children[index] = self.look_up(&ply.moves[index].position, depth)
        while True:
            best = select_child(ply, &win, &loss, &runner_up)
            if win >= win_limit or loss >= loss_limit or self.nodes >= self.max_nodes:
                break
            # This is the 1 + epsilon trick (Pawlewicz and Lew, 2006), with an epsilon of a quarter.
            self.search(
                &ply.moves[best].position,
                depth + 1,
                loss_limit - loss + cost_to_win(ply.children + best, not attacks),
                min(win_limit, runner_up + (runner_up // 4) + 1),
                ply.children + best,
            )
        known[0] = new_numbers(win, loss) if attacks else new_numbers(loss, win)
        known.work = min(work + self.nodes - nodes_before, <int64_t>INFINITE)
        if win == 0:
            note_repetitions(ply.children + best, 1, depth, known)
        elif loss == 0:
            note_repetitions(ply.children, ply.count, depth, known)
        return self.store(position, known)

    cdef int store(self, const Position* position, const ProofNumbers* known) except -1 nogil:
        if not make_room(&self.table):
            with gil:
                raise MemoryError
        cdef Slot* slot = slot_for(&self.table, position)
        self.table.used += slot.knowledge.work == 0
        slot.position, slot.knowledge = position[0], known[0]
        if known.last_repeated != NO_DEPTH:
            slot.line_key = self.line[known.last_repeated].line_key
        return 0


cdef inline int select_child(
    const Ply* ply, uint32_t* win, uint32_t* loss, uint32_t* runner_up
) noexcept nogil:
    """Return the move that is cheapest to win with. Set its cost, the next, and the cost to refute all."""
    cdef bint attacks = ply.position.is_attackers_turn
    cdef uint32_t cost, dearest = 0, unrefuted = 0
    cdef int index, best = 0
    win[0] = runner_up[0] = INFINITE
    for index in range(ply.count):
        cost = cost_to_win(ply.children + index, attacks)
        if cost < win[0]:
            best, runner_up[0], win[0] = index, win[0], cost
        elif cost < runner_up[0]:
            runner_up[0] = cost
        cost = cost_to_win(ply.children + index, not attacks)
        dearest, unrefuted = max(dearest, cost), unrefuted + (cost != 0)
    if win[0] == 0:
        loss[0] = INFINITE
    else:
        loss[0] = min(dearest + unrefuted - 1, <uint32_t>INFINITE - 1) if unrefuted else 0
    return best


cdef inline void note_repetitions(
    const ProofNumbers* reasons, int count, int depth, ProofNumbers* known
) noexcept nogil:
    """Note which earlier positions a result rests on. A cycle that starts here or below holds in any line."""
    cdef int index, first = MAX_DEPTH, last = NO_DEPTH
    for index in range(count):
        first, last = min(first, reasons[index].first_repeated), max(last, reasons[index].last_repeated)
    if first < depth:
        known.first_repeated, known.last_repeated = first, min(last, depth - 1)


cdef int best_move(const Ply* ply) noexcept nogil:
    """Return the winning move that was quickest to prove, or else the stone that took longest to refute."""
    cdef int64_t merit, best_merit = -1
    cdef int index, best = 0
    for index in range(ply.count):
        if cost_to_win(ply.children + index, ply.position.is_attackers_turn) == 0:
            merit = (3 * <int64_t>INFINITE) - ply.children[index].work
        else:
            merit = 0 if ply.moves[index].point == NO_POINT else 1 + ply.children[index].work
        if merit > best_merit:
            best, best_merit = index, merit
    return best
