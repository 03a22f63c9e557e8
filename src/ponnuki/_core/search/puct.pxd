# Which move a simulation takes from a node, by PUCT, as docs/search.md defines it.
#
# The fallback's tree.py has the same formula, so a change here needs its twin there.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t

from ponnuki._core.search.nodes cimport (
    NOT_LOOKED_FOR,
    NOWHERE,
    Edge,
    Node,
    is_awaited,
    likeliest_untried,
    priors_of,
)

cdef struct Puct:
    double exploration, reduction  # `c_puct` and `fpu`
    int padded  # the length of a node's priors

# A move, and its edge if it has one. The action is NOWHERE if there is no move to take.
cdef struct Choice:
    int action, place
    double score


cdef inline void consider(Choice* best, int action, int place, double score) noexcept nogil:
    if score > best.score or (score == best.score and action < best.action):
        best.action, best.place, best.score = action, place, score


cdef inline Choice choose_by_puct(const Puct* puct, Node* node, bint may_grow) noexcept nogil:
    """A move that `is_awaited` is passed over, and so is one with no edge unless the tree `may_grow`."""
    cdef Choice best = Choice(NOWHERE, NOWHERE, -INFINITY), likeliest = best
    cdef double curiosity = puct.exploration * sqrt(1 + node.visits + node.pending), explored = 0, mean
    cdef const Edge* edge
    cdef int64_t tries
    cdef int place, action
    for place in range(node.edge_count):
        edge = node.edges + place
        tries = edge.visits + edge.pending
        if tries == 0:  # its simulation was withdrawn
            consider(&likeliest, edge.action, place, edge.prior)
            continue
        explored += edge.prior
        if not is_awaited(edge):
            mean = (edge.total - edge.pending) / tries
            consider(&best, edge.action, place, mean + ((curiosity * edge.prior) / (1 + tries)))

    action = likeliest_untried(node, puct.padded) if may_grow else NOWHERE
    if action != NOWHERE:
        consider(&likeliest, action, NOWHERE, priors_of(node)[action])
    if likeliest.action != NOWHERE:
        mean = (node.total / (1 + node.visits)) - (puct.reduction * sqrt(explored))
        consider(&best, likeliest.action, likeliest.place, mean + (curiosity * likeliest.score))
    return best


cdef inline void add_noise(Node* root, const double* gammas, int actions, double weight) noexcept nogil:
    """Mix Dirichlet noise into the priors of the possible moves, given a gamma variate for each action."""
    cdef float* priors = priors_of(root)
    cdef double total = 0
    cdef int action, place
    for action in range(actions):
        total += gammas[action] if priors[action] else 0
    for action in range(actions):
        if priors[action]:
            priors[action] = ((1 - weight) * fabs(priors[action])) + (weight * (gammas[action] / total))
    for place in range(root.edge_count):
        action = root.edges[place].action
        root.edges[place].prior = priors[action]
        priors[action] = -priors[action]
    root.untried = NOT_LOOKED_FOR
