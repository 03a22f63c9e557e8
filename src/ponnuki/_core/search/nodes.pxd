# The nodes and edges of a search tree, and their statistics. All it knows of Go is that players alternate.
#
# A node is an evaluated position: this header, and then a prior for each action. Only the moves that have
# been tried have an `Edge`, because the others differ only in their priors. A prior is negated once its move
# has an edge, and is 0 for a move that must never be tried. A terminal node has no priors, and keeps the
# final ownership in their place.
#
# A simulation that awaits its evaluation is a *virtual loss* on every edge above its leaf. It counts as a
# lost visit there, so that the next simulations take other paths.

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free, malloc, realloc

from ponnuki._core.kernels.dispatch cimport kernels

cdef enum:
    NONE = -1  # as an action, or as the index of an edge
    NOT_SEARCHED_YET = -2

# What is known of a position, for the player to move. `lead` is in points.
cdef struct Evaluation:
    float value, lead

cdef struct Edge:
    Node* child  # NULL until the position after the move has been evaluated
    double value_sum  # for the player who makes the move, as is `mean_lead`
    int64_t visits
    float prior, mean_lead
    int virtual_losses
    int action

cdef struct Node:
    Node* parent  # NULL at the root
    Edge* edges  # with room up to the next power of two
    double value_sum, square_sum, lead_sum  # for the player to move, over its own evaluation and its visits
    int64_t visits  # of its edges
    Evaluation own
    int virtual_losses
    int index  # of its edge in the parent
    int edge_count
    int best_untried  # the action with the highest prior and no edge; or NONE, or NOT_SEARCHED_YET
    uint8_t is_uncounted  # a terminal node that was not counted, and has its parent's evaluation
    uint8_t is_terminal, pass_ends_game, stone_ends_game


cdef inline float* priors_of(const Node* node) noexcept nogil:
    return <float*>(node + 1)


cdef inline Node* node_new(size_t size, Node* parent, int index, Evaluation own) noexcept nogil:
    """Return a node whose priors and flags are still to be written, or NULL if there is no memory."""
    cdef Node* node = <Node*>malloc(size)
    if node != NULL:
        node.parent, node.index, node.own = parent, index, own
        node.value_sum, node.square_sum, node.lead_sum = own.value, <double>own.value * own.value, own.lead
        node.edges, node.edge_count, node.best_untried = NULL, 0, NOT_SEARCHED_YET
        node.visits = node.virtual_losses = 0
    return node


cdef inline int64_t free_subtree(Node* top) noexcept nogil:
    """Free a node, if it is not NULL, and everything below it. Return how many edges they had."""
    cdef Node* node = top
    cdef Node* done
    cdef int64_t edges = 0
    while node != NULL:
        if node.edge_count:
            node.edge_count -= 1
            edges += 1
            if node.edges[node.edge_count].child != NULL:
                node = node.edges[node.edge_count].child
        else:
            done, node = node, <Node*>NULL if node == top else node.parent
            free(done.edges)
            free(done)
    return edges


cdef inline int find_edge(const Node* node, int action) noexcept nogil:
    """Return the index of an action's edge, or NONE."""
    cdef int index
    for index in range(node.edge_count):
        if node.edges[index].action == action:
            return index
    return NONE


cdef inline int best_untried(Node* node, int padded_actions) noexcept nogil:
    if node.best_untried == NOT_SEARCHED_YET:
        node.best_untried = kernels.highest_prior(priors_of(node), padded_actions)
    return node.best_untried


cdef inline int add_edge(Node* node, int action) noexcept nogil:
    """Give an untried action an edge. Return its index, or NONE if there is no memory."""
    cdef int index = node.edge_count
    cdef Edge* edges
    cdef bint is_full = (index & (index - 1)) == 0
    if is_full:
        edges = <Edge*>realloc(node.edges, max(2 * index, 1) * sizeof(Edge))
        if edges == NULL:
            return NONE
        node.edges = edges
    node.edges[index] = Edge(NULL, 0, 0, priors_of(node)[action], 0, 0, action)
    priors_of(node)[action] = -priors_of(node)[action]
    node.edge_count, node.best_untried = index + 1, NOT_SEARCHED_YET
    return index


cdef inline bint awaits_evaluation(const Edge* edge) noexcept nogil:
    return (edge.child == NULL) & (edge.virtual_losses != 0)


cdef inline void add_virtual_loss(Node* node, int index, int amount) noexcept nogil:
    """Add a virtual loss (1) to an edge and to every edge above it, or take one away (-1)."""
    while node != NULL:
        node.virtual_losses += amount
        node.edges[index].virtual_losses += amount
        node, index = node.parent, node.index


cdef inline void back_up(Node* node, int index, Evaluation below, bint has_leads) noexcept nogil:
    """Add a visit to an edge and to every edge above it. `below` is for the position after its move."""
    cdef double value = -below.value, lead = -below.lead
    cdef Edge* edge
    while node != NULL:
        edge = node.edges + index
        node.visits += 1
        node.value_sum += value
        node.square_sum += value * value
        edge.visits += 1
        edge.value_sum += value
        if has_leads:
            node.lead_sum += lead
            edge.mean_lead += (lead - edge.mean_lead) / edge.visits
        node, index, value, lead = node.parent, node.index, -value, -lead


cdef inline void forget_uncounted_endings(Node* root) noexcept nogil:
    """Take back the visits to a new root's uncounted children, so that the next visit counts them."""
    cdef Edge* edge
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if edge.child != NULL and edge.child.is_uncounted:
            root.visits -= edge.visits
            root.value_sum -= edge.value_sum
            root.square_sum -= edge.visits * edge.child.square_sum
            root.lead_sum -= edge.visits * <double>edge.mean_lead
            free_subtree(edge.child)
            edge[0] = Edge(NULL, 0, 0, edge.prior, 0, 0, edge.action)


cdef inline int depth_below(const Node* node) noexcept nogil:
    """Return how many moves lead from the root to a child of this node. For NULL it is 0."""
    cdef int depth = 0
    while node != NULL:
        node, depth = node.parent, depth + 1
    return depth


cdef inline void write_path(const Node* node, int index, int* actions, int depth) noexcept nogil:
    """Write the `depth_below(node)` actions that lead from the root through an edge."""
    while depth:
        depth -= 1
        actions[depth] = node.edges[index].action
        node, index = node.parent, node.index


cdef inline bint outranks(const Edge* edge, const Edge* other) noexcept nogil:
    if edge.visits != other.visits:
        return edge.visits > other.visits
    if edge.value_sum != other.value_sum:
        return edge.value_sum > other.value_sum
    return edge.action < other.action


cdef inline const Edge* most_visited(const Node* node) noexcept nogil:
    """Return the most visited edge, or NULL. Ties go to the better value, and then to the lower action."""
    cdef const Edge* best = NULL
    cdef const Edge* edge
    cdef int index
    for index in range(node.edge_count):
        edge = node.edges + index
        if edge.visits and (best == NULL or outranks(edge, best)):
            best = edge
    return best
