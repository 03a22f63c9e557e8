# Ladder reading, by a depth-first search on an explicit stack. docs/rules.md gives rules D1-D3 and A1-A4.
#
# Moves are tried in ascending order, as in the fallback, so that both stop alike at the budget. Reading
# plays on the chains and takes each stone back. That restores the stones, but moves roots about and sets
# `held_by` bits, so the chains must be a private copy.

from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc, realloc

from ponnuki._cython.engine.cells cimport STONE, WALL, opponent, sides_with
from ponnuki._cython.engine.chains cimport (
    SELF_CAPTURE,
    Chains,
    Change,
    action_at,
    contacts_of,
    find,
    list_stones,
    place,
    scratch_list,
    sides_at,
)
from ponnuki._cython.engine.flood cimport Points
from ponnuki._cython.engine.liberties cimport few_liberties, insert_sorted
from ponnuki._cython.engine.sides cimport ALL_SIDES, can_breathe, step_to
from ponnuki._cython.engine.undo cimport take_back

cdef enum:
    MOST_CONTACTS_OF_TWO = 8  # liberties

cdef enum Fate:
    ESCAPES, CAUGHT, UNDECIDED, OUT_OF_MEMORY

# A position in the line being read, and the move that is being tried from it. The defender moves at even
# depths.
cdef struct Ply:
    int next, end  # the moves still to try, as places in `Reader.moves`
    int ko  # the point barred here
    int point, outcome

cdef struct Reader:
    Chains* chains
    int target, defender  # a stone of the chain being read, and its colour
    int budget  # of moves in one search
    Ply* line
    uint16_t* moves  # those of each ply, one after another
    int capacity  # of `moves`
    Points targets  # a stone of each chain that may have two liberties or fewer


cdef inline int longest_line(const Chains* chains) noexcept nogil:
    return (3 * chains.area) // 2


cdef inline bint reader_open(Reader* reader, Chains* chains, int budget) noexcept nogil:
    """Return False if there is no memory. If not, `reader_close` must follow."""
    cdef int point, plies = min(budget, longest_line(chains)) + 2
    reader.chains, reader.budget, reader.capacity, reader.moves = chains, budget, 0, NULL
    reader.line = <Ply*>malloc((plies * sizeof(Ply)) + ((chains.area + 1) * sizeof(uint16_t)))
    if reader.line == NULL:
        return False
    cdef Points targets
    cdef bint is_root
    targets.items, targets.count = <uint16_t*>(reader.line + plies), 0
    for point in range(chains.points):
        is_root = ((chains.cells[point] & STONE) != 0) & (find(chains, point) == point)
        targets.items[targets.count] = point
        targets.count += is_root & (contacts_of(chains, point) <= MOST_CONTACTS_OF_TWO)
    reader.targets = targets
    return True


cdef inline void reader_close(Reader* reader) noexcept nogil:
    free(reader.line)
    free(reader.moves)


cdef inline int add_counterattacks(Reader* reader, uint16_t* moves, int count) noexcept nogil:
    """Add the last liberty of each attacking chain in atari that touches the target. Return the count."""
    cdef Chains* chains = reader.chains
    cdef Points stones = scratch_list(chains)
    cdef uint16_t found[2]
    cdef int index, side, neighbor, last_read = 0
    list_stones(chains, reader.target, &stones)
    for index in range(stones.count):
        for side in range(4):
            neighbor = stones.items[index] + step_to(chains.stride, side)
            if (chains.cells[neighbor] & opponent(reader.defender)) and find(chains, neighbor) != last_read:
                last_read = find(chains, neighbor)
                if few_liberties(chains, neighbor, 1, found, stones.items + stones.count) == 1:
                    count += insert_sorted(moves, count, found[0])
    return count


cdef inline bint is_ko_mouth(Reader* reader, int point) noexcept nogil:
    """Tell whether the attacker makes a ko here, and the defender gains nothing by connecting."""
    cdef Chains* chains = reader.chains
    cdef uint16_t found[3]
    cdef Change attack = place(chains, point, opponent(reader.defender), NULL)
    take_back(chains, point, opponent(reader.defender), attack.outcome)
    if attack.ko == 0:
        return False
    cdef Change defence = place(chains, point, reader.defender, NULL)
    cdef bint is_futile = (
        defence.outcome == SELF_CAPTURE or few_liberties(chains, point, 2, found, chains.scratch) <= 2
    )
    take_back(chains, point, reader.defender, defence.outcome)
    return is_futile


cdef inline bint is_double_ko(Reader* reader, uint16_t* liberties) noexcept nogil:
    """Rule A3. The room after the two liberties is spoiled."""
    cdef Chains* chains = reader.chains
    cdef int index
    for index in range(2):
        if sides_with(chains.cells + liberties[index], chains.stride, reader.defender | WALL) != ALL_SIDES:
            return False
    return (
        is_ko_mouth(reader, liberties[0])
        and is_ko_mouth(reader, liberties[1])
        and add_counterattacks(reader, liberties + 2, 0) == 0
    )


