from collections.abc import Iterable
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from ponnuki._common.batch import BatchArguments, BatchOptions
from ponnuki._core.board.core import BoardCore
from ponnuki._core.features.encoder import Encoder
from ponnuki._support.types import Array, ArrayLike

@final
class BatchCore:
    def __new__(
        cls, blank: BoardCore, encoder: Encoder, arguments: BatchArguments, options: BatchOptions
    ) -> Self: ...
    def step(self, actions: ArrayLike, timestep: Any) -> None: ...
    def reset(self, rows: Array, timestep: Any) -> None: ...
    def sample(self, eyes: bool, passes: bool) -> NDArray[np.intp]: ...
    def read(self, rows: Iterable[int]) -> tuple[list[Any], int]: ...
    def write(self, row: int, board: BoardCore, is_finished: bool) -> None: ...
