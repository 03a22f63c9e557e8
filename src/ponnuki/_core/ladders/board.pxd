# The board that a ladder is read on: bare cells, and a journal of changes to take them back by.
#
# It keeps no chains, since a ladder asks only whether a stone has a second liberty, and the stone itself
# nearly always answers. Nothing walks the whole target at each move. Its stones are flagged, its liberties
# follow from those before, and the attackers that it might capture are noted as they fall into atari.
# That is several times as quick as playing on the chains.
#
# A line must be no longer than `ladder_board_open` was told.

from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.cells cimport FILLED, MARKED, STONE, empty_sides, opponent, sides_with
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.rules.flood cimport Points, spread, unmark
from ponnuki._core.ladders.zones cimport Footprint, no_footprint, tabulate_footprints, widen
from ponnuki._core.rules.sides cimport count_sides, lowest_bit, only_if, step_to

cdef enum:
    TARGET = 8  # in a cell, which otherwise has only its FILLED bits
    PLENTY = 3  # liberties; no more are counted

# What `last_liberty` returns when there is not exactly one.
cdef enum:
    NO_LIBERTY = 0
    SEVERAL = -1

cdef struct Note:
    uint16_t point, cell

# The target at one moment, and how to get back to that moment.
cdef struct Target:
    int count  # of its liberties
    int liberties[PLENTY + 1]  # the last place is spare
    int notes, suspects  # the lengths of the board's lists
    int ko  # the point that the last move barred, or 0

cdef struct LadderBoard:
    int stride, attacker, defender
    int steps[4]
    uint8_t* cells
    Note* journal  # what each change overwrote
    uint16_t* suspects  # attackers beside the target that have been in atari; all that are now are here
    uint16_t* room  # for a flood
    Footprint* footprints  # by point
    Footprint seen  # of the points whose neighbours have been looked at since `aim_at`


cdef inline bint ladder_board_open(LadderBoard* board, const Chains* shape, size_t moves) noexcept nogil:
    """Return False if there is no memory. `ladder_board_close` must follow even so."""
    cdef size_t stones = shape.area + moves  # each can be placed, and then be flagged or captured
    cdef size_t most_notes = 2 * stones, most_suspects = 4 * (stones + moves)
    cdef size_t list_bytes = (most_suspects + shape.area + 1) * sizeof(uint16_t)
    cdef int side
    cdef size_t point_bytes = shape.points * (sizeof(Footprint) + sizeof(uint8_t))
    board.footprints = <Footprint*>malloc((most_notes * sizeof(Note)) + list_bytes + point_bytes)
    if board.footprints == NULL:
        return False
    tabulate_footprints(board.footprints, shape.points, shape.stride)
    board.journal = <Note*>(board.footprints + shape.points)
    board.suspects = <uint16_t*>(board.journal + most_notes)
    board.room = board.suspects + most_suspects
    board.cells, board.stride = <uint8_t*>(board.room + shape.area + 1), shape.stride
    for side in range(4):
        board.steps[side] = step_to(shape.stride, side)
    return True


cdef inline void ladder_board_close(LadderBoard* board) noexcept nogil:
    free(board.footprints)


cdef inline void ladder_board_load(LadderBoard* board, const Chains* chains) noexcept nogil:
    cdef uint8_t* cells = board.cells
    cdef const uint8_t* source = chains.cells
    cdef int point, points = chains.points
    for point in range(points):
        cells[point] = source[point] & FILLED


cdef inline void change_cell(LadderBoard* board, Target* target, int point, int cell) noexcept nogil:
    board.journal[target.notes] = Note(point, board.cells[point])
    target.notes += 1
    board.cells[point] = cell


cdef inline void take_back_to(LadderBoard* board, const Target* target, int notes) noexcept nogil:
    """Go back from the moment of `target` to the one when the journal had this length."""
    cdef uint8_t* cells = board.cells
    cdef const Note* note = board.journal + target.notes
    cdef const Note* first = board.journal + notes
    while note != first:
        note -= 1
        cells[note.point] = note.cell


cdef inline int sides_of(const LadderBoard* board, int point, int bits) noexcept nogil:
    """The point must be `seen`, or come to be."""
    return sides_with(board.cells + point, board.stride, bits)


cdef inline void see(LadderBoard* board, int point) noexcept nogil:
    widen(&board.seen, board.footprints + point)


cdef inline int open_sides(LadderBoard* board, int point) noexcept nogil:
    see(board, point)
    return empty_sides(board.cells + point, board.stride)


cdef inline int first_beside(const LadderBoard* board, int point, int sides) noexcept nogil:
    return point + board.steps[lowest_bit(sides)]


cdef inline int last_liberty(LadderBoard* board, int start, Points* stones) noexcept nogil:
    """Return a chain's only liberty, NO_LIBERTY or SEVERAL. But for SEVERAL, `stones` lists the chain."""
    cdef int sides = open_sides(board, start)
    if sides & (sides - 1):
        return SEVERAL
    cdef uint8_t* cells = board.cells
    cdef int stone, found, head = 0, liberty = NO_LIBERTY, color = cells[start] & STONE
    cdef Points queue = Points(board.room, 1)
    queue.items[0] = start
    cells[start] |= MARKED
    while head < queue.count:
        stone = queue.items[head]
        head += 1
        sides = open_sides(board, stone)
        if sides:
            found = first_beside(board, stone, sides)
            if ((sides & (sides - 1)) != 0) | ((liberty != NO_LIBERTY) & (liberty != found)):
                liberty = SEVERAL
                break
            liberty = found
        spread(cells, board.stride, stone, color, MARKED, &queue)
    unmark(cells, queue)
    stones[0] = queue
    return liberty


