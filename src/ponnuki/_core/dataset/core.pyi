from ponnuki._core.board.core import BoardCore
from ponnuki._core.features.encoder import Encoder
from ponnuki._support.types import Array, Events, Shape

def checksum(data: bytes) -> int: ...
def stored_events(blank: BoardCore, events: Events) -> bytes: ...
def read_positions(
    parts: list[tuple[Array, Array] | None],
    part_numbers: Array,
    positions: Array,
    shape: Shape,
    encoder: Encoder,
    symmetries: Array,
    images: Array,
    out: dict[str, Array],
) -> int | None: ...
