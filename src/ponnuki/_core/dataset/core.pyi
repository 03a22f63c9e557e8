from ponnuki._core.board.core import BoardCore
from ponnuki._core.features.encoder import Encoder
from ponnuki._support.types import Array, Events, Shape

def checksum(data: bytes) -> int: ...
def stored_events(blank: BoardCore, events: Events) -> bytes: ...
def read_positions(
    index: Array,
    words: Array,
    shape: Shape,
    encoder: Encoder,
    positions: Array,
    symmetries: Array,
    images: Array,
    out: dict[str, Array],
) -> int | None: ...
