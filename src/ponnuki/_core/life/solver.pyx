"""Decides whether a chain can be captured, by depth-first proof-number search (Nagai, 2002).

It uses weak proof numbers (Ueda and others, 2008), since Go has so many transpositions. A repetition is a win
for the defender, or for the attacker if two eyes are needed. Such a result holds only below the positions
that were repeated, so the table notes them.

Each side starts with its likely moves. The zones of those that fail then show which others it must try.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from ponnuki._core.life.position cimport (
    MAX_POINTS, NO_POINT, Move, Position, Problem, after_pass, count_points, empty_points, enemies_in_atari,
    eye_space, flood, is_one_eye_at_most, is_same, likely_moves, living_group, lowest, odds_of_capture,
    tabulate_neighbors, try_move,
)
from ponnuki._core.life.table cimport ProofNumbers, Slot, Table, hash_of, make_room, slot_for
from ponnuki._core.life.zones cimport with_liberties, with_suicides, zone_before
from ponnuki._core.support.random cimport mix

cdef enum:
    INFINITE = 1 << 28
    MAX_DEPTH = 400
    NO_DEPTH = -1
    NODES_BETWEEN_SIGNALS = 4096

# A position of the current line, with the moves that have been listed and what is known of each. The pass, if
# there is one, comes first. The fields after `count` are sets of points.
cdef struct Ply:
    Position position
    uint64_t line_key
    bint awaits_pass  # the mover would win by default, and its pass has not been refuted yet
    int count
    uint64_t in_atari  # the opponent's stones
    uint64_t listed, illegal  # the points that have been looked at
    uint64_t wanted  # the moves to choose from
    uint64_t zone  # the moves that must all fail for the mover to lose
    Move moves[MAX_POINTS + 1]
    ProofNumbers children[MAX_POINTS + 1]


cdef inline ProofNumbers new_numbers(uint32_t proof, uint32_t disproof, uint64_t zone) noexcept nogil:
    return ProofNumbers(proof, disproof, 0, MAX_DEPTH, NO_DEPTH, zone)


cdef inline bint is_among(const Move* move, uint64_t points) noexcept nogil:
    """A pass is among any moves."""
    return move.point == NO_POINT or (points >> move.point) & 1


cdef inline uint32_t cost_to_win(const ProofNumbers* knowledge, bint attacks) noexcept nogil:
    return knowledge.proof if attacks else knowledge.disproof


cdef class Solver:
    """One problem, with a table that all its searches share. It is for one thread."""

    cdef Problem problem
    cdef Table table
    cdef Ply* line
    cdef int64_t max_nodes
    cdef uint64_t banned  # the first moves that the board's own rules forbid
    cdef readonly int64_t nodes

    def __cinit__(self, graph, bint needs_two_eyes):
        cdef uint64_t sets[MAX_POINTS]
        cdef list neighbors = graph.neighbors
        if not 0 < len(neighbors) <= MAX_POINTS:
            raise ValueError(f"a problem must have from 1 to {MAX_POINTS} points")
        for point, points in enumerate(neighbors):
            sets[point] = points
        tabulate_neighbors(&self.problem, sets, len(neighbors))
        self.problem.attacker_anchors, self.problem.defender_anchors = graph.anchors
        self.problem.inside, self.problem.key_stones = graph.inside, graph.key_stones
        self.problem.needs_two_eyes = needs_two_eyes
        self.line = <Ply*>malloc(MAX_DEPTH * sizeof(Ply))
        if self.line == NULL or not make_room(&self.table):
            raise MemoryError

    def __dealloc__(self):
        free(self.line)
        free(self.table.slots)

    def solve(self, start, int64_t max_nodes, uint64_t banned):
        """Return whether the targets are captured, the best move, and the position after it.

        The first is None if `max_nodes` more do not settle it. The move is None if the result is plain.
        """
        cdef Position position = Position(start[0], start[1], start[2], start[3], start[4], start[5])
        cdef ProofNumbers known = first_guess(&self.problem, &position, True)
        cdef Ply* root = self.line
        if known.proof == 0 or known.disproof == 0:
            return known.proof == 0, None, start
        self.max_nodes, self.banned = self.nodes + min(max_nodes, <int64_t>1 << 62), banned
        with nogil:
            self.search(&position, 0, INFINITE, INFINITE, &known)
        if known.proof and known.disproof:
            return None, None, start
        if root.count == 0:
            return known.proof == 0, None, start
        cdef Move best = root.moves[best_move(root)]
        position = best.position
        turn = position.ko, bool(position.is_attackers_turn), position.threats
        return known.proof == 0, best.point, (position.attackers, position.defenders, position.targets, *turn)

    cdef ProofNumbers look_up(self, const Position* position, int depth) noexcept nogil:
        """Return what is known of a position that is one move below this depth of the line."""
        cdef int earlier
        for earlier in range(depth - 1, -1, -2):
            if is_same(&self.line[earlier].position, position):
                if self.problem.needs_two_eyes:
                    return ProofNumbers(0, INFINITE, 0, earlier, earlier, self.problem.points)
                return ProofNumbers(INFINITE, 0, 0, earlier, earlier, self.problem.points)
        cdef const Slot* slot = slot_for(&self.table, position)
        cdef int last = slot.knowledge.last_repeated
        if slot.knowledge.work:
            if last == NO_DEPTH or (last <= depth and self.line[last].line_key == slot.line_key):
                return slot.knowledge
        return first_guess(&self.problem, position, position.is_attackers_turn)

    cdef void start_ply(self, Ply* ply, const Position* position, int depth) noexcept nogil:
        """List the pass, and choose the moves to start with."""
        cdef const Problem* problem = &self.problem
        ply.position, ply.in_atari = position[0], enemies_in_atari(problem, position)
        ply.line_key = mix(hash_of(position) + (self.line[depth - 1].line_key if depth else 0))
        ply.listed = ply.illegal = 0 if depth else self.banned
        ply.awaits_pass = position.is_attackers_turn == problem.needs_two_eyes
        ply.count = ply.awaits_pass or position.ko != NO_POINT  # the other side passes only to wait out a ko
        if ply.count:
            ply.moves[0] = after_pass(position)
            ply.children[0] = self.look_up(&ply.moves[0].position, depth)
        if ply.awaits_pass:
            ply.wanted, ply.zone = likely_moves(problem, position, ply.in_atari), 0
        elif position.is_attackers_turn:
            # If the attacker plays outside this zone, the defender passes, and nothing in it has changed.
            ply.zone = with_liberties(problem, position, position.targets, 0)
            ply.wanted = ply.zone | likely_moves(problem, position, ply.in_atari)
        else:
            ply.wanted = ply.zone = problem.points

    cdef void list_moves(self, Ply* ply, int depth) noexcept nogil:
        """Bring the moves up to date with the zones of those that have failed."""
        cdef const Problem* problem = &self.problem
        cdef bint attacks = ply.position.is_attackers_turn
        cdef uint64_t point, unlisted, wider_zone
        if ply.awaits_pass and cost_to_win(ply.children, not attacks) == 0:
            # The pass fails, and so does every move outside its zone.
            ply.wanted = ply.zone = with_liberties(problem, &ply.position, ply.children[0].zone, 0)
            ply.awaits_pass = False
        while True:
            unlisted = ply.wanted & empty_points(problem, &ply.position) & ~ply.listed
            ply.listed |= unlisted
            while unlisted:
                point = lowest(unlisted)
                unlisted &= ~point
                if try_move(problem, &ply.position, point, ply.in_atari, ply.moves + ply.count):
                    ply.children[ply.count] = self.look_up(&ply.moves[ply.count].position, depth)
                    ply.count += 1
                else:
                    ply.illegal |= point
            if not attacks or problem.needs_two_eyes or not all_fail_in_zone(ply):
                return
            wider_zone = zone_of_loss(problem, ply)
            if wider_zone == ply.zone:
                ply.wanted = ply.zone
                return
            ply.wanted, ply.zone = ply.wanted | wider_zone, wider_zone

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
        cdef int best
        if self.nodes >= self.max_nodes or depth == MAX_DEPTH:
            self.max_nodes = self.nodes
            return 0
        self.nodes += 1
        if self.nodes % NODES_BETWEEN_SIGNALS == 0:
            with gil:
                PyErr_CheckSignals()
        self.start_ply(ply, position, depth)
        while True:
            self.list_moves(ply, depth)
            best = select_child(ply, &win, &loss, &runner_up)
            if win >= win_limit or loss >= loss_limit or self.nodes >= self.max_nodes:
                break
            # This is the 1 + epsilon trick (Pawlewicz and Lew, 2006), with an epsilon of a half.
            self.search(
                &ply.moves[best].position,
                depth + 1,
                loss_limit - loss + cost_to_win(ply.children + best, not attacks),
                min(win_limit, runner_up + (runner_up // 2) + 1) if runner_up < INFINITE else win_limit,
                ply.children + best,
            )
        known[0] = new_numbers(win, loss, 0) if attacks else new_numbers(loss, win, 0)
        known.work = min(work + self.nodes - nodes_before, <int64_t>INFINITE)
        if win == 0:
            known.zone = zone_before(&self.problem, position, ply.moves + best, ply.children[best].zone)
            known.zone = with_liberties(&self.problem, position, known.zone, 0)
            note_repetitions(ply.children + best, 1, depth, known)
        elif loss == 0:
            known.zone = zone_of_loss(&self.problem, ply)
            note_repetitions(ply.children, ply.count, depth, known)
        return 0 if depth == 0 and self.banned else self.store(position, known)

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


cdef inline ProofNumbers first_guess(
    const Problem* problem, const Position* position, bint may_be_alive
) noexcept nogil:
    """Decide a position at sight, or else guess how hard it is to win for each side."""
    cdef uint64_t zone
    if not position.targets:
        return new_numbers(0, INFINITE, problem.key_stones)
    if problem.key_stones & ~position.attackers:
        return new_numbers(INFINITE, 0, position.targets | problem.key_stones)
    if may_be_alive and (zone := living_group(problem, position)):
        return new_numbers(INFINITE, 0, zone)
    cdef uint64_t stones = flood(problem, position.targets, position.defenders)
    cdef uint64_t space = eye_space(problem, position, stones)
    if is_one_eye_at_most(problem, position, space):
        # More stones cannot help the defender, unless they capture the nakade or set up a sacrifice.
        zone = problem.key_stones | (space if count_points(space) > 2 else 0)
        if flood(problem, lowest(stones), stones) != stones:
            zone |= stones
        return new_numbers(0, INFINITE, zone)
    cdef int odds = odds_of_capture(problem, position, stones, space)
    cdef uint32_t dear = 2 + (2 << (min(odds if odds > 0 else -odds, 20) // 2))
    return new_numbers(dear if odds < 0 else 2, dear if odds > 0 else 2, 0)


cdef inline bint all_fail_in_zone(const Ply* ply) noexcept nogil:
    """Tell whether each of the attacker's moves in the zone has been refuted."""
    cdef int index
    for index in range(ply.count):
        if ply.children[index].disproof and is_among(ply.moves + index, ply.zone):
            return False
    return True


cdef inline uint64_t zone_of_loss(const Problem* problem, const Ply* ply) noexcept nogil:
    """Return the zone of a position in which all the moves in `ply.zone` fail."""
    cdef uint64_t zone = ply.zone
    cdef int index
    if zone == problem.points:
        return zone
    for index in range(ply.count):
        if is_among(ply.moves + index, ply.zone):
            zone |= zone_before(problem, &ply.position, ply.moves + index, ply.children[index].zone)
    zone = with_suicides(problem, &ply.position, zone, ply.illegal & ply.zone)
    return with_liberties(problem, &ply.position, zone, 0)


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
        if cost and not is_among(ply.moves + index, ply.wanted):
            continue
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
