"""Tree searches, in a loop. `ponnuki.search` checks the arguments."""

from __future__ import annotations

import dataclasses
import functools
import operator
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ponnuki._common import targets
from ponnuki._common.search import (
    Options,
    RootArrays,
    RootStatistics,
    RunningGame,
    SelfPlayOptions,
    check_batch,
    check_outputs,
)
from ponnuki._fallback import nodes
from ponnuki._fallback.board import BoardCore
from ponnuki._fallback.features import Encoder, observe_globals
from ponnuki._fallback.nodes import Edge, Node
from ponnuki._support.seeds import mix
from ponnuki._support.types import Array, Mask
from ponnuki.symmetry import images_for

Path = list[tuple[Node, int]]  # each node on the way down, and the action taken there
VirtualLosses = dict[Node, Counter[int]]
Assignment = Callable[[], object]

_MAX_WITHOUT_EVALUATION = 256  # a row stops selecting once this many simulations have needed no evaluation


@dataclasses.dataclass(eq=False)
class SearchTree:
    """One row's tree. It is replaced when the root moves, which makes the earlier leaves stale."""

    random_counter: int  # for symmetries
    root: Node | None = None
    size: int = 0
    network_priors: Array | None = None  # the root's, as the evaluator gave them; None until it has
    is_root_prepared: bool = False
    considered: dict[int, int] | None = None  # by sequential halving
    halving_budget: int = 0
    ownership_sums: Any = 0.0  # over the evaluations since the root was set
    ownership_count: int = 0
    held: tuple[Leaf, ...] = ()  # the leaves that have a virtual loss


class Leaf(NamedTuple):
    row: int
    tree: SearchTree
    path: Path  # empty for a root
    board: BoardCore
    symmetry: int


@dataclasses.dataclass(eq=False)
class LeafBatch:
    """The leaves of one `select`."""

    leaves: list[Leaf] = dataclasses.field(default_factory=list)
    backed_up: int = 0  # the simulations that needed no evaluation
    was_updated: bool = False

    @property
    def count(self) -> int:
        return len(self.leaves)

    def describe(self, flags: Array) -> None:
        for index, leaf in enumerate(self.leaves):
            flags[:, index] = leaf.symmetry, not leaf.path, leaf.board.is_over


def _assign(target: Any, key: int | str, value: object) -> Assignment:
    setter: Callable[..., None] = setattr if isinstance(key, str) else operator.setitem
    return functools.partial(setter, target, key, value)


def _commit(assignments: list[Assignment]) -> None:
    """Make all of these assignments, even if Ctrl-C comes between them."""
    try:
        for assignment in assignments:
            assignment()
    except BaseException:
        for assignment in assignments:
            assignment()
        raise


