"""Reads out a group: its status, and the line of best play."""

import dataclasses
from typing import Any, Literal

from ponnuki._analysis.enclosure import Enclosure, Region, enclosed_groups
from ponnuki._analysis.position import Position
from ponnuki._analysis.problem import MAX_POINTS, Answer, Problem, graph_size
from ponnuki._analysis.reading import Proof, Reading
from ponnuki._common.bitboards import actions_in, from_mask
from ponnuki._common.solver import NO_POINT, State
from ponnuki._support.constants import COLOR_NAMES
from ponnuki._support.types import Shape, Stones
from ponnuki.coordinates import repr_with_vertices

Status = Literal["alive", "dead", "ko", "unknown"]
Reason = Literal["open board", "budget", "region too large"]
KO_THREATS = 5  # a result that so many threats cannot change does not depend on a ko
_GLANCE_NODES = 2000  # for each side, to see whether a group is settled
_MAX_GLANCES = 8  # groups
_MAX_CHAINS_TRIED = 3
_SPARE_NODES = 100_000  # for each search that only improves the line, beyond what the status took
_MAX_TARGET_POINTS = 40  # of the solver's, so that a group of many chains leaves room to play in


@dataclasses.dataclass(frozen=True, kw_only=True)
class Solution:
    """What `Board.solve` found about the group at `target`.

    `status` is "alive" (seki included), "dead", "ko" or "unknown". If it is unknown, `reason` is "open
    board", "budget" or "region too large". In a ko, `first_threat` is the colour that must find the first ko
    threat, or None if that is unknown. `line` is best play as actions, from the mover's first move until the
    result is plain or a ko is taken. `nodes` is the number of positions searched.

    The points of `region` were read, and `exits` are the empty points just outside. The status holds whatever
    happens out there, as long as the stones in `safe` cannot be captured. `stones` and `player` are the
    position that was solved.
    """

    status: Status
    line: list[int]
    target: int
    reason: Reason | None = None
    first_threat: int | None = None
    nodes: int
    region: list[int] = dataclasses.field(repr=False)
    safe: list[int] = dataclasses.field(repr=False)
    exits: list[int] = dataclasses.field(repr=False)
    shape: Shape = dataclasses.field(repr=False)
    stones: Stones = dataclasses.field(repr=False, compare=False)
    player: int = dataclasses.field(repr=False)

    def __repr__(self) -> str:
        return repr_with_vertices(self, self.shape, ("line", "target"))

    def to_svg(self, **options: Any) -> str:
        """Return a picture of the problem, with the line numbered, a triangle on `target`, and the status.

        The options are those of `Outcome.to_svg`.
        """
        from ponnuki._diagrams import figures, svg

        moves = [(self.player * (-1) ** number, action) for number, action in enumerate(self.line)]
        mover, owner = COLOR_NAMES[self.player], COLOR_NAMES[self.stones.item(self.target)]
        caption = f"{mover} to play\n{owner}'s group: {self.status}"
        if self.reason:
            caption += f" ({self.reason})"
        if self.first_threat:
            caption += f", and {COLOR_NAMES[self.first_threat]} must find the first threat"
        drawn: dict[str, Any] = {"marks": {self.target: "triangle"}, "caption": caption, "crop": "auto"}
        figure = figures.figure(self.stones, moves, 1, options.get("coordinates", True))
        return svg.render_result(figure, drawn, options)

    def _repr_svg_(self) -> str:
        return str(self.to_svg())


