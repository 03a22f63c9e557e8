from ponnuki._core.board import BoardCore
from ponnuki._encodings import Encoding
from ponnuki._support.types import Array, Events, Shape

def checksum(data: bytes) -> int: ...
def stored_events(blank: BoardCore, events: Events) -> bytes: ...
def read_positions(
    index: Array,
    words: Array,
    shape: Shape,
    encoding: Encoding,
    positions: Array,
    symmetries: Array,
    images: Array,
    out: dict[str, Array],
) -> int | None: ...
def use_avx2(wanted: bool) -> None: ...
