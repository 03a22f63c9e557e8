from collections.abc import Callable, Iterable
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from ponnuki._core.board import BoardCore
from ponnuki._encodings import Encoding
from ponnuki._support.types import Array

def use_avx2(wanted: bool) -> None: ...

@final
class BatchCore:
    def __new__(
        cls,
        count: int,
        blank: BoardCore,
        encoding: Encoding,
        autoreset: bool,
        threads: int,
        stream: int,
        judge: Callable[[Any], float],
    ) -> Self: ...
    def step(self, actions: Array, out: tuple[Array, ...]) -> None: ...
    def reset(self, rows: Array, out: tuple[Array, ...]) -> None: ...
    def sample(self, eyes: bool, passes: bool) -> NDArray[np.intp]: ...
    def read(self, rows: Iterable[int]) -> tuple[list[Any], int]: ...
    def write(self, row: int, board: BoardCore, is_finished: bool) -> None: ...
