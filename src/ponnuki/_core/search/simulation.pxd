# The steps of a simulation: select a leaf, encode it for the network, expand it, and back up its value.
#
# Selection needs no board, because each node knows which moves end the game. Only the leaf's position is
# built, by replaying its moves.

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.features.encoder cimport Inputs, encode
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.game cimport Game, compensation, game_is_over, needs_judge, would_end
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.scoring.pass_alive cimport has_open_space, mark_pass_alive
from ponnuki._core.search.gumbel cimport choose_by_halving, draw_moves
from ponnuki._core.search.nodes cimport (
    NONE, Evaluation, Node, add_edge, add_virtual_loss, back_up, node_new, priors_of,
)
from ponnuki._core.search.puct cimport Choice, choose_by_puct, choose_forced_playout, mean_lead_of
from ponnuki._core.search.root cimport add_noise, apply_temperature, keep_allowed, move_priors_to_edges
from ponnuki._core.search.tree cimport Leaf, SearchSettings, SearchTree, ThreadScratch, build_position
from ponnuki._core.support.random cimport mix

# The evaluator's answer for one leaf, under the leaf's symmetry. `ownership` may be NULL.
cdef struct LeafAnswer:
    Evaluation evaluation
    const float* logits
    const uint8_t* mask
    const float* ownership

cdef enum Selection:
    FOUND_LEAF
    BACKED_UP  # the value was known without an evaluation, so the simulation is complete
    BLOCKED  # every path awaits an evaluation
    FAILED_TO_ALLOCATE


cdef inline bint prepare_root(SearchTree* tree, const SearchSettings* settings) noexcept nogil:
    """Give the root the priors of its plan, and draw Gumbel's moves. Return False if there is no memory."""
    cdef Node* root = tree.root
    cdef int actions = settings.actions, edges_before = root.edge_count
    if not tree.is_root_prepared:
        memcpy(priors_of(root), tree.network_priors, actions * sizeof(float))
        keep_allowed(priors_of(root), tree.allowed, actions)
        if tree.explores[0] and settings.root_temperature != 1:
            apply_temperature(priors_of(root), actions, settings.root_temperature)
        if tree.explores[0] and settings.noise_weight:
            add_noise(priors_of(root), tree.gammas, actions, settings.noise_weight)
        move_priors_to_edges(root)
        tree.is_root_prepared = True
    if not settings.uses_gumbel or tree.halving.count:
        return True
    cdef bint had_memory = draw_moves(&tree.halving, root, tree.gumbels, actions)
    tree.edge_count += root.edge_count - edges_before
    return had_memory


cdef inline void add_ownership(SearchTree* tree, const float* ownership, int area, float sign) noexcept nogil:
    cdef double* sums = tree.ownership_sums
    cdef int action
    for action in range(area):
        sums[action] += sign * ownership[action]
    tree.ownership_count += 1


cdef inline Selection revisit(SearchTree* tree, const SearchSettings* settings, Node* node) noexcept nogil:
    """Complete a simulation with the evaluation that a node already has."""
    if node.is_terminal and settings.has_ownership and not node.is_uncounted:
        add_ownership(tree, priors_of(node), settings.actions - 1, 1)
    back_up(node.parent, node.index, node.own, settings.has_leads)
    tree.simulations_left[0] -= 1
    return BACKED_UP


cdef inline void add_leaf_virtual_loss(SearchTree* tree, const Leaf* leaf, int amount) noexcept nogil:
    """Add a leaf's virtual loss (1), or take it away (-1).

    Evaluating the root does not use up a simulation.
    """
    if leaf.parent == NULL:
        tree.root_requests += amount
    else:
        add_virtual_loss(leaf.parent, leaf.index, amount)
        tree.simulations_left[0] -= amount


cdef inline const float* undo_symmetry(
    const SearchSettings* settings, const float* by_point, int k, float* out
) noexcept nogil:
    """Return a float for each point with symmetry k undone. They are written to `out` unless k is 0."""
    cdef int action, area = settings.actions - 1
    cdef const int32_t* sources = settings.sources + (k * area)
    if k == 0:
        return by_point
    for action in range(area):
        out[sources[action]] = by_point[action]
    return out