cdef inline void add_liberty(Target* target, int point) noexcept nogil:
    """The places past the count must not hold a liberty."""
    cdef bint is_new = (target.liberties[0] != point) & (target.liberties[1] != point)
    target.liberties[target.count] = only_if(is_new, point)
    target.count = min(target.count + is_new, <int>PLENTY)


cdef inline void absorb(LadderBoard* board, Target* target, int start) noexcept nogil:
    """Make a point part of the target, with all that it joins. It stops early at PLENTY of liberties."""
    cdef int stone, sides, head = target.notes
    change_cell(board, target, start, board.defender | TARGET)
    while head < target.notes and target.count < PLENTY:
        stone = board.journal[head].point
        head += 1
        sides = open_sides(board, stone)
        while sides:
            add_liberty(target, first_beside(board, stone, sides))
            sides &= sides - 1
        sides = sides_of(board, stone, board.defender) & ~sides_of(board, stone, TARGET)
        while sides:
            change_cell(board, target, first_beside(board, stone, sides), board.defender | TARGET)
            sides &= sides - 1


cdef inline void suspect(LadderBoard* board, Target* target, Points stones) noexcept nogil:
    """Note an attacking chain that is in atari, if it touches the target."""
    cdef int index
    for index in range(stones.count):
        if sides_of(board, stones.items[index], TARGET):
            board.suspects[target.suspects] = stones.items[index]
            target.suspects += 1
            return


cdef inline int look_at_attackers(LadderBoard* board, Target* target, int point, bint is_new) noexcept nogil:
    """Note the attackers in atari beside a stone. If it `is_new`, lift its captures, and count them."""
    cdef Points stones
    cdef int index, liberty, neighbor, captured = 0, sides = sides_of(board, point, board.attacker)
    while sides:
        neighbor = first_beside(board, point, sides)
        sides &= sides - 1
        liberty = last_liberty(board, neighbor, &stones)
        if liberty == NO_LIBERTY and is_new:
            for index in range(stones.count):
                change_cell(board, target, stones.items[index], 0)
                if sides_of(board, stones.items[index], TARGET):
                    add_liberty(target, stones.items[index])
            captured += stones.count
            sides &= sides_of(board, point, board.attacker)
        elif liberty != SEVERAL:  # a record can set up a chain with none, which a capture may then give one
            suspect(board, target, stones)
    return captured


cdef inline int ko_after(LadderBoard* board, const Target* target, int point, int captured) noexcept nogil:
    """Return the point barred by the stone just played, whose captures are the journal's last notes."""
    if captured != 1 or sides_of(board, point, board.cells[point] & STONE):
        return 0
    return only_if(count_sides(open_sides(board, point)) == 1, board.journal[target.notes - 1].point)


cdef inline void aim_at(LadderBoard* board, Target* target, int stone) noexcept nogil:
    """Make a chain the target, on a board that has none. `find_suspects` must come before any move."""
    board.defender, board.seen = board.cells[stone], no_footprint()
    board.attacker = opponent(board.defender)
    target.count = target.notes = target.suspects = target.ko = 0
    target.liberties[0] = target.liberties[1] = 0
    absorb(board, target, stone)


cdef inline void find_suspects(LadderBoard* board, Target* target, int first, int end) noexcept nogil:
    """Look round the stones in these places of the journal, which have just joined the target."""
    cdef int place
    for place in range(first, end):
        look_at_attackers(board, target, board.journal[place].point, False)


cdef inline bint defend(LadderBoard* board, Target* target, int point) noexcept nogil:
    """Extend the target, which is in atari, or capture beside it. Return False for a suicide.

    Once it has PLENTY of liberties the move is left unfinished, and can only be taken back.
    """
    cdef int first = target.notes
    if point == target.liberties[0]:
        target.count = target.liberties[0] = 0
        absorb(board, target, point)
    else:
        see(board, point)
        change_cell(board, target, point, board.defender)
    if target.count == PLENTY:
        return True
    cdef int end = target.notes
    target.ko = ko_after(board, target, point, look_at_attackers(board, target, point, True))
    if target.count == 2:
        find_suspects(board, target, first + 1, end)
    return target.count != 0


cdef inline bint attack(LadderBoard* board, Target* target, int which) noexcept nogil:
    """Fill the first (0) or the second (1) of the target's two liberties. Return False for a suicide."""
    cdef Points stones
    cdef int index, captured = 0, point = target.liberties[which]
    cdef int sides = sides_of(board, point, board.defender) & ~sides_of(board, point, TARGET)
    target.count, target.liberties[0], target.liberties[1] = 1, target.liberties[1 - which], 0
    change_cell(board, target, point, board.attacker)
    while sides:
        if last_liberty(board, first_beside(board, point, sides), &stones) == NO_LIBERTY:
            for index in range(stones.count):
                change_cell(board, target, stones.items[index], 0)
            captured += stones.count
        sides &= (sides - 1) & sides_of(board, point, board.defender)
    target.ko = ko_after(board, target, point, captured)
    cdef int liberty = last_liberty(board, point, &stones)
    if liberty > 0:
        suspect(board, target, stones)
    return liberty != NO_LIBERTY


cdef inline int next_capture(LadderBoard* board, const Target* target, int after) noexcept nogil:
    """Return the lowest point above `after` that captures an attacker beside the target, or 0."""
    cdef Points stones
    cdef int index, liberty, lowest = 0
    for index in range(target.suspects):
        if board.cells[board.suspects[index]] == board.attacker:
            liberty = last_liberty(board, board.suspects[index], &stones)
            if liberty > after and (lowest == 0 or liberty < lowest):
                lowest = liberty
    return lowest
