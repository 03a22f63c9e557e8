# The moves of self-play: a finished search becomes a policy target and a move, and the next search starts.
#
# _common/targets.py has the same formulas in NumPy, for `Search.result` and the fallback. They are repeated
# here so that the threads can share this work, which in Python took a third of the time. A function touches
# only its own row and its thread's scratch.

from libc.math cimport INFINITY, M_E, exp, fabs, floor, log, pow, sqrt
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ponnuki._core.features.stone_history cimport play_with_history
from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.game cimport game_is_over
from ponnuki._core.rules.legality cimport write_mask
from ponnuki._core.rules.mask cimport count_points
from ponnuki._core.search.gumbel cimport (
    ConsideredMove, has_q_value, mixed_value, q_value, value_scale, visits_in_halving,
)
from ponnuki._core.search.nodes cimport NONE, Edge, Node, priors_of
from ponnuki._core.search.puct cimport Choice, Puct, consider
from ponnuki._core.search.root cimport normalize
from ponnuki._core.search.tree cimport SearchSettings, SearchTree, ThreadScratch, keep_subtree
from ponnuki._core.support.random cimport mix


# As in _common/targets.py.
cdef extern from *:
    const double LCB_DEVIATIONS "5.0"
    const double LCB_VISIT_SHARE "0.15"
    const double SMALLEST_GAMMA "1e-30"


# `SelfPlayOptions` in _common/search.py describes these.
cdef struct SelfPlaySettings:
    int64_t simulations, fast_simulations
    double full_share, alpha, gumbel_scale
    bint shares_alpha, uses_lcb


# One row's game, and its present move.
cdef struct Turn:
    uint64_t random_counter
    int64_t move_limit
    double stones_to_pass, temperature, value
    bint is_running
    bint has_target  # whether the move that was made last had a full search
    int action
    float* policy


cdef inline double uniform(Turn* turn) noexcept nogil:
    """Return a random number above 0 and below 1."""
    turn.random_counter += 1
    return ((mix(turn.random_counter) >> 12) + 0.5) / (1ULL << 52)


cdef inline double gamma_variate(Turn* turn, double alpha) noexcept nogil:
    """Draw from the gamma distribution, by Ahrens and Dieter's method below 1 and else by Cheng's."""
    cdef double x, u, logit, bound = 1 + (alpha / M_E)
    while alpha < 1:
        u = bound * uniform(turn)
        x = exp(log(u) / alpha) if u <= 1 else -log((bound - u) / alpha)
        if uniform(turn) <= (exp(-x) if u <= 1 else pow(x, alpha - 1)):
            return x
    cdef double spread = sqrt((2 * alpha) - 1)
    while True:
        u = uniform(turn)
        logit = log(u / (1 - u)) / spread
        x = alpha * exp(logit)
        if log(4 * u * u * uniform(turn)) <= (alpha - x) + ((alpha + spread) * logit):
            return x


cdef inline void start_search(
    SearchTree* tree,
    const SearchSettings* settings,
    const SelfPlaySettings* plan,
    ThreadScratch* scratch,
    Turn* turn,
) noexcept nogil:
    """Plan the search for a running game's next move."""
    cdef uint8_t* mask = <uint8_t*>scratch.bytes
    cdef int point, action, stones = 0, area = settings.actions - 1
    cdef bint is_full = uniform(turn) < plan.full_share
    if is_full:  # visits from earlier searches, which had other noise or none, would distort the target
        keep_subtree(tree, settings, NONE)
    tree.explores[0] = is_full
    tree.simulations_left[0] = plan.simulations if is_full else plan.fast_simulations
    tree.halving.simulations = tree.simulations_left[0]
    write_mask(tree.game, True, mask)
    for point in range(tree.game.chains.points):
        stones += (tree.game.chains.cells[point] & STONE) != 0
    tree.allowed[area] = mask[area] = stones >= turn.stones_to_pass or count_points(mask, area) == 0
    cdef double alpha = plan.alpha / (count_points(mask, area) + mask[area] if plan.shares_alpha else 1)
    for action in range(settings.actions):
        if mask[action] and is_full and settings.noise_weight:
            tree.gammas[action] = max(gamma_variate(turn, alpha), SMALLEST_GAMMA)
        if mask[action] and settings.uses_gumbel:
            tree.gumbels[action] = -plan.gumbel_scale * log(-log(uniform(turn))) if is_full else 0


cdef inline double root_value(const SearchTree* tree) noexcept nogil:
    """Return the mean value of the root, without the visits that a barred pass had in an earlier search."""
    cdef const Edge* edge
    cdef double total = tree.root.value_sum, visits = 1 + tree.root.visits
    cdef int index
    for index in range(tree.root.edge_count):
        edge = tree.root.edges + index
        if not tree.allowed[edge.action]:
            total, visits = total - edge.value_sum, visits - edge.visits
    return total / visits


cdef inline void prune_visits(const Puct* puct, const Node* root, Choice best, float* visits) noexcept nogil:
    """Take from each other move as many visits as it can lose while its score stays below the best's."""
    cdef const Edge* edge = root.edges + best.index
    cdef double margin, exploration = puct.c_puct * sqrt(1 + root.visits)
    cdef double best_score = best.score + ((exploration * edge.prior) / (1 + edge.visits))
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if has_q_value(edge) and index != best.index:
            margin = best_score - q_value(puct, root, edge)
            if margin > 0:
                visits[edge.action] = min(edge.visits, floor((exploration * edge.prior) / margin))


