# Reshapes the priors at the root: the allowed moves, the temperature, and Dirichlet noise.

from libc.math cimport pow
from libc.stdint cimport uint8_t
from libc.string cimport memchr

from ponnuki._core.search.nodes cimport NOT_SEARCHED_YET, Edge, Node, priors_of


cdef inline void normalize(float* priors, int actions) noexcept nogil:
    cdef double total = 0
    cdef int action
    for action in range(actions):
        total += priors[action]
    if total:
        for action in range(actions):
            priors[action] = priors[action] / total


cdef inline void keep_allowed(float* priors, const uint8_t* allowed, int actions) noexcept nogil:
    cdef int action
    if memchr(allowed, False, actions) != NULL:
        for action in range(actions):
            priors[action] *= allowed[action]
        normalize(priors, actions)


cdef inline void apply_temperature(float* priors, int actions, double temperature) noexcept nogil:
    """Raise the priors to the power of 1 / temperature. No possible move ends up with a prior of 0."""
    cdef double highest = 0
    cdef int action
    for action in range(actions):
        highest = max(highest, priors[action])
    for action in range(actions):
        if priors[action]:
            priors[action] = max(pow(priors[action] / highest, 1 / temperature), 1e-30)
    normalize(priors, actions)


cdef inline void add_noise(float* priors, const double* gammas, int actions, double weight) noexcept nogil:
    """Mix Dirichlet noise into the priors of the possible moves, given a gamma variate for each action."""
    cdef double total = 0
    cdef int action
    for action in range(actions):
        total += gammas[action] if priors[action] else 0
    for action in range(actions):
        if priors[action]:
            priors[action] = ((1 - weight) * priors[action]) + (weight * (gammas[action] / total))


cdef inline void move_priors_to_edges(Node* root) noexcept nogil:
    """Finish writing new priors, all positive, to a node that may have edges already."""
    cdef float* priors = priors_of(root)
    cdef Edge* edge
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        edge.prior, priors[edge.action] = priors[edge.action], -priors[edge.action]
    root.best_untried = NOT_SEARCHED_YET
