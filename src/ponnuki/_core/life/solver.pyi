from typing_extensions import disjoint_base

from ponnuki._common.solver import LifeGraph, State

@disjoint_base
class Solver:
    def __new__(cls, graph: LifeGraph, needs_two_eyes: bool) -> Solver: ...
    @property
    def nodes(self) -> int: ...
    def solve(
        self, start: State, max_nodes: int, banned: int
    ) -> tuple[bool | None, int | None, tuple[int, int, int, int, bool, int]]: ...
