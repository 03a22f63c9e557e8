# A life-and-death problem on a graph of at most 64 points, so that a set of points is one word.
#
# The *targets* are the stones whose fate is asked, and the attacker wins by capturing them all. A
# lone target chain is a single point. A stone on one of its side's *anchors* cannot be captured, because it
# touches a safe chain or the open board. _analysis/problem.py builds the graph.
#
# The solver does not use a `Game`, because it needs Benson's algorithm after every move of the defender's,
# and that alone takes longer on the whole board than a dozen moves do here.

from libc.stdint cimport int8_t, uint8_t, uint64_t

cdef extern from "support/compiler.h" nogil:
    int count_points "pn_count_bits"(uint64_t points)

cdef enum:
    MAX_POINTS = 64
    NO_POINT = -1  # a pass, or no ko
    MAX_SPACE_FOR_FALSE_EYES = 7  # a larger one is seldom dead at sight, so they are not looked for

cdef struct Problem:
    uint64_t points, attacker_anchors, defender_anchors
    uint64_t inside  # where the eyes would be, and so where moves are tried first
    uint64_t key_stones  # the attacker loses if any of these is captured
    bint needs_two_eyes  # if so, a seki or an endless cycle counts as a capture
    int bytes_used
    uint64_t neighbors[8][256]  # for each byte of a set, the points beside those in it

cdef struct Position:
    uint64_t attackers, defenders, targets
    int8_t ko  # the point where the player to move may not take back without a threat
    uint8_t is_attackers_turn
    int8_t threats  # the ko threats left: the attacker's if positive, and the defender's if negative

cdef struct Move:
    int point
    Position position  # after it
    uint64_t shut_out  # the points that `shut_out` then changed


cdef inline uint64_t lowest(uint64_t points) noexcept nogil:
    return points & (~points + 1)


cdef inline bint is_single(uint64_t points) noexcept nogil:
    return points != 0 and (points & (points - 1)) == 0


cdef inline int index_of(uint64_t point) noexcept nogil:
    return count_points(point - 1)


cdef inline bint is_same(const Position* one, const Position* other) noexcept nogil:
    if one.attackers != other.attackers or one.defenders != other.defenders or one.ko != other.ko:
        return False
    if one.targets != other.targets:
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


cdef inline uint64_t empty_points(const Problem* problem, const Position* position) noexcept nogil:
    return problem.points & ~(position.attackers | position.defenders)


cdef inline uint64_t enemies_in_atari(const Problem* problem, const Position* position) noexcept nogil:
    """Return the stones that the player to move could capture."""
    cdef bint attacks = position.is_attackers_turn
    cdef uint64_t enemies = position.defenders if attacks else position.attackers
    cdef uint64_t anchors = problem.defender_anchors if attacks else problem.attacker_anchors
    cdef uint64_t chain, in_atari = 0, unseen = enemies & ~flood(problem, anchors, enemies)
    while unseen:
        chain = flood(problem, lowest(unseen), enemies)
        unseen &= ~chain
        if is_single(beside(problem, chain) & empty_points(problem, position)):
            in_atari |= chain
    return in_atari


cdef inline bint try_move(
    const Problem* problem, const Position* position, uint64_t point, uint64_t in_atari, Move* move
) noexcept nogil:
    """Write the move on an empty point, and tell whether it is legal. `in_atari` is `enemies_in_atari`."""
    cdef bint attacks = position.is_attackers_turn
    cdef uint64_t own = position.attackers if attacks else position.defenders
    cdef uint64_t enemies = position.defenders if attacks else position.attackers
    cdef uint64_t anchors = problem.attacker_anchors if attacks else problem.defender_anchors
    cdef uint64_t chain, empty = empty_points(problem, position), around = beside(problem, point)
    cdef uint64_t captured = flood(problem, around, in_atari)
    cdef int spent = 1 if attacks else -1
    if not (captured or (around & empty) or (point & anchors)):
        chain = flood(problem, point, own | point)
        if not ((chain & anchors) or (beside(problem, chain) & empty & ~point)):
            return False
    move[0] = after_pass(position)
    move.point = index_of(point)
    if move.point == position.ko:
        if position.threats * spent <= 0:
            return False
        move.position.threats -= spent
    move.position.attackers = (own | point) if attacks else (enemies & ~captured)
    move.position.defenders = (enemies & ~captured) if attacks else (own | point)
    move.position.targets &= ~captured
    if is_single(captured) and not ((around & ~enemies) or (point & anchors)):
        move.position.ko = index_of(captured)
    if attacks:
        move.shut_out = shut_out(problem, &move.position)
    return True


cdef inline uint64_t shut_out(const Problem* problem, Position* position) noexcept nogil:
    """Give the attacker all that its safe stones cut off from the fight, and return the points that change.

    Positions that differ only there are then read once.
    """
    cdef uint64_t safe = flood(problem, problem.attacker_anchors, position.attackers)
    cdef uint64_t at_stake = position.targets | problem.key_stones
    cdef uint64_t reach = flood(problem, at_stake, problem.points & ~safe)
    cdef uint64_t changed = problem.points & ~reach & ~position.attackers
    if not position.targets:
        return 0
    position.attackers |= changed
    position.defenders &= ~changed
    return changed


