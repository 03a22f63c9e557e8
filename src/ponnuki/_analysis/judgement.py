"""Which chains are dead, going by tactical playouts, by reading, and by the borders that would be left."""

import functools
import itertools
import math
from collections.abc import Iterable

import numpy as np

from ponnuki._analysis.enclosed import Reading
from ponnuki._analysis.position import Position
from ponnuki._backend import core
from ponnuki._common.bitboards import actions_in, from_mask
from ponnuki._support.types import Array

# A chain's *life* is the mean of its points' owners over the playouts, from -1 (taken) to 1 (kept).
_CLEAR_LIFE, _DOUBTFUL_LIFE = 0.7, 0.5
_ROUNDS = (8, 8, 16, 32)  # of playouts; another is run while any chain's life could still change its sign
_STANDARD_ERRORS = 2.8
_PLAYOUTS_PER_STONE = 24  # a small chain in doubt is not worth more
_FULL_AREA = 19 * 19  # a larger board gets fewer playouts, in proportion
# Playouts kill a large living group more often than they save a dead one, so a large one is favoured.
_LARGE_CHAIN_STONES, _LARGE_CHAIN_MIN_LIFE = 7, -0.3
# The open points that it takes to overrule the playouts on a doubtful chain, and on a merely unclear one.
_SMALL_GAP, _LARGE_GAP = 2, 8
_MAX_CLUSTERS = 24  # whose status is reconsidered
_MAX_FLIPS = 8  # chains of one cluster whose status is reconsidered alone
_MAX_OPEN_SHARE = 0.1  # of the board, in a finished game
_WIPE_OUT = 0.85  # the mean ownership at which one colour may be taken to own the whole board
_SUSPICIOUS_GAP = 5  # points; players would not have left so large a space to no one


