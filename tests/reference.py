"""The rules written as naively as possible, sharing nothing with the package.

A position is a dict from (row, col) to 1, -1 or 0.
"""

import numpy as np


def from_array(array):
    return {point: int(color) for point, color in np.ndenumerate(array)}


def to_array(position):
    rows, cols = max(position)
    return np.array([position[point] for point in sorted(position)], np.int8).reshape(rows + 1, cols + 1)


def around(position, points):
    steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
    return {(row + dr, col + dc) for row, col in points for dr, dc in steps} & position.keys()


def connected(position, start, colors=None):
    colors = colors or (position[start],)
    found, edge = set(), {start}
    while edge:
        found |= edge
        edge = {point for point in around(position, edge) if position[point] in colors} - found
    return found


def liberties(position, stones):
    return {point for point in around(position, stones) if position[point] == 0}


def put(position, point, player):
    """Return the position after a stone, the opposing stones captured, and the own stones lost."""
    after = {**position, point: player}
    chains = [connected(after, other) for other in around(after, [point]) if after[other] == -player]
    captured = {stone for chain in chains if not liberties(after, chain) for stone in chain}
    after.update(dict.fromkeys(captured, 0))
    own = connected(after, point)
    lost = set() if liberties(after, own) else own
    after.update(dict.fromkeys(lost, 0))
    return after, captured, lost


def area(position):
    total = sum(position.values())
    for point, color in position.items():
        if color == 0:
            total += sum({position[other] for other in around(position, connected(position, point))})
    return total


def is_eye(position, point, player):
    row, col = point
    corners = [position.get((row + dr, col + dc)) for dr in (-1, 1) for dc in (-1, 1)]
    enclosed = all(position[other] == player for other in around(position, [point]))
    return enclosed and corners.count(-player) + (None in corners) < 2


class Game:
    """A whole game, kept as the list of all its states."""

    def __init__(self, shape, ko="positional", suicide=False):
        self.shape, self.ko, self.suicide = shape, ko, suicide
        self.pass_action = shape[0] * shape[1]
        start = from_array(np.zeros(shape))
        self.states = [{"position": start, "player": 1, "passes": 0, 1: 0, -1: 0, "emptied": []}]

    @property
    def now(self):
        return self.states[-1]

    def objection(self, action, player=None):
        player = player or self.now["player"]
        if self.now["passes"] >= 2:
            return "game-over"
        if action == self.pass_action:
            return None
        point = divmod(action, self.shape[1])
        if self.now["position"][point]:
            return "occupied"
        after, _, lost = put(self.now["position"], point, player)
        if len(lost) == 1 or (lost and not self.suicide):
            return "suicide"
        if len(self.states) > 1 and player == self.now["player"] and after == self.states[-2]["position"]:
            return "ko"
        for state in self.states if self.ko != "simple" else []:
            if state["position"] == after and (self.ko == "positional" or state["player"] == -player):
                return "superko"
        return None

    def mask(self, eyes=True):
        position, player = self.now["position"], self.now["player"]
        mask = [self.objection(action) is None for action in range(self.pass_action + 1)]
        for action, point in enumerate([] if eyes else sorted(position)):
            mask[action] &= not is_eye(position, point, player)
        return mask

    def play(self, action, player=None):
        player = player or self.now["player"]
        state = {**self.now, "player": -player, "passes": self.now["passes"] + 1, "emptied": []}
        captured = ()
        if action != self.pass_action:
            state["position"], captured, lost = put(state["position"], divmod(action, self.shape[1]), player)
            state["passes"] = 0
            state["emptied"] = sorted(row * self.shape[1] + col for row, col in captured | lost)
            state[player] += len(captured)
            state[-player] += len(lost)
        self.states.append(state)
        return len(captured)

    def random_action(self, rng):
        """Return a legal stone, or now and then a pass."""
        if rng.random() > 0.04:
            for action in rng.permutation(self.pass_action).tolist():
                if self.objection(action) is None:
                    return action
        return self.pass_action
