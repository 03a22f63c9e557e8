# Reads ladders, by a depth-first search on an explicit stack. docs/life.md has rules D1-D3 and A1-A4.
#
# Moves are tried in the same order as in the fallback, so that both run out of budget at the same place.

from libc.stdint cimport uint8_t, uint16_t
from libc.stdlib cimport free, malloc

from ponnuki._core.ladders.board cimport (
    ESCAPE_LIBERTIES, LadderBoard, Target, add_to_zone, attack, defend, find_weak_attackers, join_to_target,
    ladder_board_close, ladder_board_load, ladder_board_open, next_capture, open_sides, set_target, sides_of,
    take_back_to,
)
from ponnuki._core.ladders.zones cimport Zone
from ponnuki._core.rules.cells cimport STONE, WALL
from ponnuki._core.rules.flood cimport Points, list_flagged, mark, unmark
from ponnuki._core.rules.liberties cimport count_liberties
from ponnuki._core.rules.sides cimport ALL_SIDES, count_sides
from ponnuki._core.rules.union_find cimport Chains

cdef enum LadderStatus:
    ESCAPES, CAUGHT, UNDECIDED

# A position in the line being read. The defender moves at even depths.
cdef struct Ply:
    Target target
    int tried  # for the attacker, how many liberties were tried; for the defender, the last capture
    bint has_extended

cdef struct LadderReader:
    LadderBoard board
    int budget  # of moves in one search
    int longest_line
    Ply* line
    uint16_t* liberties  # as from `count_liberties`
    Points targets  # the root of each chain with one or two

# The result of reading one chain.
cdef struct LadderResult:
    Zone zone  # the result holds for any position that differs only outside this and its neighbours
    uint16_t stone
    uint16_t is_caught
    uint16_t attacks[2]  # the liberties where an attack works, or 0


cdef inline bint reader_open(LadderReader* reader, const Chains* shape, int budget) noexcept nogil:
    """Set up a zeroed reader. Return False if there is no memory. Call `reader_close` in either case."""
    reader.budget, reader.longest_line = budget, (3 * shape.area) // 2
    cdef size_t plies = min(budget, reader.longest_line) + 4
    reader.line = <Ply*>malloc((plies * sizeof(Ply)) + (2 * shape.points * sizeof(uint16_t)))
    if reader.line == NULL:
        return False
    reader.liberties = <uint16_t*>(reader.line + plies)
    return ladder_board_open(&reader.board, shape, plies)


cdef inline void reader_close(LadderReader* reader) noexcept nogil:
    free(reader.line)
    ladder_board_close(&reader.board)


cdef inline void reader_load(LadderReader* reader, const Chains* chains) noexcept nogil:
    """Copy a position, count its `liberties`, and list its `targets`."""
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
    take_back_to(board, &attacked, target.changes_made)
    if attacked.ko == 0:
        return False
    joined.count, joined.liberties[0], joined.liberties[1] = 1, target.liberties[1 - which], 0
    join_to_target(board, &joined, target.liberties[which])
    take_back_to(board, &joined, target.changes_made)
    return joined.count < ESCAPE_LIBERTIES


cdef inline bint is_double_ko(LadderBoard* board, const Target* target) noexcept nogil:
    """Tell whether both liberties are ko mouths, and the defender can capture nothing: rule A3."""
    cdef int which
    for which in range(2):
        add_to_zone(board, target.liberties[which])
        if sides_of(board, target.liberties[which], board.defender | WALL) != ALL_SIDES:
            return False
    cdef bint are_kos = is_ko_mouth(board, target, 0) and is_ko_mouth(board, target, 1)
    return are_kos and not next_capture(board, target, 0)


cdef inline bint lets_target_escape(LadderBoard* board, const Target* target, int which) noexcept nogil:
    """Tell whether an atari on one liberty leaves three empty points beside the other."""
    cdef int filled = target.liberties[which], other = target.liberties[1 - which]
    cdef bint are_neighbors = (abs(filled - other) == 1) | (abs(filled - other) == board.stride)
    return count_sides(open_sides(board, other)) - are_neighbors >= ESCAPE_LIBERTIES


