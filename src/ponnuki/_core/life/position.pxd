# A life-and-death problem on a graph of at most 64 points, so that a set of points is one word.
#
# Point 0 stands for the whole *target*, the chain whose fate is asked. A stone on one of its side's *anchors*
# cannot be captured, because it touches a safe chain or the open board. _analysis/problem.py builds the graph.
#
# The solver does not use a `Game`, because it needs Benson's algorithm after every move of the defender's,
# and that alone takes longer on the whole board than a dozen moves do here.

from libc.stdint cimport int8_t, uint8_t, uint64_t

cdef extern from "support/compiler.h" nogil:
    int count_points "pn_count_bits"(uint64_t points)

cdef enum:
    MAX_POINTS = 64
    NO_POINT = -1  # a pass, or no ko
    TARGET = 1  # as a set

cdef struct Problem:
    uint64_t points, attacker_anchors, defender_anchors
    uint64_t key_stones  # the attacker loses if any of these is captured
    bint needs_two_eyes  # if so, a seki or an endless cycle counts as a capture
    int bytes_used
    uint64_t neighbors[8][256]  # for each byte of a set, the points beside those in it

cdef struct Position:
    uint64_t attackers, defenders
    int8_t ko  # the point where the player to move may not take back without a threat
    uint8_t is_attackers_turn
    int8_t threats  # the ko threats left: the attacker's if positive, and the defender's if negative

cdef struct Move:
    int point
    Position position  # after it


cdef inline uint64_t lowest(uint64_t points) noexcept nogil:
    return points & (~points + 1)


cdef inline bint is_single(uint64_t points) noexcept nogil:
    return points != 0 and (points & (points - 1)) == 0


cdef inline int index_of(uint64_t point) noexcept nogil:
    return count_points(point - 1)


cdef inline bint is_same(const Position* one, const Position* other) noexcept nogil:
    if one.attackers != other.attackers or one.defenders != other.defenders or one.ko != other.ko:
        return False
    return one.is_attackers_turn == other.is_attackers_turn and one.threats == other.threats


