# The board that a ladder is read on: bare cells, and a journal of changes with which to undo moves.
#
# It keeps no chains, because a ladder only asks whether a chain has a second liberty, and the first stone
# nearly always shows that. The hunted chain is the *target*. Its liberties are updated move by move, and the
# attackers that it could capture are noted as they fall into atari. That is several times as quick as
# playing on the union-find.

from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc

from ponnuki._core.ladders.zones cimport Zone, empty_zone, extend_zone, tabulate_zones
from ponnuki._core.rules.cells cimport FILLED, MARKED, STONE, empty_sides, opponent, sides_with
from ponnuki._core.rules.flood cimport Points, spread, unmark
from ponnuki._core.rules.sides cimport count_sides, lowest_bit, only_if, step_to
from ponnuki._core.rules.union_find cimport Chains

cdef enum:
    TARGET = 8  # marks the stones of the hunted chain; otherwise a cell has only its FILLED bits
    ESCAPE_LIBERTIES = 3  # a chain with this many has escaped, so no more are counted

# What `last_liberty` returns when there is not exactly one.
cdef enum:
    NO_LIBERTY = 0
    SEVERAL = -1

cdef struct CellChange:
    uint16_t point, cell

# The hunted chain at one position in the search, and what is needed to go back to that position.
cdef struct Target:
    int count  # of its liberties
    int liberties[ESCAPE_LIBERTIES + 1]  # the last place is spare
    int changes_made, weak_attackers  # the lengths of the board's lists
    int ko  # the ko point, or 0

cdef struct LadderBoard:
    int stride, attacker, defender
    int steps[4]
    uint8_t* cells
    CellChange* journal  # what each change overwrote
    uint16_t* weak_attackers  # a stone of each attacking chain beside the target that is or was in atari
    uint16_t* room  # for a flood
    Zone* zones  # by point
    Zone zone  # holds every point whose neighbours have been looked at since `set_target`


cdef inline bint ladder_board_open(LadderBoard* board, const Chains* shape, size_t moves) noexcept nogil:
    """Allocate for lines of up to `moves` moves. Return False if there is no memory.

    `ladder_board_close` must follow in either case.
    """
    cdef size_t stones = shape.area + moves  # each can be placed, and then be flagged or captured
    cdef size_t max_changes = 2 * stones, max_weak_attackers = 4 * (stones + moves)
    cdef size_t list_bytes = (max_weak_attackers + shape.area + 1) * sizeof(uint16_t)
    cdef int side
    cdef size_t point_bytes = shape.points * (sizeof(Zone) + sizeof(uint8_t))
    board.zones = <Zone*>malloc((max_changes * sizeof(CellChange)) + list_bytes + point_bytes)
    if board.zones == NULL:
        return False
    tabulate_zones(board.zones, shape.points, shape.stride)
    board.journal = <CellChange*>(board.zones + shape.points)
    board.weak_attackers = <uint16_t*>(board.journal + max_changes)
    board.room = board.weak_attackers + max_weak_attackers
    board.cells, board.stride = <uint8_t*>(board.room + shape.area + 1), shape.stride
    for side in range(4):
        board.steps[side] = step_to(shape.stride, side)
    return True


cdef inline void ladder_board_close(LadderBoard* board) noexcept nogil:
    free(board.zones)


cdef inline void ladder_board_load(LadderBoard* board, const Chains* chains) noexcept nogil:
    cdef uint8_t* cells = board.cells
    cdef const uint8_t* source = chains.cells
    cdef int point, points = chains.points
    for point in range(points):
        cells[point] = source[point] & FILLED


cdef inline void change_cell(LadderBoard* board, Target* target, int point, int cell) noexcept nogil:
    board.journal[target.changes_made] = CellChange(point, board.cells[point])
    target.changes_made += 1
    board.cells[point] = cell


cdef inline void take_back_to(LadderBoard* board, const Target* target, int changes_made) noexcept nogil:
    """Undo the changes that led to `target`, until the journal has this length."""
    cdef uint8_t* cells = board.cells
    cdef const CellChange* change = board.journal + target.changes_made
    cdef const CellChange* first = board.journal + changes_made
    while change != first:
        change -= 1
        cells[change.point] = change.cell


cdef inline int sides_of(const LadderBoard* board, int point, int bits) noexcept nogil:
    """Return the sides whose cell has any of `bits`.

    Also call `add_to_zone` for the point, or the ladder cache misses this dependency.
    """
    return sides_with(board.cells + point, board.stride, bits)


cdef inline void add_to_zone(LadderBoard* board, int point) noexcept nogil:
    extend_zone(&board.zone, board.zones + point)