cdef inline LadderStatus open_ply(LadderReader* reader, int depth) noexcept nogil:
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
    """Play the attacker's next legal move, into the following ply. Return False if none is left."""
    cdef int which
    while ply.tried < 2:
        which = ply.tried
        ply.tried += 1
        if ply.target.liberties[which] != ply.target.ko and not lets_target_escape(board, &ply.target, which):
            ply[1].target = ply.target
            if attack(board, &ply[1].target, which):
                return True
            take_back_to(board, &ply[1].target, ply.target.changes_made)
    return False


cdef inline bint play_next_defence(LadderBoard* board, Ply* ply) noexcept nogil:
    """Play the defender's next legal move, into the following ply. Return False if none is left.

    The captures come before the extension, because they usually work.
    """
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
    take_back_to(board, &ply[1].target, ply.target.changes_made)
    return False


cdef inline LadderStatus loss_at(int depth) noexcept nogil:
    """Return the result that is a loss for the player at this depth."""
    return ESCAPES if depth % 2 else CAUGHT


cdef inline LadderStatus search(LadderReader* reader, const Target* target) noexcept nogil:
    """Read a ladder with the defender to move. In the loop, `status` is that of the position at `depth`."""
    cdef LadderBoard* board = &reader.board
    cdef Ply* line = reader.line
    cdef int depth = 0, played = 0
    line[0].target = target[0]
    line[0].target.ko = 0
    cdef LadderStatus status = open_ply(reader, 0)
    while True:
        # Go down until a position is decided.
        while status == UNDECIDED:
            if play_next_attack(board, line + depth) if depth % 2 else play_next_defence(board, line + depth):
                depth += 1
                played += 1
                status = open_ply(reader, depth) if played < reader.budget else ESCAPES
            else:
                status = loss_at(depth)
        if depth == 0:
            return status
        # Go up one move. If it failed, its player tries another; if not, the status holds there too.
        depth -= 1
        take_back_to(board, &line[depth + 1].target, line[depth].target.changes_made)
        if status == loss_at(depth) and played < reader.budget:
            status = UNDECIDED


cdef inline bint attack_works(LadderReader* reader, const Target* target, int which) noexcept nogil:
    cdef Target attacked = target[0]
    cdef bint works = attack(&reader.board, &attacked, which) and search(reader, &attacked) == CAUGHT
    take_back_to(&reader.board, &attacked, target.changes_made)
    return works


cdef inline LadderResult read_chain(LadderReader* reader, int stone, int game_ko) noexcept nogil:
    cdef LadderBoard* board = &reader.board
    cdef Target target
    cdef LadderResult result
    cdef int which
    cdef bint has_weak_attackers = False
    result.stone, result.is_caught, result.attacks[0], result.attacks[1] = stone, False, 0, 0
    set_target(board, &target, stone)
    if target.count == 1:
        find_weak_attackers(board, &target, 0, target.changes_made)
        result.is_caught = search(reader, &target) == CAUGHT
    elif target.count == 2:
        for which in range(2):
            if target.liberties[which] == game_ko or lets_target_escape(board, &target, which):
                continue
            if not has_weak_attackers:
                find_weak_attackers(board, &target, 0, target.changes_made)
                has_weak_attackers = True
            if attack_works(reader, &target, which):
                result.is_caught, result.attacks[which] = True, target.liberties[which]
    take_back_to(board, &target, 0)
    result.zone = board.zone
    return result


cdef inline Points caught_stones(LadderReader* reader, const LadderResult* result) noexcept nogil:
    """Return a chain's stones if it is caught, or else no points. The next `read_chain` overwrites them."""
    cdef Points stones = Points(reader.board.room, 0)
    if result.is_caught:
        mark(reader.board.cells, reader.board.stride, result.stone, &stones)
        unmark(reader.board.cells, stones)
    return stones
