from typing import Any

from ponnuki._support.types import Array, Mask, Stones

# These two are compiled for each dtype, so their parameters cannot be inspected.
step_rows: Any
holds_stones: Any

def mask_rows(
    boards: Stones, players: Array, history: list[Stones], ko_points: Array, allows_suicide: bool, masks: Mask
) -> int: ...
def area_rows(boards: Stones, areas: Array) -> None: ...
def ko_rows(boards: Stones, actions: Array, captured: Array, points: Array) -> int: ...
def use_avx2(wanted: bool) -> None: ...
