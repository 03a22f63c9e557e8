# The rules on a flat array of -1, 0 and 1, by flood fill. Nothing here touches a Python object.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memcpy, memset

cdef extern from "cells.h" nogil:
    bint pn_enable_avx2(bint wanted)
    bint pn_cells_are_valid(const void* cells, size_t count, size_t width, bint is_float)

pn_enable_avx2(True)

ctypedef fused cell_t:
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double

cdef enum:
    LONGEST_SIDE = 250
    SMALL_AREA = 1024

cdef enum Verdict:
    LEGAL
    IS_OCCUPIED, IS_SUICIDE, IS_KO, IS_SUPERKO, IS_GAME_OVER  # as in errors.REASONS
    IS_OFF_THE_BOARD
    LACKS_MEMORY = 20  # negated, these are the statuses of capi.pxd

cdef enum:
    UNSEEN, SMOTHERED, BREATHING

# Scratch memory for one call. The board itself is only read until the outcome is known.
cdef struct Flood:
    int rows, cols, area
    int smothered  # how many stones at the front of the queue are to be removed
    uint16_t* queue  # row << 8 | col, which spares a division at each step
    uint8_t* marks
    uint16_t on_stack[SMALL_AREA + (SMALL_AREA >> 1)]


cdef inline bint flood_open(Flood* flood, int rows, int cols) noexcept nogil:
    """Return False if there is no memory."""
    flood.rows, flood.cols, flood.area = rows, cols, rows * cols
    flood.queue = &flood.on_stack[0] if flood.area <= SMALL_AREA else <uint16_t*>malloc(3 * flood.area)
    if flood.queue == NULL:
        return False
    flood.marks = <uint8_t*>(flood.queue + flood.area)
    flood_clear(flood)
    return True


cdef inline void flood_clear(Flood* flood) noexcept nogil:
    flood.smothered = 0
    memset(flood.marks, UNSEEN, flood.area)


cdef inline void flood_close(Flood* flood) noexcept nogil:
    if flood.area > SMALL_AREA:
        free(flood.queue)


cdef inline int index_of(const Flood* flood, int spot) noexcept nogil:
    return (spot >> 8) * flood.cols + (spot & 255)


cdef inline int spot_of(const Flood* flood, unsigned index) noexcept nogil:
    return index // <unsigned>flood.cols << 8 | index % <unsigned>flood.cols


cdef inline void look_around(const Flood* flood, int spot, int* spots, int* indices) noexcept nogil:
    """List the four neighbours. One that is off the board is replaced by the point itself."""
    cdef int row = spot >> 8, col = spot & 255, index = row * flood.cols + col
    cdef int up = row > 0, left = col > 0, right = col < flood.cols - 1, down = row < flood.rows - 1
    spots[0], indices[0] = spot - 256 * up, index - flood.cols * up
    spots[1], indices[1] = spot - left, index - left
    spots[2], indices[2] = spot + right, index + right
    spots[3], indices[3] = spot + 256 * down, index + flood.cols * down


cdef bint breathes(Flood* flood, const cell_t* cells, int start, int filled) noexcept nogil:
    """Tell whether the chain at spot `start` has a liberty besides index `filled`; if not, queue it."""
    cdef int spots[4]
    cdef int indices[4]
    cdef int side, index = index_of(flood, start), head = flood.smothered, tail = head + 1
    cdef uint8_t* marks = flood.marks
    cdef cell_t color = cells[index]
    cdef bint found = False
    if marks[index] != UNSEEN:
        return marks[index] == BREATHING
    marks[index] = SMOTHERED
    flood.queue[head] = start
    while head < tail:
        look_around(flood, flood.queue[head], spots, indices)
        head += 1
        for side in range(4):
            found |= (cells[indices[side]] == 0) & (indices[side] != filled)
        if found:
            break
        for side in range(4):
            index = indices[side]
            if cells[index] == color:
                found |= marks[index] == BREATHING
                if marks[index] == UNSEEN:
                    marks[index] = SMOTHERED
                    flood.queue[tail] = spots[side]
                    tail += 1
    if not found:
        flood.smothered = tail
        return False
    for head in range(flood.smothered, tail):
        marks[index_of(flood, flood.queue[head])] = BREATHING
    return True


