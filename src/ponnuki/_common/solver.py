"""What the life-and-death solver is given. A set of points is an integer, with a bit for each."""

from typing import NamedTuple, Protocol

NO_POINT = -1  # a pass, or no ko


class LifeGraph(Protocol):
    """The points of a problem. _core/life/position.pxd says what these mean."""

    neighbors: list[int]
    anchors: list[int]  # the attacker's, and the defender's
    inside: int
    key_stones: int


class State(NamedTuple):
    """A position on a graph."""

    attackers: int
    defenders: int
    targets: int  # those that have not been captured
    ko: int  # the point where the player to move may not take back without a threat
    is_attackers_turn: bool
    threats: int  # the ko threats left: the attacker's if positive, and the defender's if negative
