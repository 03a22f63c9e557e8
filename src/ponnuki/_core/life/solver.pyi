from typing import TypeAlias

from typing_extensions import disjoint_base

# The attacker's stones, the defender's, the ko point, whether it is the attacker's turn, and the ko threats.
_Position: TypeAlias = tuple[int, int, int, bool, int]

@disjoint_base
class Solver:
    def __new__(
        cls,
        neighbors: list[int],
        anchors: tuple[int, int],
        key_stones: int,
        needs_two_eyes: bool,
        max_nodes: int,
    ) -> Solver: ...
    @property
    def nodes(self) -> int: ...
    def solve(self, start: _Position) -> tuple[bool | None, int | None, _Position]: ...
