# Which move a simulation takes from the root, by sequential halving with Gumbel noise.
#
# _game/halving.py has the same schedule and formula, and explains them. A `Halving` holds no counts of its
# own: it reads them from the root's edges, so a simulation that is withdrawn leaves no trace.

from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int64_t

from ponnuki._core.search.puct cimport Choice, consider
from ponnuki._core.search.nodes cimport NOWHERE, Edge, Node, add_edge, is_awaited, place_of, priors_of

# As in _game/halving.py.
cdef enum:
    MAX_CANDIDATES = 16
    VISITS_OFFSET = 50

cdef extern from *:
    const double VALUE_SCALE "0.1"
    const double LEAST_SPREAD "1e-8"

cdef struct Candidate:
    int action, place
    double appeal  # its noise plus its log prior
    int64_t earlier  # its visits from before this halving

cdef struct Halving:
    int64_t simulations
    int count  # 0 until the candidates are drawn
    Candidate candidates[MAX_CANDIDATES]

# A step of the schedule.
cdef struct Stage:
    int64_t tries  # a candidate that has had this many is due for another
    bint halves  # it is the first step among fewer candidates


cdef inline void offer_candidate(Halving* halving, int action, double appeal) noexcept nogil:
    """Keep the most appealing, in order."""
    cdef int index = halving.count
    halving.count = min(halving.count + 1, MAX_CANDIDATES)
    while index and halving.candidates[index - 1].appeal < appeal:
        if index < MAX_CANDIDATES:
            halving.candidates[index] = halving.candidates[index - 1]
        index -= 1
    if index < MAX_CANDIDATES:
        halving.candidates[index].action, halving.candidates[index].appeal = action, appeal


cdef inline bint draw_candidates(
    Halving* halving, Node* root, const double* gumbels, int actions
) noexcept nogil:
    """Choose the candidates, and give each an edge. Return False if there is no memory."""
    cdef Candidate* candidate
    cdef int action, index
    for action in range(actions):
        if priors_of(root)[action]:
            offer_candidate(halving, action, gumbels[action] + log(fabs(priors_of(root)[action])))
    for index in range(halving.count):
        candidate = &halving.candidates[index]
        candidate.place = place_of(root, candidate.action)
        if candidate.place == NOWHERE:
            candidate.place = add_edge(root, candidate.action)
        if candidate.place == NOWHERE:
            halving.count = 0
            return False
        candidate.earlier = root.edges[candidate.place].visits
    return True


cdef inline Stage stage_at(const Halving* halving, int64_t step) noexcept nogil:
    cdef int phases = 1, width = halving.count
    cdef int64_t rounds, tries = 0
    while (1 << phases) < width:
        phases += 1
    while width > 2:
        rounds = max(1, halving.simulations // (phases * width))
        if step < rounds * width:
            break
        step, tries, width = step - (rounds * width), tries + rounds, max(2, width // 2)
    return Stage(tries + (step // width), step == 0)


cdef inline double mixed_value(const Node* root) noexcept nogil:
    """Return the value that stands in for a move with no visits."""
    cdef double weights = 0, weighted = 0
    cdef const Edge* edge
    cdef int place
    for place in range(root.edge_count):
        edge = root.edges + place
        if edge.visits:
            weights += edge.prior
            weighted += edge.prior * (edge.total / edge.visits)
    return (root.value + (root.visits * (weighted / weights))) / (1 + root.visits) if weights else root.value


cdef inline double value_scale(const Node* root, double mixed, int actions) noexcept nogil:
    """Return what a difference of 1 in value is worth, in logits."""
    cdef double lowest = INFINITY, highest = -INFINITY
    cdef int64_t most_visits = 0
    cdef const Edge* edge
    cdef int place, visited = 0
    for place in range(root.edge_count):
        edge = root.edges + place
        if edge.visits:
            lowest, highest = min(lowest, edge.total / edge.visits), max(highest, edge.total / edge.visits)
            most_visits, visited = max(most_visits, edge.visits), visited + 1
    if visited < actions:
        lowest, highest = min(lowest, mixed), max(highest, mixed)
    return ((VISITS_OFFSET + most_visits) * VALUE_SCALE) / max(highest - lowest, LEAST_SPREAD)


cdef inline int64_t tries_of(const Candidate* candidate, const Node* root) noexcept nogil:
    return (root.edges[candidate.place].visits + root.edges[candidate.place].pending) - candidate.earlier


cdef inline Choice choose_by_halving(const Halving* halving, const Node* root, int actions) noexcept nogil:
    """There is no choice while the candidates can only be told apart by evaluations that are still out."""
    cdef Choice none = Choice(NOWHERE, NOWHERE, -INFINITY), best = none
    cdef const Candidate* candidate
    cdef const Edge* edge
    cdef int64_t step = 0, due = 0
    cdef int index
    for index in range(halving.count):
        step += tries_of(&halving.candidates[index], root)
    cdef Stage stage = stage_at(halving, step)
    if stage.halves and root.pending:
        return none
    # It is `stage.tries`, unless withdrawals have left no candidate at just that.
    for index in range(halving.count):
        if tries_of(&halving.candidates[index], root) <= stage.tries:
            due = max(due, tries_of(&halving.candidates[index], root))

    cdef double mean, mixed = mixed_value(root), scale = value_scale(root, mixed, actions)
    for index in range(halving.count):
        candidate = &halving.candidates[index]
        edge = root.edges + candidate.place
        if tries_of(candidate, root) == due and not is_awaited(edge):
            mean = edge.total / edge.visits if edge.visits else mixed
            consider(&best, edge.action, candidate.place, candidate.appeal + (scale * (mean - mixed)))
    return best