cdef inline bint find_captures(Flood* flood, const cell_t* cells, int spot, int player) noexcept nogil:
    """Queue the opposing stones that a stone here takes, and tell whether there are any."""
    cdef int spots[4]
    cdef int indices[4]
    cdef int side, index = index_of(flood, spot)
    cdef bint captures = False
    look_around(flood, spot, spots, indices)
    for side in range(4):
        if cells[indices[side]] == -player:
            captures |= not breathes(flood, cells, spots[side], index)
    return captures


cdef inline bint has_empty_neighbor(const Flood* flood, const cell_t* cells, int spot) noexcept nogil:
    cdef int spots[4]
    cdef int indices[4]
    cdef int side, index = index_of(flood, spot)
    cdef bint found = False
    look_around(flood, spot, spots, indices)
    for side in range(4):
        found |= (cells[indices[side]] == 0) & (indices[side] != index)
    return found


cdef Verdict judge_enclosed(
    Flood* flood, const cell_t* cells, int spot, int player, bint suicide, bint* dies
) noexcept nogil:
    """Judge a stone that captures nothing and has no empty neighbour. If it dies, its friends are queued."""
    cdef int spots[4]
    cdef int indices[4]
    cdef int side, index = index_of(flood, spot), queued = flood.smothered
    cdef bint has_friend = False
    look_around(flood, spot, spots, indices)
    for side in range(4):
        if cells[indices[side]] == player:
            has_friend = True
            if breathes(flood, cells, spots[side], index):
                flood.smothered = queued
                return LEGAL
    dies[0] = True
    return LEGAL if suicide and has_friend else IS_SUICIDE


cdef inline bint is_quiet(
    const cell_t* cells, int rows, int cols, unsigned action, int player
) noexcept nogil:
    """Tell, without a branch, whether a stone here and each opposing neighbour would keep a liberty."""
    cdef int row = action // <unsigned>cols, col = action - row * cols
    # A step off the board has length 0, so it lands on the point that it started from.
    cdef int up = -cols * (row > 0), down = cols * (row < rows - 1), left = -(col > 0), right = col < cols - 1
    cdef const cell_t* at = cells + action
    cdef bint up_left = at[up + left] == 0, up_right = at[up + right] == 0
    cdef bint down_left = at[down + left] == 0, down_right = at[down + right] == 0
    return (
        (at[0] == 0)
        & ((at[up] != -player) | up_left | up_right | (at[up - cols * (row > 1)] == 0))
        & ((at[down] != -player) | down_left | down_right | (at[down + cols * (row < rows - 2)] == 0))
        & ((at[left] != -player) | up_left | down_left | (at[left - (col > 1)] == 0))
        & ((at[right] != -player) | up_right | down_right | (at[right + (col < cols - 2)] == 0))
        & (
            (at[up] == 0) & (up != 0) | (at[down] == 0) & (down != 0)
            | (at[left] == 0) & (left != 0) | (at[right] == 0) & (right != 0)
        )
    )


cdef int play_flat(
    Flood* flood, const cell_t* cells, cell_t* result, int action, int player, bint suicide
) noexcept nogil:
    """Write the next position, and return the stones captured; or write nothing and return -Verdict."""
    cdef int spot, stone
    cdef bint dies = False
    if action < flood.area:
        if cells[action] != 0:
            return -<int>IS_OCCUPIED
        spot = spot_of(flood, action)
        if not find_captures(flood, cells, spot, player) and not has_empty_neighbor(flood, cells, spot):
            if judge_enclosed(flood, cells, spot, player, suicide, &dies) != LEGAL:
                return -<int>IS_SUICIDE
    if result != cells:
        memcpy(result, cells, flood.area * sizeof(cell_t))
    if action < flood.area and not dies:
        result[action] = player
    for stone in range(flood.smothered):
        result[index_of(flood, flood.queue[stone])] = 0
    return 0 if dies else flood.smothered


