# One game's search: its root position, its tree, and the way of a simulation down to a leaf and back.
#
# A simulation walks the tree without a board, since each node knows which moves end the game. Only a leaf's
# position is built, by replaying its moves on a `Bench`. One thread at a time may use a grove, but any
# number may `replay` from it while none changes it.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy

from ponnuki._core.scoring.area cimport area_alone
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.union_find cimport Chains, Change, round_up
from ponnuki._core.rules.game cimport (
    Game,
    compensation,
    game_bytes,
    game_free,
    game_is_over,
    game_replace,
    make_move,
    needs_judge,
    point_or_pass,
    would_end,
)
from ponnuki._core.search.gumbel cimport Halving, choose_by_halving, draw_candidates
from ponnuki._core.rules.history cimport reserve
from ponnuki._core.features.observer cimport Observer, View, observer_close, observer_open, show
from ponnuki._core.features.stone_history cimport PN_BLOCK, Format, extend_trail, rebuild_trail
from ponnuki._core.search.puct cimport Choice, Puct, add_noise, choose_by_puct
from ponnuki._core.support.random cimport mix
from ponnuki._core.search.nodes cimport (
    NOWHERE,
    Edge,
    Endings,
    Node,
    add_edge,
    add_pending,
    back_up,
    depth_of,
    discard,
    node_new,
    place_of,
    pn_softmax,
    priors_of,
    write_path,
)

cdef enum:
    MEMO_BYTES = 1 << 24  # for each thread: the ladders of 13,000 positions on 19x19

# What all the groves of a search share.
cdef struct Settings:
    Format form
    Puct puct
    int actions
    size_t node_bytes
    int64_t max_nodes
    double noise_weight
    bint halves  # at the root
    int symmetries  # how many to draw from
    const int32_t* sources  # `symmetry.sources_for` the shape

cdef struct Grove:
    Game* game
    uint8_t* trail  # the game's
    double komi
    Node* root  # NULL until it is evaluated
    int root_pending  # the batches that are out with it
    int64_t edges
    uint64_t stream  # for symmetries
    bint has_noise
    Halving halving
    # These point into the caller's arrays.
    int64_t* remaining  # the simulations that may still be started
    const double* gammas
    const double* gumbels

# A position that is out for evaluation: the one after an edge, or the root if `parent` is NULL.
cdef struct Leaf:
    Node* parent
    int place, row
    uint8_t symmetry
    uint8_t is_over  # and so is for the judge, not the network
    Endings endings

# A thread's room to build a position in.
cdef struct Bench:
    Observer observer
    Game* game
    uint8_t* trail
    float* priors
    uint16_t* emptied
    uint8_t* bytes  # one for each point of the walled board
    int* path
    int path_room

cdef enum Descent:
    FOUND_LEAF
    WAS_SETTLED  # its value was known, and has been backed up
    WAS_BLOCKED  # by evaluations that are still out
    RAN_OUT_OF_MEMORY


cdef inline bint bench_open(Bench* bench, const Settings* settings, const Chains* chains) noexcept nogil:
    """Set up a zeroed bench. Return False if there is no memory; `bench_close` must follow even so."""
    cdef size_t board_bytes = round_up(game_bytes(chains), PN_BLOCK), points = chains.points
    cdef size_t prior_bytes = settings.puct.padded * sizeof(float)
    cdef size_t point_bytes = points * (sizeof(uint16_t) + sizeof(uint8_t))
    bench.game = <Game*>calloc(1, board_bytes + settings.form.trail_bytes + prior_bytes + point_bytes)
    if bench.game == NULL:
        return False
    bench.trail = <uint8_t*>bench.game + board_bytes
    bench.priors = <float*>(bench.trail + settings.form.trail_bytes)
    bench.emptied = <uint16_t*>(bench.priors + settings.puct.padded)
    bench.bytes = <uint8_t*>(bench.emptied + points)
    return observer_open(&bench.observer, &settings.form, chains, MEMO_BYTES)


cdef inline void bench_close(Bench* bench) noexcept nogil:
    observer_close(&bench.observer)
    game_free(bench.game)
    free(bench.path)


