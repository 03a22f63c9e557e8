"""The games of one board size in one folder. A data set is one or more of these, end to end."""

from pathlib import Path
from typing import Any

import numpy as np

from ponnuki._common import events
from ponnuki._common import packed_format as packed
from ponnuki._support import checks
from ponnuki._support.types import Array, FilePath, Mask, Shape
from ponnuki.board import Board
from ponnuki.dataset import _folder, _store, _targets

_HASHED_EVENTS = 64


class Folder:
    """A folder of packed games, with its manifest read and its files found."""

    def __init__(self, path: FilePath) -> None:
        self.manifest = _folder.read_manifest(path, {"packed": str}, is_packed=True)
        self.path, self.is_self_play = Path(path).absolute(), self.manifest["packed"] == _folder.SELF_PLAY
        self.stores = self._find_stores()

    def _find_stores(self) -> dict[Shape, _store.Store]:
        """Return the stores by board size. Refuse a folder that has lost any, or has another pack's."""
        folder, sizes = self.path, self.manifest.get("sizes", [])
        if not _folder.fits(sizes, [{"shape": [int]}]) or not (self.is_self_play or "sizes" in self.manifest):
            raise _store.damaged(folder / _folder.MANIFEST, "it does not list the sizes")
        listed = [
            _store.Store(folder, checks.shape(size["shape"]), int(size.get("serial", 1))) for size in sizes
        ]
        if self.is_self_play:
            for store in listed:
                store.read_counts()
            # A writer lists a size only once its first games are in.
            return {shape: _store.Store(folder, shape) for shape in _store.shapes_in(folder)}
        if [store.summary() for store in listed] != sizes:
            raise _store.damaged(
                folder, f"its files are not those that {_folder.MANIFEST} lists; pack it again"
            )
        return {store.shape: store for store in listed}


class Part:
    """The first `counts` games of a size in a folder, or by default all that it has now."""

    def __init__(self, folder: Folder, shape: Shape, counts: _store.Counts | None = None) -> None:
        store = folder.stores.get(shape)
        now = store.read_counts() if store else _store.Counts()
        self.path, self.shape, self.counts = folder.path, shape, now if counts is None else counts
        if now.games < self.counts.games:
            raise ValueError(f"{self.path} has fewer games than when it was pickled")
        if self.counts.games and now != self.counts and not folder.is_self_play:
            raise ValueError(f"{self.path} has been packed again since this was pickled; open it again")
        # A writer lists its targets before its games, so a manifest that is read after the counts has them.
        manifest = (
            _folder.read_manifest(self.path, {}, is_packed=True) if folder.is_self_play else folder.manifest
        )
        is_new = manifest["format"] >= 2
        self.has_policies = folder.is_self_play
        self.has_ownership = bool(is_new and (folder.is_self_play or manifest.get("games_with_ownership")))
        self.layout = layout_in(manifest, self.path, shape)
        self.mapped = None
        if store and self.counts.games:
            self.mapped = _store.Mapped(store, self.counts, has_sources=is_new and not folder.is_self_play)

    def _heads(self) -> tuple[Array, Array, Array]:
        """Return the stored words, and for each game its first word and its number of moves."""
        if self.mapped is None:
            return np.zeros(1, "<u4"), np.zeros(0, np.int64), np.zeros(0, np.int64)
        self.mapped.check_lengths()
        entries = self.mapped.index.view("<i8").reshape(-1, 2)
        moves = np.diff(entries[:, 0])
        if not ((moves > 0) & (moves <= self.counts.positions)).all():
            raise _store.damaged(self.mapped.paths[0], "its entries are out of order")
        return self.mapped.words.view("<u4"), entries[:-1, 1], moves

    def policy_mask(self) -> Mask:
        words, starts, moves = self._heads()
        first_positions = np.cumsum(moves) - moves
        end_lists = starts + packed.HEAD_WORDS + words.take(starts + packed.EVENTS_WORD, mode="clip")
        places = np.repeat(end_lists - first_positions, moves) + np.arange(self.counts.positions)
        ends = words.take(places, mode="clip")
        lengths = np.diff(ends, prepend=np.uint32(0))
        lengths[first_positions] = ends[first_positions]
        has_policies = (words.take(starts + packed.FLAGS_WORD, mode="clip") & packed.HAS_POLICIES) != 0
        mask: Mask = np.repeat(has_policies, moves) & (lengths > packed.CHECKSUM_WORDS)
        return mask

    def games_mask(self, share: float, key: int) -> Mask:
        """Return the positions of about `share` of the games.

        They are chosen by a hash of their first moves, so a game is on the same side however it was packed.
        """
        words, starts, moves = self._heads()
        lengths = words.take(starts + packed.EVENTS_WORD, mode="clip")
        draws = np.full(len(starts), key, np.uint64)
        for number in range(_HASHED_EVENTS):
            event = words.take(starts + packed.HEAD_WORDS + number, mode="clip") & packed.EVENT_MASK
            draws += np.where(number < lengths, event, 0).astype(np.uint64)
            draws *= np.uint64(0x9E3779B97F4A7C15)
            draws ^= draws >> np.uint64(32)
        return np.repeat((draws >> np.uint64(11)) < share * 2**53, moves)

    def board(self, game: int, move: int) -> Board:
        """Return a game before one of its moves. The caller has read that position, so the game is intact."""
        assert self.mapped is not None
        words = self.mapped.words.view("<u4")[self.mapped.index.view("<u8")[(2 * game) + 1] :]
        head = packed.head_of(words)
        history = (words[packed.HEAD_WORDS :][: head.events] & packed.EVENT_MASK).astype(np.int32)
        now = np.flatnonzero(events.are_moves(history))[move]
        terms: dict[str, Any] = {"komi": head.komi, "handicap": head.handicap}
        board = Board.from_events(history[:now], self.shape, head.rules, **terms)
        if board.is_over:
            board.resume()
        if board.player != (player := events.unpack(int(history[now]))[1]):
            board.player = player
        return board


def layout_in(manifest: dict[str, Any], folder: Path, shape: Shape) -> _targets.Layout:
    """Return the targets that a manifest lists for a board size."""
    layouts = manifest.get("targets", {})
    layout: Any = layouts.get(f"{shape[0]}x{shape[1]}", []) if isinstance(layouts, dict) else None
    if not _folder.fits(layout, _targets.LAYOUT_SCHEMA):
        raise _store.damaged(folder / _folder.MANIFEST, "its list of targets is wrong")
    return list(layout)