cdef inline int step_flat(
    const cell_t* cells, cell_t* result, int rows, int cols, int action, int player, bint suicide
) noexcept nogil:
    """Do what `play_flat` does, and make its scratch memory only for the few moves that need it."""
    cdef Flood flood
    cdef int captured
    if action < rows * cols and is_quiet(cells, rows, cols, action, player):
        if result != cells:
            memcpy(result, cells, rows * cols * sizeof(cell_t))
        result[action] = player
        return 0
    if not flood_open(&flood, rows, cols):
        return -<int>LACKS_MEMORY
    captured = play_flat(&flood, cells, result, action, player, suicide)
    flood_close(&flood)
    return captured


cdef void mask_flat(
    Flood* flood, const int8_t* cells, int player, bint suicide, uint8_t* mask
) noexcept nogil:
    """Write the legal actions, ko aside. The marks carry over, so each chain is flooded only once."""
    cdef int row, col, spot, index = 0
    cdef bint dies
    for row in range(flood.rows):
        for col in range(flood.cols):
            spot = row << 8 | col
            mask[index] = cells[index] == 0 and (
                has_empty_neighbor(flood, cells, spot)
                or find_captures(flood, cells, spot, player)
                or judge_enclosed(flood, cells, spot, player, suicide, &dies) == LEGAL
            )
            index += 1
    mask[index] = True


cdef void mask_repeat(
    Flood* flood, const int8_t* cells, const int8_t* past, int player, int8_t* trial, uint8_t* mask
) noexcept nogil:
    """Mask the stone, if there is one, that turns `cells` into `past`. `trial` is scratch for a board."""
    cdef int index, gained = 0, lost = 0
    for index in range(flood.area):
        gained += (past[index] == player) & (cells[index] != player)
        lost += (past[index] != player) & (cells[index] == player)
    if gained + (lost > 0) != 1:
        return
    index = way_back(flood, cells, past, player, gained)
    if index < 0 or not mask[index]:
        return
    flood_clear(flood)
    if play_flat(flood, cells, trial, index, player, True) >= 0:
        mask[index] = memcmp(trial, past, flood.area) != 0


cdef int way_back(
    const Flood* flood, const int8_t* cells, const int8_t* past, int player, bint gains
) noexcept nogil:
    """Return the point of the stone that `past` gains, or else a liberty of those it loses; or -1."""
    cdef int spots[4]
    cdef int indices[4]
    cdef int index, side
    for index in range(flood.area):
        if gains:
            if past[index] == player and cells[index] != player:
                return index
        elif cells[index] == player and past[index] != player:
            look_around(flood, spot_of(flood, index), spots, indices)
            for side in range(4):
                if cells[indices[side]] == 0:
                    return indices[side]
    return -1


cdef int area_flat(Flood* flood, const int8_t* cells, int8_t* owners) noexcept nogil:
    """Return Black's area minus White's. `owners`, which may be NULL or `cells`, gets each point's."""
    cdef int spots[4]
    cdef int indices[4]
    cdef int start, head, tail, side, index, owner, total = 0
    cdef bint black, white
    for start in range(flood.area):
        if flood.marks[start] != UNSEEN:
            continue
        if cells[start] != 0:
            total += cells[start]
            if owners != NULL:
                owners[start] = cells[start]
            continue
        flood.marks[start] = BREATHING
        flood.queue[0] = spot_of(flood, start)
        head, tail, black, white = 0, 1, False, False
        while head < tail:
            look_around(flood, flood.queue[head], spots, indices)
            head += 1
            for side in range(4):
                index = indices[side]
                black |= cells[index] > 0
                white |= cells[index] < 0
                if cells[index] == 0 and flood.marks[index] == UNSEEN:
                    flood.marks[index] = BREATHING
                    flood.queue[tail] = spots[side]
                    tail += 1
        owner = <int>black - <int>white
        total += owner * tail
        if owners != NULL:
            for head in range(tail):
                owners[index_of(flood, flood.queue[head])] = owner
    return total
