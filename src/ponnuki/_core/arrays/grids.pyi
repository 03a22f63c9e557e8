from ponnuki._support.types import ArrayLike, Stones

def read_stones(board: ArrayLike, name: str) -> Stones: ...

__pyx_capi__: dict[str, object]
