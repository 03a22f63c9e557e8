from typing import Self, final

from ponnuki._common.encodings import Encoding
from ponnuki._core.board.core import BoardCore
from ponnuki._support.types import Array

@final
class Encoder:
    def __new__(cls, encoding: Encoding) -> Self: ...
    @property
    def encoding(self) -> Encoding: ...
    def one(self, board: BoardCore, k: int, out: Array | None) -> Array: ...
    def many(self, boards: list[BoardCore], symmetries: Array, planes: Array, masks: Array) -> None: ...

__pyx_capi__: dict[str, object]

def observe_globals(boards: list[BoardCore], out: Array) -> None: ...