def solve(position: Position, stone: int | None, limit: int, max_nodes: int) -> Solution:
    """Return `Board.solve` for a private copy of a board. Only the points of `limit` may be played."""
    stones, player = position.board.stones, position.board.player
    if stone is None:
        enclosure, nodes = _group_in_question(position, limit, max_nodes // 2)
        targets = _targets_of(position, enclosure)
    else:
        targets = position.chains(1 << stone)[0]
        enclosure, nodes = Enclosure(position, targets), 0
    reading = Reading(position, enclosure, player, limit=limit, budget=max_nodes - nodes)
    status, proof, first_threat = _status(reading, targets)
    if proof and status == "alive":
        proof = _for_one_chain(reading, proof)
    line, survivors = _line(reading, proof, status) if proof else ([], targets)
    if stone is None:
        stone = actions_in(position.largest_first(survivors)[0])[0]
    region = proof.region if proof else reading.last_region or Region(0, 0)
    border = position.grid.border(region.points)
    return Solution(
        status=status,
        line=line,
        target=stone,
        reason=None if proof else _reason(reading, targets),
        first_threat=first_threat,
        nodes=nodes + reading.nodes,
        region=actions_in(region.points),
        safe=actions_in(region.walls),
        exits=actions_in(border & position.empty),
        shape=position.grid.shape,
        stones=stones,
        player=player,
    )


def _group_in_question(position: Position, limit: int, max_nodes: int) -> tuple[Enclosure, int]:
    """Return the likeliest group that is not plainly settled, and the nodes that it took to find."""
    enclosures, nodes = enclosed_groups(position, limit), 0
    if not enclosures:
        raise ValueError("there is no stone to solve for")
    least_size = enclosures[0].group.bit_count() / 2
    rivals = [rival for rival in enclosures[:_MAX_GLANCES] if rival.group.bit_count() >= least_size]
    if len(rivals) == 1 or rivals[0].is_open:
        return rivals[0], 0
    for enclosure in rivals:
        for player in (position.board.player, -position.board.player):
            budget, targets = min(_GLANCE_NODES, max_nodes - nodes), _targets_of(position, enclosure)
            glance = Reading(position, enclosure, player, limit=limit, budget=budget)
            proof, nodes = glance.prove(targets, KO_THREATS), nodes + glance.nodes
            if proof and not proof.mover_wins:
                break
        else:
            return enclosure, nodes
    return rivals[0], nodes


def _targets_of(position: Position, enclosure: Enclosure) -> int:
    """Return a whole group, or only its largest chain if the solver has no room for all."""
    fits = graph_size(position, enclosure.group, enclosure.group) <= _MAX_TARGET_POINTS
    return enclosure.group if fits else position.largest_first(enclosure.group)[0]


def _status(reading: Reading, targets: int) -> tuple[Status, Proof | None, int | None]:
    """Return the status, the proof of the mover's best result, and who must find the first ko threat."""
    # The first proof gives the opponent every ko, and the second gives the mover every ko.
    for threats in (-KO_THREATS, KO_THREATS):
        proof = reading.prove(targets, threats)
        if proof is None:
            return "unknown", None, None
        if proof.mover_wins == (threats < 0):
            return "dead" if proof.mover_wins == reading.attacks else "alive", proof, None
    assert proof is not None
    mover, first_threat = reading.position.board.player, None
    if without_threats := reading.prove(targets, 0):
        first_threat = -mover if without_threats.mover_wins else mover
        proof = without_threats if without_threats.mover_wins else proof
    # The best ko is the one that takes the fewest threats to win.
    for threats in range(1 if first_threat == mover else -1, proof.threats):
        answer = reading.search(proof.problem, threats, reading.nodes + _SPARE_NODES)
        if answer.attacker_wins == reading.attacks:
            return "ko", proof._replace(threats=threats, answer=answer), first_threat
    return "ko", proof, first_threat


def _for_one_chain(reading: Reading, proof: Proof) -> Proof:
    """Return the proof that some one chain of a living group lives, or else the group's own.

    Wherever it can, `Solution.target` then names a stone that no attack captures.
    """
    chains, spare_nodes = reading.position.largest_first(proof.targets), reading.nodes + _SPARE_NODES
    if len(chains) == 1:
        return proof
    for chain in chains[:_MAX_CHAINS_TRIED]:
        alone = reading.prove(chain, proof.threats, spare_nodes)
        if alone and alone.mover_wins == proof.mover_wins:
            return alone
    return proof


def _line(reading: Reading, proof: Proof, status: Status) -> tuple[list[int], int]:
    """Return the line of best play, and the targets that are not given up in it."""
    problem, answer, threats = proof.problem, proof.answer, proof.threats
    graph, board, spare_nodes = problem.graph, reading.position.board.copy(), reading.nodes + _SPARE_NODES
    if status == "alive":
        # Two eyes are better than a seki, so the mover plays for its better kind of life, if it can get it.
        eyes, eye_threats = Problem(graph, needs_two_eyes=True), 0 if reading.attacks else threats
        better = reading.search(eyes, eye_threats, spare_nodes)
        if better.attacker_wins == reading.attacks and better.action not in (None, graph.pass_action):
            if reading.attacks:  # the owner still has to answer, and against every ko threat
                answer = better._replace(after=better.after._replace(threats=threats))
            else:
                problem, answer = eyes, better
    if status != "ko" and proof.mover_wins and answer.action is not None and answer.after.ko != NO_POINT:
        # Taking a ko only puts off the real move, unless nothing else works.
        direct = reading.search(problem, threats, spare_nodes, banned=1 << answer.action)
        answer = direct if direct.attacker_wins == answer.attacker_wins else answer
    line, survivors = list[int](), proof.targets
    while answer.action is not None and answer.action != graph.pass_action and board.is_legal(answer.action):
        board.play(answer.action)
        line.append(answer.action)
        if status == "alive":
            survivors = graph.on_board(answer.after.targets)
        # A stone at the edge of the region may have liberties that the reading did not count.
        stones = graph.numbered(from_mask(board.stones != 0))
        if answer.after.ko != NO_POINT or stones & ~(answer.after.attackers | answer.after.defenders):
            break
        if status == "ko" and answer.after.is_attackers_turn != reading.attacks:
            answer = _keeping_the_ko(reading, problem, answer.after, spare_nodes)
        else:
            answer = reading.search_from(problem, answer.after, spare_nodes)
    return line or [graph.pass_action], survivors


def _keeping_the_ko(reading: Reading, problem: Problem, state: State, max_nodes: int) -> Answer:
    """Return a move for the side that has too few ko threats: one that would win if it had more."""
    sign = 1 if state.is_attackers_turn else -1
    for threats in (state.threats + sign, sign * KO_THREATS):
        answer = reading.search_from(problem, state._replace(threats=threats), max_nodes)
        if answer.attacker_wins == state.is_attackers_turn:
            return answer._replace(after=answer.after._replace(threats=state.threats))
    return Answer(None, None, state)


def _reason(reading: Reading, targets: int) -> Reason:
    if reading.enclosure.is_open:
        return "open board"
    if graph_size(reading.position, targets, reading.enclosure.inside) > MAX_POINTS:
        return "region too large"
    return "budget" if reading.nodes >= reading.budget else "open board"
