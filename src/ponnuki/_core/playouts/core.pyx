"""Runs playouts without the GIL."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ponnuki._core.board.state cimport BoardState, snapshot
from ponnuki._core.playouts.uniform cimport (
    PlayoutResult,
    PlayoutRunner,
    collect_ownership,
    play_out,
    play_out_tactically,
    runner_close,
    runner_open,
)
from ponnuki._core.rules.game cimport Game, game_free
from ponnuki._core.support.random cimport mix

cdef enum:
    POINTS_BETWEEN_SIGNALS = 500_000  # so that Ctrl-C is noticed within some tens of milliseconds


def run_playouts(
    BoardState board not None,
    uint64_t key,
    const uint8_t[::1] patterns,
    bint sacrifices,
    double[::1] areas,
    int32_t[::1] lengths,
    int64_t[:, ::1] owned,
):
    """Play a game for each place in `areas`, and add its owners to `owned`.

    `patterns` makes them tactical.
    """
    cdef PlayoutRunner runner
    cdef PlayoutResult result
    cdef Game* game = snapshot(board)
    cdef Py_ssize_t index, first = 0, at_once = 1 + (POINTS_BETWEEN_SIGNALS // game.chains.points)
    cdef bint is_open = runner_open(&runner, game)
    game_free(game)
    if not is_open:
        raise MemoryError
    try:
        while first < areas.shape[0]:
            with nogil:
                for index in range(first, min(first + at_once, areas.shape[0])):
                    if patterns is None:
                        result = play_out(&runner, mix(key + index))
                    else:
                        result = play_out_tactically(&runner, mix(key + index), &patterns[0], sacrifices)
                    areas[index], lengths[index] = result.area, result.moves
                collect_ownership(&runner, &owned[0, 0])
            first += at_once
            PyErr_CheckSignals()
    finally:
        runner_close(&runner)
