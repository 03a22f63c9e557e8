# Relevance zones (Shih, Wu, Wei and Wu, 2022), which spare the solver the moves that cannot matter.
#
# The *zone* of a result is a set of points such that the winner's proof can be replayed whatever the loser
# has done outside it. So a loser's move outside the zone needs no search. For that, a move outside must be
# unable to change anything inside: no chain there may be captured, and no suicide there may become legal.

from libc.stdint cimport uint64_t

from ponnuki._core.life.position cimport (
    NO_POINT, Move, Position, Problem, beside, empty_points, flood, lowest,
)


cdef inline uint64_t with_liberties(
    const Problem* problem, const Position* position, uint64_t zone, uint64_t filled
) noexcept nogil:
    """Return a zone with the whole of each chain in it, and for each a liberty other than `filled`."""
    cdef uint64_t empty = empty_points(problem, position) & ~filled
    cdef uint64_t stones, anchors, unseen, chain, liberties
    cdef int side
    for side in range(2):
        stones = position.attackers if side else position.defenders
        anchors = problem.attacker_anchors if side else problem.defender_anchors
        unseen = zone & stones
        while unseen:
            chain = flood(problem, lowest(unseen), stones)
            unseen, zone, liberties = unseen & ~chain, zone | chain, beside(problem, chain) & empty
            if not ((chain & anchors) or (liberties & zone)):
                zone |= lowest(liberties)
    return zone


cdef inline uint64_t zone_before(
    const Problem* problem, const Position* position, const Move* move, uint64_t zone
) noexcept nogil:
    """Add to the zone of the position after a move, so that the move stays legal and captures the same."""
    if move.point == NO_POINT:
        return zone
    cdef uint64_t point = <uint64_t>1 << move.point
    cdef uint64_t captured = empty_points(problem, &move.position) & ~empty_points(problem, position)
    cdef Position after = move.position
    after.attackers &= ~move.shut_out
    zone &= ~move.shut_out
    if captured:
        zone |= captured | beside(problem, captured | point)
    return with_liberties(problem, &after, zone | point, 0)


cdef inline uint64_t with_suicides(
    const Problem* problem, const Position* position, uint64_t zone, uint64_t illegal
) noexcept nogil:
    """Return a zone with the stones and the liberties that keep these moves of the mover's illegal."""
    cdef uint64_t point, own = position.attackers if position.is_attackers_turn else position.defenders
    while illegal:
        point = lowest(illegal)
        illegal &= ~point
        zone |= beside(problem, flood(problem, point, own | point))
        zone = with_liberties(problem, position, zone, point)
    return zone