cdef inline uint64_t likely_moves(
    const Problem* problem, const Position* position, uint64_t in_atari
) noexcept nogil:
    """Return the inside, the targets' liberties and the points beside those, and the captures."""
    cdef uint64_t stones = flood(problem, position.targets, position.defenders)
    cdef uint64_t liberties = beside(problem, stones) & empty_points(problem, position)
    return problem.inside | liberties | beside(problem, liberties | in_atari)


cdef inline Move after_pass(const Position* position) noexcept nogil:
    cdef Move move
    move.point, move.position, move.shut_out = NO_POINT, position[0], 0
    move.position.ko, move.position.is_attackers_turn = NO_POINT, not position.is_attackers_turn
    return move


cdef inline uint64_t living_group(const Problem* problem, const Position* position) noexcept nogil:
    """Return a target that is joined to an anchor, or one that is pass-alive together with its eyes; or 0."""
    cdef uint64_t defenders = position.defenders, others = problem.points & ~defenders
    cdef uint64_t empty = others & ~position.attackers
    cdef uint64_t anchored = flood(problem, problem.defender_anchors, defenders)
    if anchored & position.targets:
        return flood(problem, position.targets, anchored)
    cdef uint64_t outside = problem.attacker_anchors | (empty & ~beside(problem, defenders))
    cdef uint64_t eyes = others & ~flood(problem, outside, others)
    cdef uint64_t chain, unseen, alive = defenders, fallen = ~anchored
    if eyes == 0 or is_single(eyes):
        return 0
    while fallen and (alive & position.targets):
        fallen, unseen = 0, alive & ~anchored
        while unseen and (alive & ~fallen & position.targets):
            chain = flood(problem, lowest(unseen), defenders)
            unseen &= ~chain
            if not has_two_eyes(problem, chain, eyes, empty):
                fallen |= chain
        alive &= ~fallen
        eyes &= ~flood(problem, beside(problem, fallen), eyes)
    return flood(problem, alive & position.targets, alive | eyes)


cdef inline bint has_two_eyes(
    const Problem* problem, uint64_t chain, uint64_t eyes, uint64_t empty
) noexcept nogil:
    """Tell whether two of the regions in `eyes` have only liberties of this chain as empty points."""
    cdef uint64_t around = beside(problem, chain)
    cdef uint64_t vital = around & eyes & ~flood(problem, empty & ~around, eyes)
    return (vital & ~flood(problem, lowest(vital), eyes)) != 0


cdef inline uint64_t eye_space(
    const Problem* problem, const Position* position, uint64_t stones
) noexcept nogil:
    """Return the points that might become an eye of these stones', a liberty in a seki, or a way out.

    The attacker can fill any other point with a safe stone, sooner or later.
    """
    cdef uint64_t safe = flood(problem, problem.attacker_anchors, position.attackers)
    cdef uint64_t fillable = (problem.attacker_anchors | beside(problem, safe)) & ~problem.defender_anchors
    cdef uint64_t point, rest, reach = flood(problem, stones, problem.points & ~safe)
    cdef uint64_t space = reach & ~stones & ~fillable
    if space & problem.defender_anchors or count_points(space) > MAX_SPACE_FOR_FALSE_EYES:
        return space
    # An eye is false if it is all that joins some fillable points to the rest.
    cdef uint64_t unseen = space & beside(problem, fillable & reach)
    while unseen:
        point = lowest(unseen)
        unseen, rest = unseen & ~point, reach & ~point
        if beside(problem, point) & rest & ~flood(problem, ~fillable, rest):
            space, fillable = space & ~point, fillable | point
            unseen |= space & beside(problem, point)
    return space


cdef inline bint is_one_eye_at_most(
    const Problem* problem, const Position* position, uint64_t space
) noexcept nogil:
    """Tell whether an `eye_space` is one point, two side by side, or a nakade with its middle taken.

    More than one point must be walled by a single chain, or there might be a play under the stones.
    """
    if space & problem.defender_anchors or count_points(space) > 5:
        return False
    if space == lowest(space):
        return True
    cdef uint64_t middle = lowest(space), around = beside(problem, space) & ~space & position.defenders
    if count_points(space) > 2:
        middle = space & position.attackers
        while middle and space & ~lowest(middle) & ~beside(problem, lowest(middle)):
            middle &= middle - 1
        middle = 0 if space & position.defenders else lowest(middle)
    if space & ~middle & ~beside(problem, middle):
        return False
    return (around & ~flood(problem, lowest(around), position.defenders)) == 0


cdef inline int odds_of_capture(
    const Problem* problem, const Position* position, uint64_t stones, uint64_t space
) noexcept nogil:
    """Guess the attacker's chances from the targets' `stones` and `eye_space`. Two more doubles the odds."""
    cdef uint64_t liberties = beside(problem, stones) & empty_points(problem, position)
    cdef uint64_t others = problem.points & ~position.defenders
    cdef int odds = 10 if position.is_attackers_turn else 4
    odds -= 2 * min(6, count_points(liberties & space))
    odds -= min(8, count_points(space & beside(problem, liberties) & ~position.attackers))
    odds -= count_points(space & others & ~beside(problem, others))  # finished eyes
    odds -= 2 if space & problem.defender_anchors else 0
    return odds - (4 if liberties & problem.defender_anchors else 0)