cdef inline void grove_close(Grove* grove) noexcept nogil:
    """It is harmless on memory that is all zero."""
    discard(grove.root)
    game_free(grove.game)


cdef inline void keep_subtree(Grove* grove, int action) noexcept nogil:
    """Make the node after an action the root, or have no root if there is none. Nothing may be pending."""
    cdef Node* old = grove.root
    cdef int place = NOWHERE if old == NULL else place_of(old, action)
    grove.root = NULL if place == NOWHERE else old.edges[place].child
    if grove.root != NULL:
        grove.root.parent = old.edges[place].child = NULL
    grove.edges -= discard(old)
    grove.has_noise, grove.halving.count = False, 0


cdef inline void plant(Grove* grove, const Settings* settings, Bench* bench, Game* game) noexcept nogil:
    """Take over a game as the root position."""
    game_free(grove.game)
    grove.game = game
    rebuild_trail(&settings.form, game, grove.trail, bench.bytes)


cdef inline bint replay(
    const Grove* grove, const Settings* settings, Bench* bench, const Node* node, int place
) noexcept nogil:
    """Build the position after an edge on the bench, with its trail. Return False if there is no memory."""
    cdef int index, action, color, depth = depth_of(node)
    cdef Game* game = bench.game
    cdef Change change
    cdef int* path
    if depth > bench.path_room:
        path = <int*>realloc(bench.path, 2 * sizeof(int) * depth)
        if path == NULL:
            return False
        bench.path, bench.path_room = path, 2 * depth
    write_path(node, place, bench.path, depth)
    game_replace(game, grove.game)
    memcpy(bench.trail, grove.trail, settings.form.trail_bytes)
    for index in range(depth):
        if not reserve(&game.history):
            return False
        action, color = bench.path[index], game.color
        change = make_move(game, point_or_pass(game, action), color, bench.emptied)
        extend_trail(&settings.form, &game.chains, bench.trail, action, color, change, bench.emptied)
    return True


cdef inline bint prepare_root(Grove* grove, const Settings* settings) noexcept nogil:
    """Do what waits for a root's priors. Return False if there is no memory."""
    if settings.noise_weight and not grove.has_noise:
        add_noise(grove.root, grove.gammas, settings.actions, settings.noise_weight)
        grove.has_noise = True
    if not settings.halves or grove.halving.count:
        return True
    cdef int edges_before = grove.root.edge_count
    cdef bint had_memory = draw_candidates(&grove.halving, grove.root, grove.gumbels, settings.actions)
    grove.edges += grove.root.edge_count - edges_before
    return had_memory


cdef inline Descent settle(Grove* grove, Node* node, int place, double value) noexcept nogil:
    back_up(node, place, value)
    grove.remaining[0] -= 1
    return WAS_SETTLED


cdef inline Descent settle_ending(
    Grove* grove, const Settings* settings, Bench* bench, Node* node, int place
) noexcept nogil:
    """Back up the result of a move that ends the game. It is counted only the first time."""
    cdef const Edge* edge = node.edges + place
    cdef int area
    if edge.visits:
        return settle(grove, node, place, edge.total / edge.visits)
    if not (replay(grove, settings, bench, node, place) and area_alone(&bench.game.chains, &area)):
        return RAN_OUT_OF_MEMORY
    cdef double score = area - compensation(bench.game, grove.komi)
    cdef int winner = <int>(score > 0) - <int>(score < 0), mover = -player_of(bench.game.color)
    return settle(grove, node, place, winner * mover)


cdef inline void count_as_out(Grove* grove, const Leaf* leaf, int amount) noexcept nogil:
    """Add a leaf's virtual loss, with 1, or take it away, with -1. A root is no simulation."""
    if leaf.parent == NULL:
        grove.root_pending += amount
    else:
        add_pending(leaf.parent, leaf.place, amount)
        grove.remaining[0] -= amount


cdef inline Descent send_out(
    Grove* grove, const Settings* settings, Node* node, int place, Leaf* leaf
) noexcept nogil:
    leaf.parent, leaf.place, leaf.symmetry = node, place, mix(grove.stream) % settings.symmetries
    grove.stream += 1
    count_as_out(grove, leaf, 1)
    return FOUND_LEAF