cdef inline Fate open_ply(Reader* reader, int depth) noexcept nogil:
    """Decide a position by the rules that need no reading, or else list its moves."""
    cdef Chains* chains = reader.chains
    cdef Ply* ply = reader.line + depth
    cdef uint16_t* moves
    cdef int count
    if depth >= longest_line(chains):
        return CAUGHT
    ply.next = reader.line[depth - 1].end if depth else 0
    cdef int needed = ply.next + chains.area + 4
    if needed > reader.capacity:
        moves = <uint16_t*>realloc(reader.moves, 2 * needed * sizeof(uint16_t))
        if moves == NULL:
            return OUT_OF_MEMORY
        reader.moves, reader.capacity = moves, 2 * needed
    moves = reader.moves + ply.next
    if depth % 2:
        count = few_liberties(chains, reader.target, 2, moves, chains.scratch)
        if count != 2:
            return CAUGHT if count < 2 else ESCAPES  # A1, A2
        if is_double_ko(reader, moves):
            return CAUGHT
    else:
        if ply.ko or few_liberties(chains, reader.target, 1, moves, chains.scratch) > 1:
            return ESCAPES  # D2, D1
        count = add_counterattacks(reader, moves, 1)
    ply.end = ply.next + count
    return UNDECIDED


cdef inline int mover_at(const Reader* reader, int depth) noexcept nogil:
    return opponent(reader.defender) if depth % 2 else reader.defender


cdef inline Fate defeat_at(int depth) noexcept nogil:
    """Return the fate that the player at this depth is trying to avoid."""
    return ESCAPES if depth % 2 else CAUGHT


cdef inline bint play_next_move(Reader* reader, int depth) noexcept nogil:
    """Play the next legal move of a ply. Return False if it has none left."""
    cdef Ply* ply = reader.line + depth
    cdef int color = mover_at(reader, depth)
    cdef Change change
    while ply.next < ply.end:
        ply.point = reader.moves[ply.next]
        ply.next += 1
        if ply.point != ply.ko and can_breathe(sides_at(reader.chains, ply.point, color)):
            change = place(reader.chains, ply.point, color, NULL)
            ply.outcome, reader.line[depth + 1].ko = change.outcome, change.ko
            return True
    return False


cdef inline Fate search(Reader* reader) noexcept nogil:
    """Read from the defender's turn. `fate` is always that of the position at `depth`."""
    cdef int depth = 0, played = 0
    reader.line[0].ko = 0
    cdef Fate fate = open_ply(reader, 0)
    while True:
        # Go down until a position is decided.
        while fate == UNDECIDED:
            if play_next_move(reader, depth):
                depth += 1
                played += 1
                fate = open_ply(reader, depth) if played < reader.budget else ESCAPES
            else:
                fate = defeat_at(depth)
        if depth == 0:
            return fate
        # Go up one move. If it failed, its player tries another; if not, the fate holds there too.
        depth -= 1
        take_back(
            reader.chains, reader.line[depth].point, mover_at(reader, depth), reader.line[depth].outcome
        )
        if fate == defeat_at(depth) and played < reader.budget:
            fate = UNDECIDED


cdef inline Fate read_chain(Reader* reader, int target, int game_ko) noexcept nogil:
    cdef Chains* chains = reader.chains
    cdef uint16_t liberties[3]
    cdef Fate fate = ESCAPES
    reader.target, reader.defender = target, chains.cells[target] & STONE
    cdef int index, point, outcome, attacker = opponent(reader.defender)
    cdef int count = few_liberties(chains, target, 2, liberties, chains.scratch)
    if count != 2:
        return search(reader) if count == 1 else ESCAPES
    for index in range(2):
        point = liberties[index]
        if fate == ESCAPES and point != game_ko and can_breathe(sides_at(chains, point, attacker)):
            outcome = place(chains, point, attacker, NULL).outcome
            fate = search(reader)
            take_back(chains, point, attacker, outcome)
    return fate


cdef inline bint mark_if_caught(Reader* reader, int target, int game_ko, uint8_t* caught) noexcept nogil:
    """Read one chain, and set `caught` at its actions if it is. Return False if there is no memory."""
    cdef Fate fate = read_chain(reader, target, game_ko)
    cdef Points stones = scratch_list(reader.chains)
    cdef int index
    if fate == CAUGHT:
        list_stones(reader.chains, target, &stones)
        for index in range(stones.count):
            caught[action_at(reader.chains, stones.items[index])] = True
    return fate != OUT_OF_MEMORY