class SearchCore:
    def __init__(self, boards: list[Any], encoder: Encoder, options: Options, arrays: RootArrays) -> None:
        self.roots, self._encoder, self._options, self._arrays = boards, encoder, options, arrays
        self._trees = [SearchTree(mix(options.key + row)) for row in range(len(boards))]
        self._images = images_for(boards[0].shape)
        self._next_row = 0  # the row that is served first when a batch is too small for all
        self.output_count = 0

    def cancel(self, batch: LeafBatch | None) -> None:
        released = set() if batch is None else set(map(id, batch.leaves))
        for tree in self._trees:
            tree.held = () if batch is None else tuple(leaf for leaf in tree.held if id(leaf) not in released)

    def start_plans(self, rows: Array, simulations: Array) -> None:
        for row, count in zip(rows.tolist(), simulations.tolist(), strict=True):
            tree = self._trees[row]
            tree.held, self._arrays.simulations_left[row] = (), count
            if count:
                tree.is_root_prepared, tree.considered = False, None

    def set_halving_budgets(self, rows: Array, simulations: Array) -> None:
        for row, count in zip(rows.tolist(), simulations.tolist(), strict=True):
            self._trees[row].halving_budget = count

    def _leaves_wanted(self, row: int) -> int:
        """Here `simulations_left` goes down only when a simulation ends, so those under way are taken off."""
        tree = self._trees[row]
        if self.roots[row].is_over:
            return 0
        if tree.network_priors is None:
            return int(not tree.held)
        return max(int(self._arrays.simulations_left[row]) - sum(bool(leaf.path) for leaf in tree.held), 0)

    def _divide_batch(self, batch_size: int) -> list[int]:
        """Give the rows equal shares, and pass on what any row does not want."""
        wanted = [self._leaves_wanted(row) for row in range(len(self.roots))]
        if batch_size == 0:
            return [min(leaves, 1) for leaves in wanted]
        count, unsatisfied, free_places = len(wanted), len(wanted), batch_size
        shares = [0] * count
        while unsatisfied and free_places:
            portion = max(1, free_places // unsatisfied)
            for row in [*range(self._next_row, count), *range(self._next_row)]:
                more = min(wanted[row] - shares[row], portion, free_places)
                shares[row], free_places = shares[row] + more, free_places - more
                if more and not free_places:
                    self._next_row = (row + 1) % count
            unsatisfied = sum(map(operator.gt, wanted, shares))
        return shares

    def select(self, batch_size: int, out: Any) -> tuple[LeafBatch, Array, Array, Mask, Array | None]:
        batch = LeafBatch()
        try:
            for row, share in enumerate(self._divide_batch(batch_size)):
                self._fill_share(batch, row, share)
            planes, masks, globals_ = out or self._new_inputs(batch.count)
            boards = [leaf.board for leaf in batch.leaves]
            symmetries = np.array([leaf.symmetry for leaf in batch.leaves])
            self._encoder.many(boards, symmetries, planes.reshape(len(planes), planes[:1].size), masks)
            if globals_ is not None:
                observe_globals(boards, globals_)
            return batch, np.array([leaf.row for leaf in batch.leaves], np.intp), planes, masks, globals_
        except BaseException:
            self.cancel(batch)
            raise

    def _new_inputs(self, count: int) -> tuple[Array, Mask, Array | None]:
        encoding, board = self._encoder.encoding, self.roots[0]
        planes = np.empty((count, *encoding.shape_for(board.shape)), encoding.dtype)
        globals_ = np.empty((count, encoding.global_count), np.float32) if encoding.global_count else None
        return planes, np.empty((count, board.pass_action + 1), bool), globals_

    def _fill_share(self, batch: LeafBatch, row: int, share: int) -> None:
        tree, backed_up = self._trees[row], 0
        virtual_losses: VirtualLosses = defaultdict(Counter)
        for node, action in (step for leaf in tree.held for step in leaf.path):
            virtual_losses[node][action] += 1
        while share and backed_up < _MAX_WITHOUT_EVALUATION and self._leaves_wanted(row):
            path, known = self._select_leaf(row, virtual_losses)
            if path is None:
                backed_up += not self._leaves_wanted(row)  # its search has ended, which makes room for others
                break
            board = self._board_after(row, path)
            if known is None and board.is_over and not self._options.evaluates_endings:
                known = self._terminal_node(board, path)
            if known is not None:
                self._back_up(row, path, known, known.final_ownership)
                backed_up += 1
                continue
            k = mix(tree.random_counter) % len(self._images) if self._options.symmetries else 0
            tree.random_counter, share = tree.random_counter + 1, share - 1
            batch.leaves.append(Leaf(row, tree, path, board, k))
            tree.held = (*tree.held, batch.leaves[-1])
            for node, action in path:
                virtual_losses[node][action] += 1
        batch.backed_up += backed_up

    def _board_after(self, row: int, path: Path) -> BoardCore:
        board: BoardCore = BoardCore.copy(self.roots[row])
        for _, action in path:
            BoardCore.play(board, action)
        return board

    def _terminal_node(self, board: BoardCore, path: Path) -> Node:
        """Count an ending, unless it lies more than one move deep and its dead stones would need judging."""
        no_priors, parent = np.zeros(board.pass_action + 1, np.float32), path[-1][0]
        if len(path) > 1 and board._rules.removes_dead_stones:
            is_played_out = board._pass_alive(np.empty(board.shape, np.int8))
            if not is_played_out:
                return Node(no_priors, -parent.value, -parent.lead, is_terminal=True, is_uncounted=True)
        outcome = self._options.judge(board)
        value, lead = outcome.winner * board.player, outcome.score * board.player
        return Node(no_priors, value, lead, outcome.ownership.ravel(), is_terminal=True)

    def _select_leaf(self, row: int, virtual_losses: VirtualLosses) -> tuple[Path | None, Node | None]:
        """Return a simulation's path, or None if it is blocked, and its last node if that exists already."""
        tree, options = self._trees[row], self._options
        node, path = tree.root, []
        if node is None or tree.network_priors is None:
            return [], None
        action, expected_lead = self._choose_at_root(row, node, virtual_losses[node]), node.means()[2]
        while action is not None:
            path.append((node, action))
            if (child := node.child(action)) is None:
                self._add_edges(tree, node, [action])
                return path, None
            node, expected_lead, has_room = child, -expected_lead, tree.size < options.max_nodes
            action = nodes.choose_by_puct(node, virtual_losses[node], options, has_room, expected_lead)
        if virtual_losses[node].total():
            return None, None
        if path:  # the node is terminal, or the tree is full
            return path, node
        # Every allowed move has a logit of -inf, so the search is over.
        self._arrays.simulations_left[row] = 0
        return None, None

    def _add_edges(self, tree: SearchTree, node: Node, actions: list[int]) -> None:
        new = [_assign(node.edges, action, Edge()) for action in actions if action not in node.edges]
        _commit([*new, _assign(tree, "size", tree.size + len(new))])

    def _prepare_root(self, row: int, root: Node) -> None:
        tree, options, arrays = self._trees[row], self._options, self._arrays
        if not tree.is_root_prepared:
            assert tree.network_priors is not None
            plan = arrays.allowed[row], arrays.explores[row], arrays.gammas[row]
            root.priors = nodes.root_priors(tree.network_priors, *plan, options)
            tree.is_root_prepared = True
        if options.uses_gumbel and tree.considered is None:
            tree.considered = nodes.draw_moves(root, arrays.gumbels[row])

    def _choose_at_root(self, row: int, root: Node, virtual_losses: Counter[int]) -> int | None:
        self._prepare_root(row, root)
        tree, options, arrays = self._trees[row], self._options, self._arrays
        if tree.considered is not None:
            self._add_edges(tree, root, list(tree.considered))
            gumbels, budget = arrays.gumbels[row], tree.halving_budget
            return nodes.choose_by_halving(root, virtual_losses, tree.considered, gumbels, budget, options)
        k = options.forced_playouts * arrays.explores[row]
        forced = nodes.choose_forced_playout(root, virtual_losses, k)
        if forced is not None:
            return forced
        return nodes.choose_by_puct(root, virtual_losses, options, True, root.means()[2])

    def _back_up(self, row: int, path: Path, leaf: Node, ownership: Array | None) -> None:
        """End a simulation: attach its leaf if that is new, and add the leaf's evaluation to the path."""
        tree, assignments = self._trees[row], []
        if ownership is not None:
            assignments.append(_assign(tree, "ownership_sums", tree.ownership_sums + ownership))
            assignments.append(_assign(tree, "ownership_count", tree.ownership_count + 1))
        if path:
            left = self._arrays.simulations_left
            assignments.append(_assign(left, row, left[row] - 1))
        elif tree.network_priors is None:
            assignments += [_assign(tree, "root", tree.root or leaf), _assign(tree, "size", tree.size or 1)]
            assignments.append(_assign(tree, "network_priors", leaf.priors))
        value, lead = leaf.value, leaf.lead if self.output_count > 2 else 0
        for node, action in reversed(path):
            edge, value, lead = node.edges[action], -value, -lead
            sums = edge.value_sum + value, edge.square_sum + (value**2), edge.lead_sum + lead
            assignments.append(_assign(node.edges, action, Edge(edge.visits + 1, *sums, edge.child or leaf)))
        _commit(assignments)

    def update(self, batch: LeafBatch, outputs: list[Array]) -> None:
        check_batch(batch.was_updated, len(outputs), self.output_count, self._options.score_weight)
        if not batch.leaves:
            return
        images = self._images[[leaf.symmetry for leaf in batch.leaves]]
        masks = np.array([BoardCore.legal_mask(leaf.board) for leaf in batch.leaves])
        shown_masks = np.empty_like(masks)
        np.put_along_axis(shown_masks, images, masks, axis=1)
        check_outputs(shown_masks, *outputs)
        batch.was_updated, self.output_count = True, len(outputs)
        self.cancel(batch)
        for index, leaf in enumerate(batch.leaves):
            if leaf.tree is self._trees[leaf.row]:
                self._expand(leaf, masks[index], *(output[index] for output in outputs))

    def _expand(
        self,
        leaf: Leaf,
        mask: Mask,
        logits: Array,
        value: float,
        lead: float = 0,
        ownership: Array | None = None,
    ) -> None:
        images, is_over = self._images[leaf.symmetry], leaf.board.is_over
        if ownership is not None:
            ownership = leaf.board.player * ownership.ravel()[images[:-1]].astype(float)
        priors = np.zeros(len(mask), np.float32) if is_over else nodes.priors_from(logits[images], mask)
        final_ownership = ownership if is_over else None
        node = Node(priors, float(np.clip(value, -1, 1)), float(lead), final_ownership, is_over)
        self._back_up(leaf.row, leaf.path, node, ownership)

    def path(self, batch: LeafBatch, index: int) -> tuple[int, int, list[int]] | None:
        leaf = batch.leaves[index]
        is_current = leaf.tree is self._trees[leaf.row]
        return (leaf.row, leaf.symmetry, [action for _, action in leaf.path]) if is_current else None

    def move_roots(self, changes: list[tuple[int, Any, list[int] | None]]) -> None:
        assignments = []
        for row, board, path in changes:
            tree = self._tree_after(row, path)
            assignments += [_assign(self.roots, row, board), _assign(self._trees, row, tree)]
        _commit(assignments)

    def _tree_after(self, row: int, path: list[int] | None) -> SearchTree:
        old = self._trees[row]
        root = None if path is None else old.root
        for action in path or ():
            root = root and root.child(action)
        if path == []:
            return dataclasses.replace(old, held=())
        if root is None or root.is_terminal:
            return SearchTree(old.random_counter)
        network_priors = None if self._options.reevaluates_roots else root.priors
        return SearchTree(old.random_counter, root.as_root(), root.size(), network_priors)

    def read_roots(self, rows: Array, out: RootStatistics) -> None:
        for index, row in enumerate(rows.tolist()):
            tree = self._trees[row]
            if tree.root is None:
                continue
            out.network_values[index], out.network_leads[index] = tree.root.value, tree.root.lead
            out.values[index], _, out.leads[index] = tree.root.means()
            out.search_priors[index] = tree.root.priors
            has_own_priors = tree.network_priors is not None
            out.network_priors[index] = tree.network_priors if has_own_priors else tree.root.priors
            for action, edge in tree.root.edges.items():
                if edge.child is not None:
                    out.visits[index, action] = edge.visits
                    out.q[index, action] = edge.value_sum / edge.visits
                    out.move_leads[index, action] = edge.mean_lead
                    out.mean_squares[index, action] = edge.child.means()[1]
            if tree.ownership_count and out.ownership.size:
                out.ownership[index] = tree.ownership_sums / tree.ownership_count

    def line(self, row: int, action: int) -> list[int]:
        moves, root = [], self._trees[row].root
        node = root and root.child(action)
        while node:
            visited = {move: edge for move, edge in node.edges.items() if edge.visits}
            ranks = {move: (edge.visits, edge.value_sum, -move) for move, edge in visited.items()}
            if not ranks:
                break
            moves.append(max(ranks, key=ranks.__getitem__))
            node = node.child(moves[-1])
        return moves

    def counts(self) -> Array:
        is_running = [not board.is_over for board in self.roots]
        unfinished = np.maximum(self._arrays.simulations_left, 0) * is_running
        sizes, held = [tree.size for tree in self._trees], [len(tree.held) for tree in self._trees]
        return np.array([sizes, held, unfinished])


class SelfPlayCore:
    """Makes the moves in the rows of a search, and plans their searches. No leaf may await evaluation."""

    def __init__(self, trees: SearchCore, options: SelfPlayOptions, key: int) -> None:
        self.trees, self._options, self._rng = trees, options, np.random.default_rng(key)
        self.games: list[Any] = [None] * len(trees.roots)
        self.move_count = self.pass_count = 0

    def start(self, row: int, game: RunningGame) -> None:
        """Put a running game in a row."""
        _commit([*self._next_search(row, game, game.board, None), _assign(self.games, row, game)])

    def play(self) -> list[int]:
        """Make a move, or resign, in each row whose search is done. Return the rows of the ended games."""
        for row, game in enumerate(self.games):
            tree = self.trees._trees[row]
            if tree.root and not (game.has_ended or self.trees._leaves_wanted(row)):
                self.trees._prepare_root(row, tree.root)
                _commit(self._move(row, game))
        return [row for row, game in enumerate(self.games) if game.has_ended]

    def _move(self, row: int, game: RunningGame) -> list[Assignment]:
        board, (value, policy, action) = game.board.copy(), self._result(row)
        changes, count = [], board.move_count
        if value < self._options.resign and not game.would_resign:
            changes.append(_assign(game, "would_resign", board.player))
            if game.may_resign:
                return [*changes, _assign(game, "has_ended", True)]
        temperature = np.array(self._options.temperature(count))
        action = int(targets.sampled(policy[None], np.array([action]), temperature, self._rng)[0])
        board.play(action)
        if board.move_count >= game.move_limit:
            board._cap = game.move_limit
        return [
            *changes,
            *self._next_search(row, game, board, [action]),
            _assign(game, "policies", [*game.policies, policy if self.trees._arrays.explores[row] else None]),
            _assign(game, "values", [*game.values, value]),
            _assign(game, "board", board),
            _assign(game, "has_ended", board.is_over),
            _assign(self, "move_count", self.move_count + 1),
            _assign(self, "pass_count", self.pass_count + (action == board.pass_action)),
        ]

    def _result(self, row: int) -> tuple[float, Array, int]:
        """Return a finished search's value, its policy target and its best action."""
        options, arrays, rows = self.trees._options, self.trees._arrays, np.array([row])
        root = RootStatistics(1, arrays.allowed.shape[1])
        self.trees.read_roots(rows, root)
        targets.keep_allowed(root, arrays.allowed[rows])
        if (considered := self.trees._trees[row].considered) is not None:
            earlier_visits = root.visits.copy()
            earlier_visits[0, list(considered)] = list(considered.values())
            (policy,), (action,) = targets.by_halving(root, options, earlier_visits, arrays.gumbels[rows])
        else:
            uses_lcb = self._options.uses_lcb
            (policy,), (action,) = targets.by_visits(root, options, arrays.explores[rows], uses_lcb)
        if not policy.any():  # the evaluator has ruled out all but the pass, so that is played after all
            action, policy[-1] = len(policy) - 1, 1
        return float(root.values[0]), policy, int(action)

    def _next_search(
        self, row: int, game: RunningGame, board: Any, path: list[int] | None
    ) -> list[Assignment]:
        options, arrays, mask = self._options, self.trees._arrays, board.legal_mask()
        is_full = self._rng.random() < options.full_share
        # Visits from earlier searches, which had other noise or none, would distort the policy target.
        tree = self.trees._tree_after(row, None if is_full else path)
        tree.halving_budget = options.simulations if is_full else options.fast_simulations
        mask[-1] = np.count_nonzero(board.stones) >= game.stones_to_pass or not mask[:-1].any()
        alpha = options.alpha / (mask.sum() if options.shares_alpha else 1)
        gammas = self._rng.standard_gamma(alpha, len(mask))
        return [
            _assign(self.trees.roots, row, board),
            _assign(self.trees._trees, row, tree),
            _assign(arrays.simulations_left, row, tree.halving_budget),
            _assign(arrays.explores, row, is_full),
            _assign(arrays.allowed[row], -1, mask[-1]),
            _assign(arrays.gammas, row, np.maximum(gammas, targets.SMALLEST_GAMMA)),
            _assign(arrays.gumbels, row, is_full * self._rng.gumbel(0, options.gumbel_scale, len(mask))),
        ]