cdef inline void write_priors(
    const SearchSettings* settings, ThreadScratch* scratch, const LeafAnswer* answer, int k, float* priors
) noexcept nogil:
    cdef int area = settings.actions - 1, padded = settings.puct.padded_actions
    kernels.softmax(answer.logits, answer.mask, settings.actions, padded, scratch.floats if k else priors)
    if k:
        undo_symmetry(settings, scratch.floats, k, priors)
        memcpy(priors + area, scratch.floats + area, (padded - area) * sizeof(float))


cdef inline bint expand(
    SearchTree* tree,
    const SearchSettings* settings,
    ThreadScratch* scratch,
    const Leaf* leaf,
    LeafAnswer answer,
) noexcept nogil:
    """Give a leaf with no virtual loss its node, and back up its value.

    Return False if there is no memory.
    """
    cdef Node** slot = &tree.root if leaf.parent == NULL else &leaf.parent.edges[leaf.index].child
    cdef int action, area = settings.actions - 1
    cdef bint is_new = slot[0] == NULL  # if not, this leaf was cancelled, and another batch evaluated it
    cdef const float* ownership
    if is_new:
        slot[0] = node_new(settings.node_bytes, leaf.parent, leaf.index, answer.evaluation)
        if slot[0] == NULL:
            return False
        slot[0].is_terminal, slot[0].is_uncounted = leaf.is_over, False
        slot[0].pass_ends_game, slot[0].stone_ends_game = leaf.pass_ends_game, leaf.stone_ends_game
        if not leaf.is_over:
            write_priors(settings, scratch, &answer, leaf.symmetry, priors_of(slot[0]))
        if leaf.parent == NULL:
            memcpy(tree.network_priors, priors_of(tree.root), settings.actions * sizeof(float))
    elif leaf.parent == NULL and tree.needs_root_priors:
        write_priors(settings, scratch, &answer, leaf.symmetry, tree.network_priors)
        tree.needs_root_priors = False
    if settings.has_ownership and answer.ownership != NULL:
        ownership = undo_symmetry(settings, answer.ownership, leaf.symmetry, scratch.floats)
        add_ownership(tree, ownership, area, leaf.player)
        if is_new and leaf.is_over:
            for action in range(area):
                priors_of(slot[0])[action] = leaf.player * ownership[action]
    if leaf.parent != NULL:
        back_up(leaf.parent, leaf.index, answer.evaluation, settings.has_leads)
        tree.simulations_left[0] -= 1
    return True


cdef inline bint expand_ending(
    SearchTree* tree,
    const SearchSettings* settings,
    ThreadScratch* scratch,
    Leaf* leaf,
    double score,
    const int8_t* owners,
) noexcept nogil:
    """Expand a leaf whose game is over, given Black's lead and each point's owner."""
    cdef double lead = leaf.player * score
    cdef Evaluation result = Evaluation(<int>(lead > 0) - <int>(lead < 0), lead)
    cdef int action
    if settings.has_ownership:
        for action in range(settings.actions - 1):
            scratch.floats[action] = leaf.player * owners[action]
    leaf.symmetry = 0
    return expand(tree, settings, scratch, leaf, LeafAnswer(result, NULL, NULL, scratch.floats))


cdef inline Selection count_ending(
    SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, Leaf* leaf
) noexcept nogil:
    """Complete a simulation that ends a game in which every stone counts."""
    if not build_position(tree, settings, scratch, leaf):
        return FAILED_TO_ALLOCATE
    cdef int area = area_of_chains(&scratch.game.chains, &scratch.flood, scratch.bytes)
    cdef double score = area - compensation(scratch.game)
    cdef bint had_memory = expand_ending(tree, settings, scratch, leaf, score, scratch.bytes)
    return BACKED_UP if had_memory else FAILED_TO_ALLOCATE


cdef inline Selection reach_deep_ending(
    SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, Leaf* leaf
) noexcept nogil:
    """Deal with an ending that lies more than one move deep, under rules that take dead stones off.

    Judging those stones takes as long as hundreds of simulations. So the ending is counted only if it is
    played out, and otherwise keeps the evaluation of the position before its last move.
    """
    cdef Game* game = scratch.game
    if not build_position(tree, settings, scratch, leaf):
        return FAILED_TO_ALLOCATE
    if not has_open_space(&game.chains):  # this is far quicker than Benson's algorithm
        if mark_pass_alive(&scratch.benson, &game.chains, game.rules.allows_suicide, scratch.bytes):
            return request_evaluation(tree, settings, leaf)
    cdef Evaluation inherited = Evaluation(-leaf.parent.own.value, -leaf.parent.own.lead)
    if not expand(tree, settings, scratch, leaf, LeafAnswer(inherited, NULL, NULL, NULL)):
        return FAILED_TO_ALLOCATE
    leaf.parent.edges[leaf.index].child.is_uncounted = True
    return BACKED_UP