cdef inline int open_sides(LadderBoard* board, int point) noexcept nogil:
    """Return a point's empty sides, and add it to the zone."""
    add_to_zone(board, point)
    return empty_sides(board.cells + point, board.stride)


cdef inline int first_beside(const LadderBoard* board, int point, int sides) noexcept nogil:
    return point + board.steps[lowest_bit(sides)]


cdef inline int last_liberty(LadderBoard* board, int start, Points* stones) noexcept nogil:
    """Return a chain's only liberty, or else NO_LIBERTY or SEVERAL.

    Unless the answer is SEVERAL, `stones` receives the whole chain.
    """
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
    """Add a liberty, unless the target has it already. The unused places in the list must hold 0."""
    cdef bint is_new = (target.liberties[0] != point) & (target.liberties[1] != point)
    target.liberties[target.count] = only_if(is_new, point)
    target.count = min(target.count + is_new, <int>ESCAPE_LIBERTIES)


cdef inline void join_to_target(LadderBoard* board, Target* target, int start) noexcept nogil:
    """Make a point, and any friends that it connects, part of the target.

    It stops early once the target has ESCAPE_LIBERTIES.
    """
    cdef int stone, sides, head = target.changes_made
    change_cell(board, target, start, board.defender | TARGET)
    while head < target.changes_made and target.count < ESCAPE_LIBERTIES:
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


cdef inline void note_weak_attacker(LadderBoard* board, Target* target, Points stones) noexcept nogil:
    """Add a chain that is in atari to `weak_attackers`, if it touches the target."""
    cdef int index
    for index in range(stones.count):
        if sides_of(board, stones.items[index], TARGET):
            board.weak_attackers[target.weak_attackers] = stones.items[index]
            target.weak_attackers += 1
            return


cdef inline int check_attackers_beside(
    LadderBoard* board, Target* target, int point, bint is_new
) noexcept nogil:
    """Note the attackers in atari beside a stone, and return how many stones it captures.

    Only a stone that `is_new` captures.
    """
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
        elif liberty != SEVERAL:  # set-up stones can have no liberty, and a later capture may give them one
            note_weak_attacker(board, target, stones)
    return captured


cdef inline int ko_after(LadderBoard* board, const Target* target, int point, int captured) noexcept nogil:
    """Return the ko point after the stone just played, whose captures are the journal's last entries."""
    if captured != 1 or sides_of(board, point, board.cells[point] & STONE):
        return 0
    return only_if(count_sides(open_sides(board, point)) == 1, board.journal[target.changes_made - 1].point)


cdef inline void set_target(LadderBoard* board, Target* target, int stone) noexcept nogil:
    """Make a chain the target. Call `find_weak_attackers` before the first move."""
    board.defender, board.zone = board.cells[stone], empty_zone()
    board.attacker = opponent(board.defender)
    target.count = target.changes_made = target.weak_attackers = target.ko = 0
    target.liberties[0] = target.liberties[1] = 0
    join_to_target(board, target, stone)


cdef inline void find_weak_attackers(LadderBoard* board, Target* target, int first, int end) noexcept nogil:
    """Note the attackers in atari beside the stones in this range of the journal."""
    cdef int place
    for place in range(first, end):
        check_attackers_beside(board, target, board.journal[place].point, False)


cdef inline bint defend(LadderBoard* board, Target* target, int point) noexcept nogil:
    """Extend the target, which is in atari, or capture beside it. Return False for a suicide.

    If the target gets ESCAPE_LIBERTIES, the move is left unfinished, and can only be taken back.
    """
    cdef int first = target.changes_made
    if point == target.liberties[0]:
        target.count = target.liberties[0] = 0
        join_to_target(board, target, point)
    else:
        add_to_zone(board, point)
        change_cell(board, target, point, board.defender)
    if target.count == ESCAPE_LIBERTIES:
        return True
    cdef int end = target.changes_made
    target.ko = ko_after(board, target, point, check_attackers_beside(board, target, point, True))
    if target.count == 2:
        find_weak_attackers(board, target, first + 1, end)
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
        note_weak_attacker(board, target, stones)
    return liberty != NO_LIBERTY


cdef inline int next_capture(LadderBoard* board, const Target* target, int after) noexcept nogil:
    """Return the lowest point above `after` that captures an attacker beside the target, or 0."""
    cdef Points stones
    cdef int index, liberty, lowest = 0
    for index in range(target.weak_attackers):
        if board.cells[board.weak_attackers[index]] == board.attacker:
            liberty = last_liberty(board, board.weak_attackers[index], &stones)
            if liberty > after and (lowest == 0 or liberty < lowest):
                lowest = liberty
    return lowest
