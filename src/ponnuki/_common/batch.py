"""What both backends are told about a `Batch`, and the checks of what is passed to its `step`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ponnuki._support import checks

if TYPE_CHECKING:
    from ponnuki._common.encodings import Encoding
    from ponnuki._support.types import Array, ArrayLike, Shape

_SCALAR_FIELDS = {"player": "i1", "reward": "f4", "terminated": "?", "truncated": "?", "score": "f8"}


class BatchOptions(NamedTuple):
    komis: Array  # for each row's new games
    autoreset: bool
    threads: int
    key: int  # the random state of `sample`
    judge: Callable[[Any], float]  # returns the score of a finished board


class BatchArguments:
    """The checks for one batch.

    `outputs` has the shape and the dtype of each array of a Timestep, in the order that the core expects.
    """

    def __init__(self, count: int, shape: Shape, encoding: Encoding) -> None:
        self._count, self._pass_action = count, shape[0] * shape[1]
        self.outputs: dict[str, tuple[tuple[int, ...], np.dtype[Any]]] = {
            "observation": ((count, *encoding.shape_for(shape)), encoding.dtype),
            "legal_mask": ((count, self._pass_action + 1), np.dtype(bool)),
            **{name: ((count,), np.dtype(dtype)) for name, dtype in _SCALAR_FIELDS.items()},
        }
        if encoding.global_count:
            self.outputs["globals"] = ((count, encoding.global_count), np.dtype(np.float32))

    def read_actions(self, actions: ArrayLike) -> Array:
        """Return an integer for each row. The backend checks its range, unless the row's game is over."""
        array = np.asarray(actions)
        if array.shape != (self._count,):
            raise ValueError(f"actions must have shape ({self._count},), not {array.shape}")
        fits_the_core = array.dtype.kind == "i" or (array.dtype.kind == "u" and array.max() < 2**63)
        if not fits_the_core or checks.hides_a_bool(actions):
            array = checks.integers("actions", actions, self._pass_action)
        return array.astype(np.intp)

    def check_outputs(self, timestep: object) -> None:
        arrays = {
            f"out.{name}": checks.output(getattr(timestep, name), shape, dtype, f"out.{name}")
            for name, (shape, dtype) in self.outputs.items()
        }
        checks.disjoint(arrays)
