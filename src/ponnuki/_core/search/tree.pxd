# One game's search tree: its root position, moving that root, and building the position of a leaf.
#
# One thread at a time may change a tree, but any number may `build_position` from it while none does.

from libc.math cimport fabs
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy, memset

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.features.encoder cimport EncoderScratch, Encoding, encoder_close, encoder_open
from ponnuki._core.features.stone_history cimport HistoryLayout, play_with_history, rebuild_stone_history
from ponnuki._core.kernels.dispatch cimport PN_BLOCK
from ponnuki._core.rules.game cimport Game, game_bytes, game_free, game_replace
from ponnuki._core.rules.history cimport reserve_entry
from ponnuki._core.rules.union_find cimport Chains, round_up
from ponnuki._core.scoring.pass_alive cimport Benson, benson_close, benson_open
from ponnuki._core.search.gumbel cimport Halving
from ponnuki._core.search.nodes cimport (
    NONE, Node, depth_below, find_edge, forget_uncounted_endings, free_subtree, priors_of, write_path,
)
from ponnuki._core.search.puct cimport Puct

cdef enum:
    ENCODER_CACHE_BYTES = 1 << 24  # for each thread; it holds the ladders of 13,000 positions on 19x19

# What all the trees of a search share.
cdef struct SearchSettings:
    Encoding encoding
    Puct puct
    int actions
    size_t node_bytes
    int64_t max_nodes
    double noise_weight, root_temperature, forced_playouts
    bint uses_gumbel
    bint evaluates_endings  # whether the evaluator, and not the rules, scores finished games
    bint reevaluates_roots  # whether a kept node that becomes the root gets new priors
    bint has_leads, has_ownership  # whether the evaluator gives them
    int symmetries  # how many to draw from
    const int32_t* sources  # `symmetry.sources_for` this size of board

cdef struct SearchTree:
    Game* game  # at the root
    uint8_t* stone_history  # of that game
    Node* root  # NULL until it has been evaluated
    int root_requests  # how many batches await the root's evaluation
    int64_t edge_count
    int64_t generation  # it goes up when the root moves, which makes the earlier leaves stale
    uint64_t random_counter  # for symmetries
    bint needs_root_priors, is_root_prepared
    Halving halving
    float* network_priors  # the root's, as the evaluator gave them
    double* ownership_sums  # over the evaluations since the root was set, with Black's positive
    int64_t ownership_count
    # These point into the caller's arrays, which `RootArrays` in _common/search.py describes.
    int64_t* simulations_left
    uint8_t* explores
    uint8_t* allowed
    double* gammas
    double* gumbels

# A position that awaits evaluation: the one after an edge, or the root if `parent` is NULL.
cdef struct Leaf:
    Node* parent
    int index, row
    int8_t player
    uint8_t symmetry, is_over, pass_ends_game, stone_ends_game

# One thread's memory for building positions.
cdef struct ThreadScratch:
    EncoderScratch encoder
    ArrayFlood flood
    Benson benson
    Game* game
    uint8_t* stone_history
    float* floats  # one for each action
    uint16_t* emptied
    int8_t* bytes  # one for each point of the walled board
    int* path
    int path_capacity


cdef inline bint scratch_open(
    ThreadScratch* scratch, const SearchSettings* settings, const Chains* shape
) noexcept nogil:
    """Set up zeroed scratch. Return False if there is no memory. Call `scratch_close` in either case."""
    cdef size_t board_bytes = round_up(game_bytes(shape), PN_BLOCK)
    cdef size_t history_bytes = settings.encoding.layout.size
    cdef size_t float_bytes = settings.puct.padded_actions * sizeof(float)
    cdef size_t point_bytes = shape.points * (sizeof(uint16_t) + sizeof(int8_t))
    scratch.game = <Game*>calloc(1, board_bytes + history_bytes + float_bytes + point_bytes)
    if scratch.game == NULL or not array_flood_open(&scratch.flood, shape.rows, shape.cols):
        return False
    if not benson_open(&scratch.benson, shape):
        return False
    scratch.stone_history = <uint8_t*>scratch.game + board_bytes
    scratch.floats = <float*>(scratch.stone_history + history_bytes)
    scratch.emptied = <uint16_t*>(scratch.floats + settings.puct.padded_actions)
    scratch.bytes = <int8_t*>(scratch.emptied + shape.points)
    return encoder_open(&scratch.encoder, &settings.encoding, shape, ENCODER_CACHE_BYTES)


cdef inline void scratch_close(ThreadScratch* scratch) noexcept nogil:
    encoder_close(&scratch.encoder)
    array_flood_close(&scratch.flood)
    benson_close(&scratch.benson)
    game_free(scratch.game)
    free(scratch.path)


cdef inline void reset_root(SearchTree* tree, const SearchSettings* settings) noexcept nogil:
    """Start afresh with whatever is kept only for the root."""
    cdef int action
    tree.is_root_prepared, tree.halving.count, tree.ownership_count = False, 0, 0
    tree.needs_root_priors = settings.reevaluates_roots and tree.root != NULL
    memset(tree.ownership_sums, 0, (settings.actions - 1) * sizeof(double))
    if tree.root != NULL:
        for action in range(settings.actions):
            tree.network_priors[action] = fabs(priors_of(tree.root)[action])


cdef inline void keep_subtree(SearchTree* tree, const SearchSettings* settings, int action) noexcept nogil:
    """Make the node after an action the root, and free the rest. The tree must have no virtual losses."""
    cdef Node* old = tree.root
    cdef int index = NONE if old == NULL else find_edge(old, action)
    cdef Node* child = NULL if index == NONE else old.edges[index].child
    tree.root = NULL
    if child != NULL and not child.is_terminal:
        tree.root, child.parent, old.edges[index].child = child, NULL, NULL
        forget_uncounted_endings(child)
    tree.edge_count -= free_subtree(old)
    reset_root(tree, settings)


cdef inline void set_root_game(
    SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, Game* game
) noexcept nogil:
    """Take ownership of a game, as the position at the root."""
    game_free(tree.game)
    tree.game = game
    tree.generation += 1
    rebuild_stone_history(&settings.encoding.layout, game, tree.stone_history, <uint8_t*>scratch.bytes)


cdef inline bint build_position(
    const SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, const Leaf* leaf
) noexcept nogil:
    """Replay a leaf's moves, into the scratch's game and stone history.

    Return False if there is no memory.
    """
    cdef const HistoryLayout* layout = &settings.encoding.layout
    cdef int move, depth = depth_below(leaf.parent)
    cdef int* path
    if depth > scratch.path_capacity:
        path = <int*>realloc(scratch.path, 2 * sizeof(int) * depth)
        if path == NULL:
            return False
        scratch.path, scratch.path_capacity = path, 2 * depth
    write_path(leaf.parent, leaf.index, scratch.path, depth)
    game_replace(scratch.game, tree.game)
    memcpy(scratch.stone_history, tree.stone_history, layout.size)
    for move in range(depth):
        if not reserve_entry(&scratch.game.history):
            return False
        play_with_history(layout, scratch.game, scratch.stone_history, scratch.path[move], scratch.emptied)
    return True
