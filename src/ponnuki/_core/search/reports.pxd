# Reads a search tree for Python: the statistics at its root, and its principal variations.

from libc.math cimport fabs
from libc.stdint cimport int64_t

from ponnuki._core.rules.game cimport game_is_over
from ponnuki._core.search.nodes cimport NONE, Edge, Node, find_edge, most_visited, priors_of
from ponnuki._core.search.puct cimport mean_lead_of
from ponnuki._core.search.tree cimport Leaf, SearchTree


cdef inline void write_root(
    const SearchTree* tree,
    Py_ssize_t index,
    int64_t[:, ::1] visits,
    double[:, :, ::1] by_move,
    float[:, :, ::1] priors,
    double[:, ::1] by_root,
    double[:, ::1] ownership,
) noexcept:
    """Write an evaluated root to one row of the zeroed arrays of a `RootStatistics`."""
    cdef const Node* root = tree.root
    cdef const Edge* edge
    cdef Py_ssize_t at
    by_root[0, index], by_root[1, index] = root.own.value, root.value_sum / (1 + root.visits)
    by_root[2, index], by_root[3, index] = root.own.lead, mean_lead_of(root)
    for at in range(visits.shape[1]):
        priors[0, index, at], priors[1, index, at] = fabs(priors_of(root)[at]), tree.network_priors[at]
    for at in range(root.edge_count):
        edge = root.edges + at
        if edge.visits:
            visits[index, edge.action] = edge.visits
            by_move[0, index, edge.action] = edge.value_sum / edge.visits
            by_move[1, index, edge.action] = edge.mean_lead
            by_move[2, index, edge.action] = edge.child.square_sum / (1 + edge.child.visits)
    if tree.ownership_count:
        for at in range(ownership.shape[1]):
            ownership[index, at] = tree.ownership_sums[at] / tree.ownership_count


cdef inline list line_after(const Node* root, int action):
    """Return the most visited moves that follow one from the root, which may be NULL."""
    cdef int index = NONE if root == NULL else find_edge(root, action)
    cdef const Edge* edge = NULL
    cdef list moves = []
    if index != NONE:
        edge = root.edges + index
    while edge != NULL and edge.child != NULL:
        edge = most_visited(edge.child)
        if edge != NULL:
            moves.append(edge.action)
    return moves


cdef inline list path_to(const Leaf* leaf):
    """Return the moves that lead from the root to a leaf."""
    cdef const Node* node = leaf.parent
    cdef int index = leaf.index
    cdef list moves = []
    while node != NULL:
        moves.append(node.edges[index].action)
        node, index = node.parent, node.index
    moves.reverse()
    return moves


cdef inline void write_counts(const SearchTree* tree, int64_t* out, size_t stride) noexcept nogil:
    """Write a tree's size, its virtual losses, and its simulations that are still to finish."""
    cdef int64_t under_way = 0 if tree.root == NULL else tree.root.virtual_losses
    out[0] = 0 if tree.root == NULL else tree.edge_count + 1
    out[stride] = under_way + tree.root_requests
    out[2 * stride] = 0 if game_is_over(tree.game) else max(tree.simulations_left[0] + under_way, 0)
