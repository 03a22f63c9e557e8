"""Tree searches, in a loop. search/_search.py checks the arguments."""

from __future__ import annotations

import collections
import dataclasses
import functools
import operator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ponnuki._encodings import GLOBALS
from ponnuki._fallback.features.encoder import Encoder, observe_globals
from ponnuki._fallback.search import nodes as tree
from ponnuki._fallback.search.nodes import Edge, Node
from ponnuki._mcts import options as searching
from ponnuki._support.seeds import mix
from ponnuki.symmetry import sources_for

if TYPE_CHECKING:
    from collections.abc import Callable

    from ponnuki._fallback.board import BoardCore
    from ponnuki._support.types import Array, Mask

    Path = list[tuple[Node, int]]
    Losses = dict[Node, collections.Counter[int]]
    Change = Callable[[], object]

_MAX_SETTLED = 256  # simulations that need no evaluation, for one row in one batch


class Leaf(NamedTuple):
    row: int
    path: Path  # empty for a root
    board: BoardCore
    symmetry: int


@dataclasses.dataclass(eq=False)
class Pending:
    roots: tuple[BoardCore, ...]
    leaves: list[Leaf] = dataclasses.field(default_factory=list)
    settled: int = 0
    was_updated: bool = False

    @property
    def count(self) -> int:
        return len(self.leaves)


@dataclasses.dataclass
class Grove:
    stream: int
    root: Node | None = None
    size: int = 0
    has_noise: bool = False
    candidates: dict[int, int] | None = None
    simulations: int = 0


def _commit(changes: list[Change]) -> None:
    """Make all of these changes, even through a Ctrl-C. Each can safely be made twice."""
    try:
        for change in changes:
            change()
    except BaseException:
        for change in changes:
            change()
        raise


def _set(target: Any, key: int | str, value: object) -> Change:
    setter: Callable[..., None] = setattr if isinstance(key, str) else operator.setitem
    return functools.partial(setter, target, key, value)


