"""A tree search plays itself on a small board.

`TreeSearch` also drives `ponnuki gtp`, and judges positions by playouts. To search with a network, see
alphazero.py.

Run it with:  python examples/tree_search.py --size 7 --simulations 500
"""

import argparse

import ponnuki
from ponnuki.search import TreeSearch


def main() -> None:
    parser = argparse.ArgumentParser(description="Let a tree search play itself.")
    parser.add_argument("--size", type=int, default=7)
    parser.add_argument("--simulations", type=int, default=500)
    parser.add_argument("-o", "--output", help="an SGF file to write")
    arguments = parser.parse_args()

    board = ponnuki.Board(arguments.size, "chinese-ogs", max_moves="auto")
    search = TreeSearch(arguments.simulations, seed=1)
    while not board.is_over:
        action = search.choose(board)
        board.play(action)
        print(ponnuki.to_vertex(action, board.shape), end=" ", flush=True)

    result = board.result(dead=board.dead_stones())
    print(f"\n{board}\n{result}")
    if arguments.output:
        ponnuki.sgf.dump(board, arguments.output, RE=result)


if __name__ == "__main__":
    main()
