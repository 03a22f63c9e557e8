# Chooses a simulation's move at the root by sequential halving with Gumbel noise.
#
# _common/gumbel.py has the same schedule and formulas, and explains them. A `Halving` reads the visits from
# the root's edges and keeps no counts of its own, so a cancelled simulation leaves no trace in it.

from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int64_t

from ponnuki._core.search.nodes cimport NONE, Edge, Node, add_edge, awaits_evaluation, find_edge, priors_of
from ponnuki._core.search.puct cimport Choice, Puct, consider, mean_lead_of, score_utility

# As in _common/gumbel.py.
cdef enum:
    MAX_CONSIDERED = 16
    VISITS_OFFSET = 50

cdef extern from *:
    const double VALUE_SCALE "0.1"
    const double MIN_VALUE_RANGE "1e-8"

cdef struct ConsideredMove:
    int action, index  # the index of its edge
    double noisy_logit  # its Gumbel noise plus the logarithm of its prior
    int64_t earlier_visits  # from before this halving started

cdef struct Halving:
    int64_t simulations
    int count  # 0 until the moves have been drawn
    ConsideredMove moves[MAX_CONSIDERED]

# One simulation's place in the schedule.
cdef struct ScheduleStep:
    int64_t visits  # it goes to a move that has had this many
    bint starts_phase


cdef inline void insert_move(Halving* halving, int action, double noisy_logit) noexcept nogil:
    """Insert a move into the list, which keeps those with the highest noisy logits, in order."""
    cdef int rank = halving.count
    halving.count = min(halving.count + 1, MAX_CONSIDERED)
    while rank and halving.moves[rank - 1].noisy_logit < noisy_logit:
        if rank < MAX_CONSIDERED:
            halving.moves[rank] = halving.moves[rank - 1]
        rank -= 1
    if rank < MAX_CONSIDERED:
        halving.moves[rank].action, halving.moves[rank].noisy_logit = action, noisy_logit


cdef inline bint draw_moves(Halving* halving, Node* root, const double* gumbels, int actions) noexcept nogil:
    """Draw the moves to consider, and give each an edge. Return False if there is no memory."""
    cdef ConsideredMove* move
    cdef int action, rank
    for action in range(actions):
        if priors_of(root)[action]:
            insert_move(halving, action, gumbels[action] + log(fabs(priors_of(root)[action])))
    for rank in range(halving.count):
        move = &halving.moves[rank]
        move.index = find_edge(root, move.action)
        if move.index == NONE:
            move.index = add_edge(root, move.action)
        if move.index == NONE:
            halving.count = 0
            return False
        move.earlier_visits = root.edges[move.index].visits
    return True


cdef inline ScheduleStep schedule_at(const Halving* halving, int64_t step) noexcept nogil:
    cdef int phases = 1, width = halving.count
    cdef int64_t rounds, visits = 0
    while (1 << phases) < width:
        phases += 1
    while width > 2:
        rounds = max(1, halving.simulations // (phases * width))
        if step < rounds * width:
            break
        step, visits, width = step - (rounds * width), visits + rounds, max(2, width // 2)
    return ScheduleStep(visits + (step // width), step == 0)


cdef inline double q_value(const Puct* puct, const Node* root, const Edge* edge) noexcept nogil:
    """Return a visited move's mean value, with any score utility."""
    cdef double mean = edge.value_sum / edge.visits
    return mean + score_utility(puct, edge.mean_lead, mean_lead_of(root)) if puct.score_weight else mean


cdef inline bint has_q_value(const Edge* edge) noexcept nogil:
    return edge.visits != 0 and edge.prior != 0


cdef inline double mixed_value(const Puct* puct, const Node* root) noexcept nogil:
    """Return the Q-value that stands in for a move with no visits."""
    cdef double weights = 0, weighted = 0, visits = 0
    cdef const Edge* edge
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if has_q_value(edge):
            weights += edge.prior
            weighted += edge.prior * q_value(puct, root, edge)
            visits += edge.visits
    return (root.own.value + (visits * (weighted / weights))) / (1 + visits) if weights else root.own.value


cdef inline double value_scale(const Puct* puct, const Node* root, double mixed, int actions) noexcept nogil:
    """Return what a difference of 1 between Q-values is worth, in logits."""
    cdef double q, lowest = INFINITY, highest = -INFINITY
    cdef int64_t max_visits = 0
    cdef const Edge* edge
    cdef int index, visited = 0
    for index in range(root.edge_count):
        edge = root.edges + index
        if has_q_value(edge):
            q = q_value(puct, root, edge)
            lowest, highest = min(lowest, q), max(highest, q)
            max_visits, visited = max(max_visits, edge.visits), visited + 1
    if visited < actions:
        lowest, highest = min(lowest, mixed), max(highest, mixed)
    return ((VISITS_OFFSET + max_visits) * VALUE_SCALE) / max(highest - lowest, MIN_VALUE_RANGE)


cdef inline int64_t visits_in_halving(const ConsideredMove* move, const Node* root) noexcept nogil:
    cdef const Edge* edge = root.edges + move.index
    return (edge.visits + edge.virtual_losses) - move.earlier_visits


cdef inline Choice choose_by_halving(
    const Halving* halving, const Puct* puct, const Node* root, int actions
) noexcept nogil:
    """Return the move whose turn it is.

    A new phase waits for all evaluations, and until then there is none.
    """
    cdef Choice none = Choice(NONE, NONE, -INFINITY), best = none
    cdef const ConsideredMove* move
    cdef const Edge* edge
    cdef int64_t step = 0, wanted_visits = 0
    cdef int rank
    if halving.count == 0:
        return none
    for rank in range(halving.count):
        step += visits_in_halving(&halving.moves[rank], root)
    cdef ScheduleStep scheduled = schedule_at(halving, step)
    if scheduled.starts_phase and root.virtual_losses:
        return none
    # This finds `scheduled.visits`, unless cancellations have left no move with exactly that many.
    for rank in range(halving.count):
        if visits_in_halving(&halving.moves[rank], root) <= scheduled.visits:
            wanted_visits = max(wanted_visits, visits_in_halving(&halving.moves[rank], root))

    cdef double q, mixed = mixed_value(puct, root), scale = value_scale(puct, root, mixed, actions)
    for rank in range(halving.count):
        move = &halving.moves[rank]
        edge = root.edges + move.index
        if visits_in_halving(move, root) == wanted_visits and not awaits_evaluation(edge):
            q = q_value(puct, root, edge) if edge.visits else mixed
            consider(&best, edge.action, move.index, move.noisy_logit + (scale * (q - mixed)))
    return best
