# The nodes of a search tree, and their statistics. It knows nothing of Go but that players alternate.
#
# A node is an evaluated position: a header and then a prior for each action. Only the moves that have been
# tried from it have an `Edge`, since all the others look alike but for their priors. A prior is negated once
# its move has an edge, and is 0 for a move that is never to be tried. Edges keep their places for as long
# as their node lives. A simulation that awaits its evaluation is `pending` on every edge and node above it.

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free, malloc, realloc

cdef extern from "kernels/priors.h" nogil:
    enum: PN_FLOATS
    void pn_check_logits(const float* logits, const uint8_t* legal, int count, int* are_sound)
    void pn_softmax(const float* logits, const uint8_t* legal, int count, int padded, float* out)
    void pn_likeliest(const float* priors, int padded, int* action)

cdef enum:
    NOWHERE = -1  # as an action, or as the place of an edge
    NOT_LOOKED_FOR = -2

cdef struct Edge:
    Node* child  # NULL until it is evaluated, and for good if the move ends the game
    double total  # of the values, for the player who makes the move
    int64_t visits
    float prior
    int pending
    int action

# Which moves from a position would end the game.
cdef struct Endings:
    uint8_t by_pass, by_stone

cdef struct Node:
    Node* parent  # NULL at the root
    Edge* edges  # with room up to the next power of two
    double total  # of the values, its own included, for the player to move
    int64_t visits  # of its edges
    float value  # its own
    int pending
    int place  # of its edge in the parent
    int edge_count
    int untried  # the likeliest action with no edge, NOWHERE or NOT_LOOKED_FOR
    Endings endings


cdef inline float* priors_of(const Node* node) noexcept nogil:
    return <float*>(node + 1)


cdef inline Node* node_new(size_t size, Node* parent, int place, float value) noexcept nogil:
    """Return a node whose priors and endings are still to be written, or NULL if there is no memory."""
    cdef Node* node = <Node*>malloc(size)
    if node != NULL:
        node.parent, node.place, node.value, node.total = parent, place, value, value
        node.edges, node.edge_count, node.untried = NULL, 0, NOT_LOOKED_FOR
        node.visits = node.pending = 0
    return node


cdef inline int64_t discard(Node* top) noexcept nogil:
    """Free a node, if it is not NULL, and all below it. Return how many edges they had."""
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


cdef inline int place_of(const Node* node, int action) noexcept nogil:
    """Return the place of an action's edge, or NOWHERE."""
    cdef int place
    for place in range(node.edge_count):
        if node.edges[place].action == action:
            return place
    return NOWHERE


cdef inline int likeliest_untried(Node* node, int padded) noexcept nogil:
    if node.untried == NOT_LOOKED_FOR:
        pn_likeliest(priors_of(node), padded, &node.untried)
    return node.untried


cdef inline int add_edge(Node* node, int action) noexcept nogil:
    """Give an untried action an edge. Return its place, or NOWHERE if there is no memory."""
    cdef int place = node.edge_count
    cdef Edge* edges
    cdef bint is_full = (place & (place - 1)) == 0
    if is_full:
        edges = <Edge*>realloc(node.edges, max(2 * place, 1) * sizeof(Edge))
        if edges == NULL:
            return NOWHERE
        node.edges = edges
    cdef Edge* edge = node.edges + place
    edge.child, edge.action, edge.prior = NULL, action, priors_of(node)[action]
    edge.total = edge.visits = edge.pending = 0
    priors_of(node)[action] = -edge.prior
    node.edge_count, node.untried = place + 1, NOT_LOOKED_FOR
    return place


cdef inline bint is_awaited(const Edge* edge) noexcept nogil:
    """Tell whether the position after a move is out for its first evaluation."""
    return (edge.child == NULL) & (edge.pending != 0)


cdef inline void add_pending(Node* node, int place, int amount) noexcept nogil:
    """Add virtual losses to an edge, and to all above it."""
    while node != NULL:
        node.pending += amount
        node.edges[place].pending += amount
        node, place = node.parent, node.place


cdef inline void back_up(Node* node, int place, double value) noexcept nogil:
    """Count a visit to an edge, and to all above it. The value is for the player who makes its move."""
    while node != NULL:
        node.visits += 1
        node.total += value
        node.edges[place].visits += 1
        node.edges[place].total += value
        node, place, value = node.parent, node.place, -value


cdef inline int depth_of(const Node* node) noexcept nogil:
    """Return how many moves lead from the root to a child of this node; for NULL, 0."""
    cdef int depth = 0
    while node != NULL:
        node, depth = node.parent, depth + 1
    return depth


cdef inline void write_path(const Node* node, int place, int* actions, int depth) noexcept nogil:
    """Write the `depth_of(node)` actions from the root that end with an edge."""
    while depth:
        depth -= 1
        actions[depth] = node.edges[place].action
        node, place = node.parent, node.place


cdef inline const Edge* most_visited(const Node* node) noexcept nogil:
    """Return NULL if no move has been visited. Ties go to the better value, and then to the lower action."""
    cdef const Edge* best = NULL
    cdef const Edge* edge
    cdef int place
    for place in range(node.edge_count):
        edge = node.edges + place
        if edge.visits and (best == NULL or outranks(edge, best)):
            best = edge
    return best


cdef inline bint outranks(const Edge* edge, const Edge* other) noexcept nogil:
    if edge.visits != other.visits:
        return edge.visits > other.visits
    return edge.total > other.total if edge.total != other.total else edge.action < other.action
