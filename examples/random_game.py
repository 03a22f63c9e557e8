"""Plays one random game through `step`, and shows the final board."""

import numpy as np

import ponnuki


def main() -> None:
    rng = np.random.default_rng(0)
    board = np.zeros((9, 9), np.int8)
    earlier = []
    player, passes, moves, terminal = ponnuki.BLACK, 0, 0, False
    while not terminal:
        earlier.append(board)
        action = rng.choice(np.flatnonzero(ponnuki.legal_mask(board, player, history=earlier)))
        board, player, _captured, passes, moves, terminal = ponnuki.step(board, player, action, passes, moves)

    print(ponnuki.Board.from_array(board))
    score = ponnuki.area_score(board, komi=7.5)
    print(f"{moves} moves on the {ponnuki.BACKEND} backend; Black minus White: {score:+}")


if __name__ == "__main__":
    main()