class Judgement:
    """The fate of every chain of a position. `movers` are the players who share the start of the playouts.

    `dead` is a set of points, and `is_finished` tells whether the borders are closed once those are gone.
    """

    def __init__(self, position: Position, key: int, movers: list[int]) -> None:
        self._position, self._key, self._movers = position, key, movers
        self._owned, self._playouts = np.zeros(position.grid.shape, np.int64), 0
        self._add_playouts(_ROUNDS[0])
        self._life: dict[int, float] = {}  # of the chains that are still in question
        self._decided = position.settled
        self._measure_life()
        self._read()
        for wanted in _ROUNDS[1:]:
            if not any(map(self._needs_more_playouts, self._life)):
                break
            self._add_playouts(wanted)
            self._measure_life()

        guess = self._surely_dead | sum(filter(self._looks_dead, self._life))
        self._gaps = functools.cache(position.gaps)
        dead = self._close_borders(guess, _DOUBTFUL_LIFE, _SMALL_GAP)
        dead = self._close_borders(dead, _CLEAR_LIFE, _LARGE_GAP)
        # In mid-game most borders are open, and say nothing of life and death.
        self.is_finished = self._gaps(dead).bit_count() <= _MAX_OPEN_SHARE * position.grid.area
        if self.is_finished and self._is_one_sided(dead):
            # A few stones of one colour surround the whole board, but do not own it.
            self._add_playouts(_ROUNDS[-1])
            self.is_finished = bool(np.abs(self.ownership()).mean() >= _WIPE_OUT)
        self.dead = dead if self.is_finished else guess
        self._overruled = self.dead ^ guess

    def ownership(self) -> Array:
        """Return the mean owner of each point in the playouts, with what is certain put in its place."""
        position, ownership = self._position, self._owned / self._playouts
        for color, stones in position.stones.items():
            read_out = (self._reading.alive & stones) | (self._surely_dead & ~stones)
            certain = position.pass_alive[color] | read_out
            ownership[position.grid.to_mask(certain)] = color
        return ownership

    def doubtful(self) -> int:
        """Return the chains whose fate was close, and those that lie beside an open border.

        A lone stone in doubt is left out, since little depends on it.
        """
        close = self._less_sure_than(_DOUBTFUL_LIFE) | self._overruled | self._reading.unsettled
        beside_gaps = sum(self._position.chains(self._position.grid.beside(self._large_gaps)))
        return beside_gaps | sum(cluster for cluster in self._clusters(close) if cluster.bit_count() > 1)

    def behind_open_borders(self) -> int:
        """Return the stones that could connect to a large space which no one owns."""
        grid, stones = self._position.grid, self._position.stones
        reach = {color: grid.flood(self._large_gaps, grid.all & ~stones[-color]) for color in stones}
        return sum(reach[color] & stones[color] for color in stones)

    @functools.cached_property
    def _large_gaps(self) -> int:
        grid, gaps = self._position.grid, self._gaps(self.dead) if self.is_finished else 0
        return sum(gap for gap in grid.components(gaps, gaps) if gap.bit_count() >= _SUSPICIOUS_GAP)

    def _add_playouts(self, wanted: int) -> None:
        board = self._position.board
        count = max(min(wanted, (wanted * _FULL_AREA) // board.pass_action) // len(self._movers), 1)
        for mover in self._movers:
            board.player = mover
            core.run_playouts(board, self._key, True, np.empty(count), np.empty(count, np.int32), self._owned)
            self._key, self._playouts = (self._key + count) % 2**64, self._playouts + count

    def _measure_life(self) -> None:
        position, owned = self._position, self._owned.ravel().tolist()
        always_kept = from_mask(self._owned * position.board.stones == self._playouts)
        new_chains = position.chains(~(always_kept | self._decided | sum(self._life)))
        for chain in [*self._life, *new_chains]:
            kept = position.color_of(chain) * sum(map(owned.__getitem__, actions_in(chain)))
            self._life[chain] = kept / (self._playouts * chain.bit_count())

    def _read(self) -> None:
        """Have the solver settle what it can, and leave only the other chains to the playouts."""
        position, life = self._position, self._life
        dead = sum(stones & position.pass_alive[-color] for color, stones in position.stones.items())
        dead |= sum(chain for chain in life if not position.liberties(chain))  # only set-up can make one
        guess = dead | sum(chain for chain in life if life[chain] < 0)
        self._reading = Reading(position, guess, self._less_sure_than(_CLEAR_LIFE))
        self._surely_dead = dead | self._reading.dead
        self._decided |= self._surely_dead | self._reading.alive
        self._life = {chain: life[chain] for chain in life if not chain & self._decided}

    def _needs_more_playouts(self, chain: int) -> bool:
        if chain & self._reading.unsettled or self._playouts >= _PLAYOUTS_PER_STONE * chain.bit_count():
            return False
        return abs(self._life[chain]) < _STANDARD_ERRORS / math.sqrt(self._playouts)

    def _looks_dead(self, chain: int) -> bool:
        return self._life[chain] < (_LARGE_CHAIN_MIN_LIFE if chain.bit_count() >= _LARGE_CHAIN_STONES else 0)

    def _less_sure_than(self, limit: float) -> int:
        return sum(chain for chain, life in self._life.items() if abs(life) < limit)

    def _clusters(self, stones: int) -> Iterable[int]:
        """Return these stones in sets that touch, or that are linked by their liberties."""
        linked = stones | self._position.liberties(stones)
        return (part & stones for part in self._position.grid.components(stones, linked))

    def _is_one_sided(self, dead: int) -> bool:
        return not all(stones & ~dead for stones in self._position.stones.values())

    def _openness(self, dead: int) -> int:
        """Count the gaps that these dead stones leave. To wipe out a colour is no way to close a border."""
        return self._position.grid.area if self._is_one_sided(dead) else self._gaps(dead).bit_count()

    def _close_borders(self, dead: int, life_limit: float, least_gain: int) -> int:
        """Return the dead, with each cluster of unsure chains judged so as to leave the fewest gaps.

        Players leave no gaps in their borders, so that is the likeliest judgement.
        """
        for cluster in itertools.islice(self._clusters(self._less_sure_than(life_limit)), _MAX_CLUSTERS):
            while (wanted := self._openness(dead) - least_gain) >= 0:
                # Of two that leave as many gaps, it is likelier that fewer stones were given up.
                choices = self._other_outcomes(dead, cluster)
                best = min(choices, key=lambda choice: (self._openness(choice), choice.bit_count()))
                if self._openness(best) > wanted:
                    break
                dead = best
        return dead

    def _other_outcomes(self, dead: int, cluster: int) -> list[int]:
        """Return the dead if no one loses a fight, if either side does, or if one chain changes its fate."""
        elsewhere, position = dead & ~cluster, self._position
        outcomes = [elsewhere, *(dead ^ chain for chain in position.chains(cluster)[:_MAX_FLIPS])]
        for stones in position.stones.values():
            outcomes += [elsewhere | (cluster & stones), dead | (cluster & stones)]
        return outcomes
