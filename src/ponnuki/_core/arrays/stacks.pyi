from typing import Any

from ponnuki._support.types import Array, Stones

def step_stack(
    boards: Array,
    players: Array,
    actions: Array,
    passes: Array,
    move_counts: Array,
    max_moves: int | None,
    allows_suicide: bool,
    out: None,
) -> Any: ...
def mask_stack(
    boards: Stones, players: Array, history: list[Stones], ko_points: Array, allows_suicide: bool
) -> Any: ...
def ko_stack(boards: Stones, actions: Array, captured: Array) -> Any: ...
def area_stack(boards: Stones, komi: float) -> Any: ...
def holds_stones(boards: Array) -> bool: ...

__pyx_capi__: dict[str, object]
