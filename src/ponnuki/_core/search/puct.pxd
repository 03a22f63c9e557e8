# Chooses a simulation's move by PUCT, as docs/search.md defines it. The fallback has the same formulas.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t

from ponnuki._core.search.nodes cimport NONE, Edge, Node, awaits_evaluation, best_untried, priors_of

cdef struct Puct:
    double c_puct, fpu
    double score_weight, score_scale
    int padded_actions  # the length of a node's priors

# A move, and the index of its edge or NONE. The action is NONE if there is no move to take.
cdef struct Choice:
    int action, index
    double score


cdef inline void consider(Choice* best, int action, int index, double score) noexcept nogil:
    if score > best.score or (score == best.score and action < best.action):
        best.action, best.index, best.score = action, index, score


cdef inline double score_utility(const Puct* puct, double lead, double expected_lead) noexcept nogil:
    """Return what a lead adds to a value. It lies between `-score_weight` and `score_weight`."""
    cdef double gain = lead - expected_lead
    return (puct.score_weight * gain) / (fabs(gain) + puct.score_scale)


cdef inline double mean_lead_of(const Node* node) noexcept nogil:
    return node.lead_sum / (1 + node.visits)


cdef inline Choice choose_by_puct(
    const Puct* puct, Node* node, bint may_add_edge, double expected_lead
) noexcept nogil:
    """Return the move with the highest score, but none that `awaits_evaluation`.

    `expected_lead` is the root's mean lead, as the player to move at this node sees it.
    """
    cdef Choice best = Choice(NONE, NONE, -INFINITY), best_unvisited = best
    cdef int64_t visits, node_visits = node.visits + node.virtual_losses
    cdef double mean, visited_priors = 0, exploration = puct.c_puct * sqrt(1 + node_visits)
    cdef const Edge* edge
    cdef int index, action
    for index in range(node.edge_count):
        edge = node.edges + index
        visits = edge.visits + edge.virtual_losses
        if edge.prior == 0:  # the caller has ruled it out at the root
            continue
        if visits == 0:  # its simulation was cancelled
            consider(&best_unvisited, edge.action, index, edge.prior)
            continue
        visited_priors += edge.prior
        if not awaits_evaluation(edge):
            mean = (edge.value_sum - edge.virtual_losses) / visits
            if puct.score_weight:
                mean += score_utility(puct, edge.mean_lead, expected_lead)
            consider(&best, edge.action, index, mean + ((exploration * edge.prior) / (1 + visits)))

    action = best_untried(node, puct.padded_actions) if may_add_edge else NONE
    if action != NONE:
        consider(&best_unvisited, action, NONE, priors_of(node)[action])
    if best_unvisited.action != NONE:
        mean = node.value_sum / (1 + node.visits)
        if puct.score_weight:
            mean += score_utility(puct, mean_lead_of(node), expected_lead)
        mean -= puct.fpu * sqrt(visited_priors)
        consider(
            &best, best_unvisited.action, best_unvisited.index, mean + (exploration * best_unvisited.score)
        )
    return best


cdef inline Choice choose_forced_playout(const Node* root, double k) noexcept nogil:
    """Return the first action that has some visits, but fewer than `sqrt(k * prior * all visits)`."""
    cdef Choice best = Choice(NONE, NONE, -INFINITY)
    cdef double visits, root_visits = root.visits + root.virtual_losses
    cdef const Edge* edge
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        visits = edge.visits + edge.virtual_losses
        if edge.visits and visits * visits < k * edge.prior * root_visits:
            consider(&best, edge.action, index, 0)
    return best
