# Ladder reading, by a depth-first search on an explicit stack. docs/rules.md gives rules D1-D3 and A1-A4.
#
# Moves are tried in the same order as in the fallback, so that both stop alike at the budget. A reader
# serves any boards of one shape, and leaves their chains untouched.

from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.cells cimport STONE, WALL
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.rules.flood cimport Points, list_flagged, mark, unmark
from ponnuki._core.ladders.zones cimport Footprint
from ponnuki._core.ladders.board cimport (
    PLENTY,
    LadderBoard,
    Target,
    absorb,
    aim_at,
    attack,
    defend,
    find_suspects,
    ladder_board_close,
    ladder_board_load,
    ladder_board_open,
    next_capture,
    open_sides,
    see,
    sides_of,
    take_back_to,
)
from ponnuki._core.rules.liberties cimport count_liberties
from ponnuki._core.rules.sides cimport ALL_SIDES, count_sides

cdef enum Fate:
    ESCAPES, CAUGHT, UNDECIDED

# A position in the line being read. The defender moves at even depths.
cdef struct Ply:
    Target target
    int tried  # how many liberties, for the attacker; the last capture, or 0, for the defender
    bint has_extended

cdef struct Reader:
    LadderBoard board
    int budget  # of moves in one search
    int longest_line
    Ply* line
    uint16_t* liberties  # as from `count_liberties`
    Points targets  # the root of each chain with one or two

# What became of one chain.
cdef struct Reading:
    Footprint seen  # it holds for any position that differs only where this has no neighbour
    uint16_t stone
    uint16_t is_caught
    uint16_t attacks[2]  # the liberties where an attack works, or 0


cdef inline bint reader_open(Reader* reader, const Chains* shape, int budget) noexcept nogil:
    """Set up a zeroed reader. Return False if there is no memory; `reader_close` must follow even so."""
    reader.budget, reader.longest_line = budget, (3 * shape.area) // 2
    cdef size_t plies = min(budget, reader.longest_line) + 4
    reader.line = <Ply*>malloc((plies * sizeof(Ply)) + (2 * shape.points * sizeof(uint16_t)))
    if reader.line == NULL:
        return False
    reader.liberties = <uint16_t*>(reader.line + plies)
    return ladder_board_open(&reader.board, shape, plies)


cdef inline void reader_close(Reader* reader) noexcept nogil:
    free(reader.line)
    ladder_board_close(&reader.board)


cdef inline void reader_load(Reader* reader, const Chains* chains) noexcept nogil:
    """Take in a position, count its `liberties`, and list its `targets`."""
    cdef const uint8_t* cells = reader.board.cells
    cdef const uint16_t* roots = chains.root
    cdef uint16_t* liberties = reader.liberties
    cdef uint16_t* is_target = liberties + chains.points
    cdef int point, points = chains.points
    cdef bint is_root
    ladder_board_load(&reader.board, chains)
    count_liberties(chains, liberties)
    for point in range(points):
        is_root = ((cells[point] & STONE) != 0) & (roots[point] == <uint16_t>point)
        is_target[point] = is_root & (liberties[point] <= 2)
    reader.targets = list_flagged(is_target, points)


cdef inline bint is_ko_mouth(LadderBoard* board, const Target* target, int which) noexcept nogil:
    """Tell whether the attacker makes a ko on a liberty, and the defender gains nothing by connecting."""
    cdef Target attacked = target[0], joined = target[0]
    attack(board, &attacked, which)
    take_back_to(board, &attacked, target.notes)
    if attacked.ko == 0:
        return False
    joined.count, joined.liberties[0], joined.liberties[1] = 1, target.liberties[1 - which], 0
    absorb(board, &joined, target.liberties[which])
    take_back_to(board, &joined, target.notes)
    return joined.count < PLENTY


cdef inline bint is_double_ko(LadderBoard* board, const Target* target) noexcept nogil:
    """Rule A3."""
    cdef int which
    for which in range(2):
        see(board, target.liberties[which])
        if sides_of(board, target.liberties[which], board.defender | WALL) != ALL_SIDES:
            return False
    cdef bint are_kos = is_ko_mouth(board, target, 0) and is_ko_mouth(board, target, 1)
    return are_kos and not next_capture(board, target, 0)


cdef inline bint lets_it_run(LadderBoard* board, const Target* target, int which) noexcept nogil:
    """Tell whether an attack on one liberty leaves three empty points beside the other, and so is futile."""
    cdef int filled = target.liberties[which], other = target.liberties[1 - which]
    cdef bint are_neighbors = (abs(filled - other) == 1) | (abs(filled - other) == board.stride)
    return count_sides(open_sides(board, other)) - are_neighbors >= PLENTY