cdef inline int64_t leaves_wanted(const SearchTree* tree) noexcept nogil:
    if game_is_over(tree.game):
        return 0
    if tree.root == NULL or tree.needs_root_priors:
        return tree.root_requests == 0
    return max(tree.simulations_left[0], 0)


cdef inline Choice choose_at_root(const SearchTree* tree, const SearchSettings* settings) noexcept nogil:
    cdef Choice choice
    if settings.uses_gumbel:
        return choose_by_halving(&tree.halving, &settings.puct, tree.root, settings.actions)
    if settings.forced_playouts and tree.explores[0]:
        choice = choose_forced_playout(tree.root, settings.forced_playouts)
        if choice.action != NONE:
            return choice
    return choose_by_puct(&settings.puct, tree.root, True, mean_lead_of(tree.root))


cdef inline Selection request_evaluation(
    SearchTree* tree, const SearchSettings* settings, Leaf* leaf
) noexcept nogil:
    if not leaf.is_over or settings.evaluates_endings:
        leaf.symmetry = mix(tree.random_counter) % settings.symmetries
        tree.random_counter += 1
    add_leaf_virtual_loss(tree, leaf, 1)
    return FOUND_LEAF


cdef inline Selection select_leaf(
    SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, Leaf* leaf
) noexcept nogil:
    """Start one simulation, in a tree that has `leaves_wanted`. A leaf that is found has its virtual loss."""
    cdef Node* node = tree.root
    leaf.parent, leaf.index, leaf.is_over, leaf.player = NULL, NONE, False, player_of(tree.game.color)
    if node == NULL or tree.needs_root_priors:
        return request_evaluation(tree, settings, leaf)
    if not prepare_root(tree, settings):
        return FAILED_TO_ALLOCATE
    cdef bint has_room = tree.edge_count + 1 < settings.max_nodes
    cdef double expected_lead = mean_lead_of(node)
    cdef Choice choice = choose_at_root(tree, settings)
    cdef int8_t mover = leaf.player
    while choice.index != NONE and node.edges[choice.index].child != NULL:
        node, mover, expected_lead = node.edges[choice.index].child, -mover, -expected_lead
        if node.is_terminal:
            return revisit(tree, settings, node)
        choice = choose_by_puct(&settings.puct, node, has_room, expected_lead)

    if choice.action == NONE:
        if node.virtual_losses:
            return BLOCKED
        if node != tree.root:  # the tree is full
            return revisit(tree, settings, node)
        tree.simulations_left[0] = 0  # every allowed move has a logit of -inf, so the search is over
        return BACKED_UP
    if choice.index == NONE:
        choice.index = add_edge(node, choice.action)
        if choice.index == NONE:
            return FAILED_TO_ALLOCATE
        tree.edge_count += 1
    leaf.parent, leaf.index, leaf.player = node, choice.index, -mover
    leaf.is_over = node.pass_ends_game if choice.action == settings.actions - 1 else node.stone_ends_game
    if leaf.is_over and not settings.evaluates_endings:
        if not needs_judge(tree.game):
            return count_ending(tree, settings, scratch, leaf)
        if tree.game.scoring.removes_dead_stones and node != tree.root:
            return reach_deep_ending(tree, settings, scratch, leaf)
    return request_evaluation(tree, settings, leaf)


cdef inline bint encode_leaf(
    const SearchTree* tree, const SearchSettings* settings, ThreadScratch* scratch, Leaf* leaf, Inputs inputs
) noexcept nogil:
    """Write a leaf's inputs, and fill in the rest of the `Leaf`. Return False if there is no memory."""
    cdef Game* game = scratch.game
    if not build_position(tree, settings, scratch, leaf):
        return False
    leaf.pass_ends_game, leaf.stone_ends_game = would_end(game, True), would_end(game, False)
    encode(&scratch.encoder, game, scratch.stone_history, leaf.symmetry, inputs)
    return True
