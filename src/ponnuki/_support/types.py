"""Type aliases. The modules that `import ponnuki` loads name them only for type checkers, to stay quick."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

__all__ = ["ArrayLike", "DTypeLike"]

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Stones: TypeAlias = NDArray[np.int8]
Events: TypeAlias = NDArray[np.int32]
Shape: TypeAlias = tuple[int, int]
Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Move: TypeAlias = SupportsIndex | str | Sequence[SupportsIndex]
MaxMoves: TypeAlias = SupportsIndex | Literal["auto"] | None
Seed: TypeAlias = "SupportsIndex | np.random.Generator | None"  # quoted, since NumPy loads `random` late
RulesName: TypeAlias = Literal[
    "tromp-taylor", "chinese", "chinese-ogs", "chinese-kgs", "japanese", "korean", "aga", "bga", "french",
    "aga-button", "new-zealand", "ing", "stone-scoring", "ancient-territory",
]  # fmt: skip
FeatureName: TypeAlias = Literal[
    "own", "opponent", "empty", "ones", "black_to_move", "liberties", "last_moves", "ko", "legal",
    "would_capture", "ladders", "pass_alive", "passed",
]  # fmt: skip
EncodingName: TypeAlias = Literal["alphazero", "pgx", "leela", "openspiel", "katago"] | Sequence[FeatureName]
MarkName: TypeAlias = Literal["triangle", "square", "circle", "cross", "selected"]
Crop: TypeAlias = tuple[Move, Move] | Literal["auto"] | None
RenderMode: TypeAlias = Literal["ansi", "human", "rgb_array"]
Integer: TypeAlias = int | np.integer[Any]
Integers: TypeAlias = Array | Sequence[Integer | None]
FilePath: TypeAlias = str | PathLike[str]
StackResult: TypeAlias = tuple[Array, Stones, NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], Mask]
StepResult: TypeAlias = tuple[Array, int, int, int, int, bool]