cdef inline Fate open_ply(Reader* reader, int depth) noexcept nogil:
    """Decide a position by the rules that need no reading, or else get ready to try its moves."""
    cdef Ply* ply = reader.line + depth
    cdef int* liberties = &ply.target.liberties[0]
    ply.tried, ply.has_extended = 0, False
    if depth >= reader.longest_line:
        return CAUGHT
    if depth % 2 == 0:
        return ESCAPES if ply.target.ko else UNDECIDED  # D2; an attack always leaves one liberty
    if ply.target.count != 2:
        return CAUGHT if ply.target.count < 2 else ESCAPES  # A1, A2
    liberties[0], liberties[1] = min(liberties[0], liberties[1]), max(liberties[0], liberties[1])
    return CAUGHT if is_double_ko(&reader.board, &ply.target) else UNDECIDED


cdef inline bint play_next_attack(LadderBoard* board, Ply* ply) noexcept nogil:
    """Play the next legal move of a ply, into the ply after it. Return False if it has none left."""
    cdef int which
    while ply.tried < 2:
        which = ply.tried
        ply.tried += 1
        if ply.target.liberties[which] != ply.target.ko and not lets_it_run(board, &ply.target, which):
            ply[1].target = ply.target
            if attack(board, &ply[1].target, which):
                return True
            take_back_to(board, &ply[1].target, ply.target.notes)
    return False


cdef inline bint play_next_defence(LadderBoard* board, Ply* ply) noexcept nogil:
    """Likewise. The captures come first, since they mostly work."""
    cdef int point, extension = ply.target.liberties[0]
    if ply.has_extended:
        return False
    point = next_capture(board, &ply.target, ply.tried)
    if point == extension:
        point = next_capture(board, &ply.target, point)
    ply.tried, ply.has_extended = point, point == 0
    ply[1].target = ply.target
    if defend(board, &ply[1].target, point or extension):
        return True
    take_back_to(board, &ply[1].target, ply.target.notes)
    return False


cdef inline Fate defeat_at(int depth) noexcept nogil:
    """Return the fate that the player at this depth is trying to avoid."""
    return ESCAPES if depth % 2 else CAUGHT


cdef inline Fate search(Reader* reader, const Target* target) noexcept nogil:
    """Read from the defender's turn. `fate` is always that of the position at `depth`."""
    cdef LadderBoard* board = &reader.board
    cdef Ply* line = reader.line
    cdef int depth = 0, played = 0
    line[0].target = target[0]
    line[0].target.ko = 0
    cdef Fate fate = open_ply(reader, 0)
    while True:
        # Go down until a position is decided.
        while fate == UNDECIDED:
            if play_next_attack(board, line + depth) if depth % 2 else play_next_defence(board, line + depth):
                depth += 1
                played += 1
                fate = open_ply(reader, depth) if played < reader.budget else ESCAPES
            else:
                fate = defeat_at(depth)
        if depth == 0:
            return fate
        # Go up one move. If it failed, its player tries another; if not, the fate holds there too.
        depth -= 1
        take_back_to(board, &line[depth + 1].target, line[depth].target.notes)
        if fate == defeat_at(depth) and played < reader.budget:
            fate = UNDECIDED


cdef inline bint attack_works(Reader* reader, const Target* target, int which) noexcept nogil:
    cdef Target attacked = target[0]
    cdef bint works = attack(&reader.board, &attacked, which) and search(reader, &attacked) == CAUGHT
    take_back_to(&reader.board, &attacked, target.notes)
    return works


cdef inline Reading read_chain(Reader* reader, int stone, int game_ko) noexcept nogil:
    cdef LadderBoard* board = &reader.board
    cdef Target target
    cdef Reading reading
    cdef int which
    cdef bint has_suspects = False
    reading.stone, reading.is_caught, reading.attacks[0], reading.attacks[1] = stone, False, 0, 0
    aim_at(board, &target, stone)
    if target.count == 1:
        find_suspects(board, &target, 0, target.notes)
        reading.is_caught = search(reader, &target) == CAUGHT
    for which in range(2 if target.count == 2 else 0):
        if target.liberties[which] == game_ko or lets_it_run(board, &target, which):
            continue
        if not has_suspects:
            find_suspects(board, &target, 0, target.notes)
            has_suspects = True
        if attack_works(reader, &target, which):
            reading.is_caught, reading.attacks[which] = True, target.liberties[which]
    take_back_to(board, &target, 0)
    reading.seen = board.seen
    return reading


cdef inline Points caught_stones(Reader* reader, const Reading* reading) noexcept nogil:
    """Return a chain's stones if it is caught, and else none. The list lasts until the next reading."""
    cdef Points stones = Points(reader.board.room, 0)
    if reading.is_caught:
        mark(reader.board.cells, reader.board.stride, reading.stone, &stones)
        unmark(reader.board.cells, stones)
    return stones