cdef inline void tabulate_neighbors(Problem* problem, const uint64_t* neighbors, int count) noexcept nogil:
    cdef uint64_t* row
    cdef uint64_t added
    cdef int point, bit, subset
    problem.bytes_used, problem.points = (count + 7) // 8, ~<uint64_t>0 >> (MAX_POINTS - count)
    for point in range(8 * problem.bytes_used):
        row, bit = &problem.neighbors[point // 8][0], 1 << (point % 8)
        row[0], added = 0, neighbors[point] if point < count else 0
        for subset in range(bit):
            row[bit + subset] = row[subset] | added


cdef inline uint64_t beside(const Problem* problem, uint64_t points) noexcept nogil:
    cdef uint64_t found = 0
    cdef int byte
    for byte in range(problem.bytes_used):
        found |= problem.neighbors[byte][(points >> (8 * byte)) & 255]
    return found


cdef inline uint64_t flood(const Problem* problem, uint64_t start, uint64_t within) noexcept nogil:
    """Return the points of `within` that are connected to any of `start` in it."""
    cdef uint64_t reached = 0, added = start & within
    while added:
        reached |= added
        added = beside(problem, added) & within & ~reached
    return reached


cdef inline int list_moves(const Problem* problem, const Position* position, Move* moves) noexcept nogil:
    """List the legal moves, and return how many there are.

    The side that wins if nothing happens may always pass. The other passes only to wait out a ko.
    """
    cdef bint attacks = position.is_attackers_turn
    cdef uint64_t own = position.attackers if attacks else position.defenders
    cdef uint64_t enemies = position.defenders if attacks else position.attackers
    cdef uint64_t own_anchors = problem.attacker_anchors if attacks else problem.defender_anchors
    cdef uint64_t enemy_anchors = problem.defender_anchors if attacks else problem.attacker_anchors
    cdef uint64_t empty = problem.points & ~(own | enemies), unseen = enemies, in_atari = 0
    cdef uint64_t chain, point, around, captured
    cdef int count = 0, spent = 1 if attacks else -1
    while unseen:
        chain = flood(problem, lowest(unseen), enemies)
        unseen &= ~chain
        if not (chain & enemy_anchors) and is_single(beside(problem, chain) & empty):
            in_atari |= chain
    unseen = empty
    while unseen:
        point = lowest(unseen)
        unseen &= ~point
        around = beside(problem, point)
        captured = flood(problem, around, in_atari)
        if not (captured or (around & empty) or (point & own_anchors)):
            chain = flood(problem, point, own | point)
            if not ((chain & own_anchors) or (beside(problem, chain) & empty & ~point)):
                continue
        moves[count] = after_pass(position)
        moves[count].point = index_of(point)
        if moves[count].point == position.ko:
            if position.threats * spent <= 0:
                continue
            moves[count].position.threats -= spent
        moves[count].position.attackers = (own | point) if attacks else (enemies & ~captured)
        moves[count].position.defenders = (enemies & ~captured) if attacks else (own | point)
        if is_single(captured) and not ((around & ~enemies) or (point & own_anchors)):
            moves[count].position.ko = index_of(captured)
        count += 1
    if attacks == problem.needs_two_eyes or position.ko != NO_POINT:
        moves[count] = after_pass(position)
        count += 1
    return count


cdef inline Move after_pass(const Position* position) noexcept nogil:
    cdef Move move
    move.point, move.position = NO_POINT, position[0]
    move.position.ko, move.position.is_attackers_turn = NO_POINT, not position.is_attackers_turn
    return move


cdef inline bint is_target_safe(const Problem* problem, const Position* position) noexcept nogil:
    """Tell whether the target is joined to an anchor, or is pass-alive by Benson's algorithm."""
    cdef uint64_t defenders = position.defenders, others = problem.points & ~defenders
    cdef uint64_t empty = others & ~position.attackers
    cdef uint64_t anchored = flood(problem, problem.defender_anchors, defenders)
    if anchored & TARGET:
        return True
    cdef uint64_t outside = problem.attacker_anchors | (empty & ~beside(problem, defenders))
    cdef uint64_t eyes = others & ~flood(problem, outside, others)
    cdef uint64_t chain, unseen, alive = defenders, fallen = ~anchored
    while fallen and (alive & TARGET):
        fallen, unseen = 0, alive & ~anchored
        while unseen and not (fallen & TARGET):
            chain = flood(problem, lowest(unseen), defenders)
            unseen &= ~chain
            if not has_two_eyes(problem, chain, eyes, empty):
                fallen |= chain
        alive &= ~fallen
        eyes &= ~flood(problem, beside(problem, fallen), eyes)
    return (alive & TARGET) != 0


cdef inline bint has_two_eyes(
    const Problem* problem, uint64_t chain, uint64_t eyes, uint64_t empty
) noexcept nogil:
    """Tell whether two of the regions in `eyes` have only liberties of this chain as empty points."""
    cdef uint64_t around = beside(problem, chain)
    cdef uint64_t vital = around & eyes & ~flood(problem, empty & ~around, eyes)
    return (vital & ~flood(problem, lowest(vital), eyes)) != 0


cdef inline uint64_t eye_space(const Problem* problem, const Position* position) noexcept nogil:
    """Return the points that might become an eye of the target's, a liberty in a seki, or a way out.

    The attacker can fill any other point with a safe stone, sooner or later.
    """
    cdef uint64_t safe = flood(problem, problem.attacker_anchors, position.attackers)
    cdef uint64_t reach = flood(problem, TARGET, problem.points & ~safe)
    cdef uint64_t fillable = problem.attacker_anchors | beside(problem, safe)
    return reach & ~flood(problem, TARGET, position.defenders) & (~fillable | problem.defender_anchors)


cdef inline bint is_one_eye_at_most(const Problem* problem, uint64_t space) noexcept nogil:
    """Tell whether an `eye_space` has no way out, and is at most two points side by side."""
    cdef uint64_t first = lowest(space), rest = space & ~first
    if space & problem.defender_anchors:
        return False
    return rest == 0 or (is_single(rest) and (beside(problem, first) & rest) != 0)