class SearchCore:
    def __init__(
        self, boards: list[Any], options: searching.Options, remaining: Array, gammas: Array, gumbels: Array
    ) -> None:
        self.roots: tuple[BoardCore, ...] = tuple(boards)
        self._options, self._remaining, self._gammas, self._gumbels = options, remaining, gammas, gumbels
        self._groves = [Grove(mix(options.key + row)) for row in range(len(boards))]
        self._sources = sources_for(boards[0].shape)
        self._out: list[Pending] = []
        self._turn = 0

    def withdraw(self, batch: Pending | None) -> None:
        self._out = [other for other in self._out if batch not in (None, other)]

    def _leaves_out(self) -> dict[int, list[Leaf]]:
        by_row = collections.defaultdict(list)
        for batch in self._out:
            for leaf in batch.leaves:
                by_row[leaf.row].append(leaf)
        return by_row

    def _wanted(self, row: int, out: list[Leaf]) -> int:
        """`remaining` goes down here only when a simulation ends, so those that are out are taken off."""
        if self.roots[row].is_over:
            return 0
        if self._groves[row].root is None:
            return int(not out)
        return max(int(self._remaining[row]) - sum(bool(leaf.path) for leaf in out), 0)

    def _share_out(self, wanted: list[int], room: int) -> list[int]:
        """Divide a batch evenly among the rows that want leaves."""
        if not room:
            return [min(leaves, 1) for leaves in wanted]
        count = wanting = len(wanted)
        shares = [0] * count
        while wanting and room:
            portion = max(1, room // wanting)
            for row in [*range(self._turn, count), *range(self._turn)]:
                more = min(wanted[row] - shares[row], portion, room)
                shares[row], room = shares[row] + more, room - more
                if more and not room:
                    self._turn = (row + 1) % count
            wanting = sum(map(operator.gt, wanted, shares))
        return shares

    def select(self, room: int) -> tuple[Pending, Array, Array, Mask, Array | None]:
        batch, out = Pending(self.roots), self._leaves_out()
        shares = self._share_out([self._wanted(row, out[row]) for row in range(len(self.roots))], room)
        for row, share in enumerate(shares):
            self._fill_share(batch, row, share, out[row])
        encoding, board = self._options.encoding, self.roots[0]
        planes = np.empty((batch.count, *encoding.shape_for(board.shape)), encoding.dtype)
        masks = np.empty((batch.count, board.pass_action + 1), bool)
        globals_ = np.empty((batch.count, GLOBALS), np.float32) if encoding.has_globals else None
        if globals_ is not None:
            observe_globals([leaf.board for leaf in batch.leaves], globals_)
        if batch.leaves:
            rows, _, boards, ks = zip(*batch.leaves, strict=True)
            Encoder(encoding).many(list(boards), np.array(ks), planes.reshape(len(rows), -1), masks)
            self._out = [*self._out, batch]
        return batch, np.array([leaf.row for leaf in batch.leaves], np.intp), planes, masks, globals_

    def _fill_share(self, batch: Pending, row: int, share: int, out: list[Leaf]) -> None:
        grove, settled = self._groves[row], 0
        losses: Losses = collections.defaultdict(collections.Counter)
        for node, action in (step for leaf in out for step in leaf.path):
            losses[node][action] += 1
        while share and settled < _MAX_SETTLED and self._wanted(row, out):
            path, value = self._descend(row, losses)
            if path is None:
                break
            board = self._board_after(row, path)
            if board.is_over:
                value = float(self._options.judge(board).winner * board.player)
            if value is not None:
                _commit(self._backing_up(row, path, value, None))
                settled += 1
                continue
            k = mix(grove.stream) % len(self._sources) if self._options.symmetries else 0
            grove.stream, share = grove.stream + 1, share - 1
            out.append(Leaf(row, path, board, k))
            batch.leaves.append(out[-1])
            for node, action in path:
                losses[node][action] += 1
        batch.settled += settled

    def _board_after(self, row: int, path: Path) -> BoardCore:
        board = self.roots[row].copy()
        for _, action in path:
            board.play(action)
        return board

    def _descend(self, row: int, losses: Losses) -> tuple[Path | None, float | None]:
        """Return a simulation's path, or None if it is blocked; and its value, if a full tree has it."""
        grove, options = self._groves[row], self._options
        node, path = grove.root, []
        if node is None:
            return [], None
        action = self._choose_at_root(row, node, losses[node])
        while action is not None:
            path.append((node, action))
            if (child := node.child(action)) is None:
                self._add_edges(grove, node, [action])
                return path, None
            node = child
            action = tree.choose_by_puct(node, losses[node], options, grove.size < options.max_nodes)
        return (path, node.value) if path and not losses[node] else (None, None)

    def _add_edges(self, grove: Grove, node: Node, actions: list[int]) -> None:
        new = [_set(node.edges, action, Edge()) for action in actions if action not in node.edges]
        _commit([*new, _set(grove, "size", grove.size + len(new))])

    def _choose_at_root(self, row: int, root: Node, pending: dict[int, int]) -> int | None:
        grove, options = self._groves[row], self._options
        if options.noise_weight and not grove.has_noise:
            priors = tree.with_noise(root.priors, self._gammas[row], options.noise_weight)
            _commit([_set(root, "priors", priors), _set(grove, "has_noise", True)])
        if not options.halves:
            return tree.choose_by_puct(root, pending, options, True)
        if grove.candidates is None:
            grove.candidates = tree.draw_candidates(root, self._gumbels[row])
        self._add_edges(grove, root, list(grove.candidates))
        return tree.choose_by_halving(root, pending, grove.candidates, self._gumbels[row], grove.simulations)

    def _backing_up(self, row: int, path: Path, value: float, new: Node | None) -> list[Change]:
        """Return the changes that end a simulation. The value is for the player to move at its end."""
        grove = self._groves[row]
        if not path:
            return [] if grove.root else [_set(grove, "root", new), _set(grove, "size", 1)]
        changes = [_set(self._remaining, row, self._remaining[row] - 1)]
        for node, action in reversed(path):
            edge, value = node.edges[action], -value
            changes.append(
                _set(node.edges, action, Edge(edge.visits + 1, edge.total + value, edge.child or new))
            )
        return changes

    def update(self, batch: Pending, logits: Array, values: Array) -> None:
        searching.check_batch(batch.roots is self.roots, batch.was_updated)
        if not batch.leaves:
            return
        passing = self.roots[0].pass_action
        sources = np.array([[*self._sources[leaf.symmetry], passing] for leaf in batch.leaves])
        masks = np.array([leaf.board.legal_mask() for leaf in batch.leaves])
        searching.check_evaluations(logits, values, np.take_along_axis(masks, sources, axis=1))
        upright = np.empty_like(logits)
        np.put_along_axis(upright, sources, logits, axis=1)
        batch.was_updated = True
        self.withdraw(batch)
        for leaf, leaf_logits, mask, value in zip(batch.leaves, upright, masks, values.tolist(), strict=True):
            node = Node(tree.priors_from(leaf_logits, mask), value)
            _commit(self._backing_up(leaf.row, leaf.path, value, node))

    def path(self, batch: Pending, index: int) -> tuple[int, list[int], int]:
        searching.check_batch(batch.roots is self.roots, False)
        leaf = batch.leaves[index]
        return leaf.row, [action for _, action in leaf.path], leaf.symmetry

    def move_roots(self, changes: list[tuple[int, Any, list[int] | None]]) -> None:
        boards, groves = list(self.roots), self._groves.copy()
        for row, board, path in changes:
            boards[row], root = board, None if path is None else groves[row].root
            for action in path or ():
                root = root and root.child(action)
            if path != []:
                groves[row] = Grove(groves[row].stream, root, root.size() if root else 0)
        _commit([_set(self, "_out", []), _set(self, "roots", tuple(boards)), _set(self, "_groves", groves)])

    def start_halving(self, rows: Array, simulations: Array) -> None:
        for row, count in zip(rows.tolist(), simulations.tolist(), strict=True):
            self._groves[row].candidates, self._groves[row].simulations = None, count

    def read_roots(self, rows: Array, visits: Array, means: Array, priors: Array, values: Array) -> None:
        for index, row in enumerate(rows.tolist()):
            if root := self._groves[row].root:
                visits[index], means[index] = root.statistics()
                priors[index], values[index] = root.priors, (root.value, root.mean())

    def line(self, row: int, action: int) -> list[int]:
        moves, root = [], self._groves[row].root
        node = root and root.child(action)
        while node:
            ranks = {
                move: (edge.visits, edge.total, -move) for move, edge in node.edges.items() if edge.visits
            }
            if not ranks:
                break
            moves.append(max(ranks, key=ranks.__getitem__))
            node = node.child(moves[-1])
        return moves

    def census(self, row: int) -> tuple[int, int]:
        return self._groves[row].size, len(self._leaves_out()[row])
