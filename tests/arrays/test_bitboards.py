"""Masks and counts on every kind of shape: those that fit a bitboard, its limits, and those past them."""

import numpy as np
import pytest
import reference
from helpers import spiral

SHAPES = [(1, 31), (1, 32), (23, 1), (4, 8), (16, 2), (9, 9), (19, 19), (23, 32), (24, 5), (3, 33)]


def crowded(rng, shape, share):
    """Return random stones, less the chains that have no liberty."""
    position = reference.from_array(rng.choice([1, -1, 0], shape, p=[share * 0.6, share * 0.4, 1 - share]))
    for point in position:
        if position[point] and not reference.liberties(position, reference.connected(position, point)):
            position[point] = 0
    return position


@pytest.mark.parametrize("shape", SHAPES)
def test_against_the_reference(go_with_kernels, shape):
    go, rng = go_with_kernels, np.random.default_rng(0)
    for share in (0.05, 0.6, 0.9):
        position = crowded(rng, shape, share)
        stones = reference.to_array(position)
        board = go.Board.from_array(stones, komi=0)
        assert go.area_score(stones) == board.score() == board.ownership().sum() == quick_area(position)
        liberties = [
            len(reference.liberties(position, reference.connected(position, point))) if color else 0
            for point, color in position.items()
        ]
        assert board.liberty_counts().ravel().tolist() == liberties
        for player in (1, -1):
            lost = [
                len(reference.put(position, point, player)[2]) if not color else 1
                for point, color in position.items()
            ]
            for suicide in (False, True):
                expected = [count == 0 or (suicide and count > 1) for count in lost]
                assert go.legal_mask(stones, player, history=None, suicide=suicide).tolist() == [
                    *expected,
                    True,
                ]


def quick_area(position):
    """As `reference.area`, but walking each region once."""
    total, unseen = sum(position.values()), {point for point, color in position.items() if not color}
    while unseen:
        region = reference.connected(position, next(iter(unseen)))
        total += len(region) * sum({position[point] for point in reference.around(position, region)})
        unseen -= region
    return total


@pytest.mark.parametrize("side", [19, 23, 41])
def test_floods_follow_a_spiral_to_its_end(go_with_kernels, side):
    go, stones = go_with_kernels, spiral(side)
    assert go.area_score(np.maximum(stones, 0)) == side * side
    stones[side // 2, side // 2], stones[0, 1] = 0, 0
    position = reference.from_array(stones)
    expected = not reference.put(position, (side // 2, side // 2), -1)[2]
    assert go.legal_mask(stones, -1, history=None)[side * side // 2] == expected