cdef inline int best_by_lower_bound(
    const Puct* puct, const Node* root, const float* visits, double most
) noexcept nogil:
    cdef Choice best = Choice(NONE, NONE, -INFINITY)
    cdef const Edge* edge
    cdef double count, mean, variance, error
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if visits[edge.action] >= LCB_VISIT_SHARE * most:
            count = edge.visits
            mean = edge.value_sum / count
            variance = max((edge.child.square_sum / (1 + edge.child.visits)) - (mean * mean), 0)
            error = sqrt((variance + (2 / (1 + (count * count * count)))) / count)
            consider(&best, edge.action, index, q_value(puct, root, edge) - (LCB_DEVIATIONS * error))
    return best.action


cdef inline int choose_by_visits(
    const SearchTree* tree, const SearchSettings* settings, bint uses_lcb, float* policy
) noexcept nogil:
    """Write PUCT's policy into zeros, not yet normalised, and return its action or NONE."""
    cdef const Node* root = tree.root
    cdef const Edge* edge
    cdef Choice best = Choice(NONE, NONE, -INFINITY)
    cdef int64_t most = 0
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if has_q_value(edge):
            policy[edge.action] = edge.visits
            if edge.visits > most:
                most, best.score = edge.visits, -INFINITY
            if edge.visits == most:
                consider(&best, edge.action, index, q_value(&settings.puct, root, edge))
    if most == 0:
        for index in range(settings.actions):
            policy[index] = fabs(priors_of(root)[index])
            if policy[index]:
                consider(&best, index, NONE, policy[index])
        return best.action
    if settings.forced_playouts and tree.explores[0]:
        prune_visits(&settings.puct, root, best, policy)
    return best_by_lower_bound(&settings.puct, root, policy, most) if uses_lcb else best.action


cdef inline int choose_after_halving(
    const SearchTree* tree, const SearchSettings* settings, float* policy
) noexcept nogil:
    """Write Gumbel's improved policy, not yet normalised, and return the action that won or NONE."""
    cdef const Puct* puct = &settings.puct
    cdef const Node* root = tree.root
    cdef const ConsideredMove* move
    cdef const Edge* edge
    cdef Choice best = Choice(NONE, NONE, -INFINITY)
    cdef double mixed = mixed_value(puct, root), scale = value_scale(puct, root, mixed, settings.actions)
    cdef double gain, highest = 0
    cdef int64_t most = 0
    cdef int index
    for index in range(root.edge_count):
        edge = root.edges + index
        if has_q_value(edge):
            highest = max(highest, scale * (q_value(puct, root, edge) - mixed))
    for index in range(settings.actions):
        policy[index] = max(priors_of(root)[index], 0) * exp(-highest)
    for index in range(root.edge_count):
        edge = root.edges + index
        gain = scale * (q_value(puct, root, edge) - mixed) if has_q_value(edge) else 0
        policy[edge.action] = edge.prior * exp(gain - highest)
    for index in range(tree.halving.count):
        most = max(most, visits_in_halving(&tree.halving.moves[index], root))
    for index in range(tree.halving.count):
        move = &tree.halving.moves[index]
        edge = root.edges + move.index
        if visits_in_halving(move, root) == most:
            gain = scale * (q_value(puct, root, edge) - mixed) if edge.visits else 0
            consider(&best, move.action, move.index, move.noisy_logit + gain)
    return best.action


cdef inline int sample_action(Turn* turn, int actions) noexcept nogil:
    """Draw an action in proportion to `policy ** (1 / temperature)`, by the greatest Gumbel variate."""
    cdef Choice best = Choice(NONE, NONE, -INFINITY)
    cdef double noise
    cdef int action
    for action in range(actions):
        if turn.policy[action]:
            noise = -turn.temperature * log(-log(uniform(turn)))
            consider(&best, action, NONE, log(turn.policy[action]) + noise)
    return best.action


cdef inline void play_turn(
    SearchTree* tree,
    const SearchSettings* settings,
    const SelfPlaySettings* plan,
    ThreadScratch* scratch,
    Turn* turn,
) noexcept nogil:
    """Make the move of a finished search, whose root is prepared and whose history has room for it."""
    memset(turn.policy, 0, settings.actions * sizeof(float))
    if settings.uses_gumbel:
        turn.action = choose_after_halving(tree, settings, turn.policy)
    else:
        turn.action = choose_by_visits(tree, settings, plan.uses_lcb, turn.policy)
    if turn.action == NONE:  # the evaluator has ruled out all but the pass, so that is played after all
        turn.action = settings.actions - 1
        turn.policy[turn.action] = 1
    normalize(turn.policy, settings.actions)
    if turn.temperature:
        turn.action = sample_action(turn, settings.actions)
    turn.has_target = tree.explores[0]
    play_with_history(&settings.encoding.layout, tree.game, tree.stone_history, turn.action, scratch.emptied)
    keep_subtree(tree, settings, turn.action)
    tree.generation += 1
    if tree.game.move_count >= turn.move_limit:
        tree.game.rules.cap = turn.move_limit
    if not game_is_over(tree.game):
        start_search(tree, settings, plan, scratch, turn)