cdef inline int64_t leaves_wanted(const Grove* grove) noexcept nogil:
    if game_is_over(grove.game):
        return 0
    return grove.root_pending == 0 if grove.root == NULL else max(grove.remaining[0], 0)


cdef inline Descent descend(Grove* grove, const Settings* settings, Bench* bench, Leaf* leaf) noexcept nogil:
    """Start one simulation, of the `leaves_wanted`."""
    cdef Node* node = grove.root
    cdef Choice choice
    cdef bint is_pass, is_a_dead_end, has_room = grove.edges + 1 < settings.max_nodes
    if node == NULL:
        leaf.is_over = False
        return send_out(grove, settings, NULL, NOWHERE, leaf)
    if not prepare_root(grove, settings):
        return RAN_OUT_OF_MEMORY
    if settings.halves:
        choice = choose_by_halving(&grove.halving, node, settings.actions)
    else:
        choice = choose_by_puct(&settings.puct, node, True)
    while choice.place != NOWHERE and node.edges[choice.place].child != NULL:
        node = node.edges[choice.place].child
        choice = choose_by_puct(&settings.puct, node, has_room)

    if choice.action == NOWHERE:
        # A node with nothing pending has no move only in a full tree.
        is_a_dead_end = node.parent != NULL and node.pending == 0
        return settle(grove, node.parent, node.place, -node.value) if is_a_dead_end else WAS_BLOCKED
    if choice.place == NOWHERE:
        choice.place = add_edge(node, choice.action)
        if choice.place == NOWHERE:
            return RAN_OUT_OF_MEMORY
        grove.edges += 1
    is_pass = choice.action == settings.actions - 1
    leaf.is_over = node.endings.by_pass if is_pass else node.endings.by_stone
    if leaf.is_over and (node.edges[choice.place].visits or not needs_judge(grove.game)):
        return settle_ending(grove, settings, bench, node, choice.place)
    return send_out(grove, settings, node, choice.place, leaf)


cdef inline bint show_leaf(
    const Grove* grove, const Settings* settings, Bench* bench, Leaf* leaf, View view
) noexcept nogil:
    """Write what a network sees of a leaf, and note its endings. Return False if there is no memory."""
    if not replay(grove, settings, bench, leaf.parent, leaf.place):
        return False
    leaf.endings = Endings(would_end(bench.game, True), would_end(bench.game, False))
    show(&bench.observer, bench.game, bench.trail, grove.komi, leaf.symmetry, view)
    return True


cdef inline void write_priors(
    const Settings* settings, Bench* bench, int k, const float* logits, const uint8_t* mask, float* priors
) noexcept nogil:
    """Write the priors for logits and a mask that are under symmetry k."""
    cdef int action, area = settings.actions - 1, padded = settings.puct.padded
    cdef const int32_t* sources = settings.sources + (k * area)
    pn_softmax(logits, mask, settings.actions, padded, bench.priors if k else priors)
    if k:
        for action in range(area):
            priors[sources[action]] = bench.priors[action]
        for action in range(area, padded):
            priors[action] = bench.priors[action]


cdef inline bint take_in(
    Grove* grove,
    const Settings* settings,
    Bench* bench,
    const Leaf* leaf,
    const float* logits,
    const uint8_t* mask,
    float value,
) noexcept nogil:
    """Finish the simulation of a leaf that is out. Return False if there was no memory to keep its node."""
    cdef Node** home = &grove.root if leaf.parent == NULL else &leaf.parent.edges[leaf.place].child
    count_as_out(grove, leaf, -1)
    if home[0] == NULL:  # or else it was withdrawn, and another batch came first
        home[0] = node_new(settings.node_bytes, leaf.parent, leaf.place, value)
        if home[0] == NULL:
            return False
        home[0].endings = leaf.endings
        write_priors(settings, bench, leaf.symmetry, logits, mask, priors_of(home[0]))
    if leaf.parent != NULL:
        settle(grove, leaf.parent, leaf.place, -value)
    return True
