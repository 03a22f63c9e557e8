"""Questions about a board that take real work. Each is answered on a snapshot, into the caller's arrays."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ponnuki._core.support.arguments cimport enable_avx2
from ponnuki._core.board cimport BoardCore, snapshot
from ponnuki._core.rules.union_find cimport action_at, point_at
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, game_free
from ponnuki._core.ladders.reader cimport (
    Reader,
    Reading,
    caught_stones,
    read_chain,
    reader_close,
    reader_load,
    reader_open,
)
from ponnuki._core.scoring.pass_alive cimport write_pass_alive
from ponnuki._core.playouts.uniform cimport (
    Ending,
    Runner,
    collect_ownership,
    play_out,
    play_out_tactically,
    runner_close,
    runner_open,
)
from ponnuki._core.support.random cimport mix
from ponnuki._core.scoring.territory cimport (
    Count,
    count_close,
    count_open,
    count_owners,
    lift_dead,
    name_seki,
)

cdef enum:
    POINTS_BETWEEN_SIGNALS = 500_000  # of playouts: some tens of milliseconds


def pass_alive(BoardCore board not None, int8_t[:, ::1] out):
    cdef Game* game = snapshot(board)
    cdef bint had_memory
    with nogil:
        had_memory = write_pass_alive(&game.chains, game.rules.allows_suicide, &out[0, 0])
        game_free(game)
    if not had_memory:
        raise MemoryError


def ladders(BoardCore board not None, int budget, uint8_t[:, ::1] caught):
    cdef Game* game = snapshot(board)
    cdef Reader reader
    cdef Reading reading
    cdef Points stones
    cdef uint8_t* by_action = &caught[0, 0]
    cdef int target, index
    memset(&reader, 0, sizeof(Reader))
    try:
        if not reader_open(&reader, &game.chains, max(budget, 1)):
            raise MemoryError
        reader_load(&reader, &game.chains)
        for target in range(reader.targets.count):
            PyErr_CheckSignals()
            reading = read_chain(&reader, reader.targets.items[target], game.ko)
            stones = caught_stones(&reader, &reading)
            for index in range(stones.count):
                by_action[action_at(&game.chains, stones.items[index])] = True
    finally:
        reader_close(&reader)
        game_free(game)


def playouts(
    BoardCore board not None,
    uint64_t key,
    const uint8_t[::1] patterns,
    bint sacrifices,
    double[::1] areas,
    int32_t[::1] lengths,
    int64_t[:, ::1] owned,
):
    cdef Runner runner
    cdef Ending ending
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
                        ending = play_out(&runner, mix(key + index))
                    else:
                        ending = play_out_tactically(&runner, mix(key + index), &patterns[0], sacrifices)
                    areas[index], lengths[index] = ending.area, ending.moves
                collect_ownership(&runner, &owned[0, 0])
            first += at_once
            PyErr_CheckSignals()
    finally:
        runner_close(&runner)


def count(BoardCore board not None, list dead, list seki, bint by_territory, int tax, int8_t[:, ::1] owners):
    cdef Game* game = snapshot(board)
    cdef Count count
    if not count_open(&count, &game.chains, &owners[0, 0]):
        game_free(game)
        raise MemoryError
    try:
        for action in dead:
            lift_dead(&count, point_at(&game.chains, action))
        for action in seki:
            name_seki(&count, point_at(&game.chains, action))
        count_owners(&count, by_territory, tax)
        return count.taxes[0], count.taxes[1]
    finally:
        count_close(&count)
        game_free(game)


def use_avx2(wanted):
    enable_avx2(wanted)
