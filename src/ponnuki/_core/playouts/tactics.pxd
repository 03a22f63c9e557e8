# The questions that tactical playouts ask of a board: liberties, self-ataris and nakade shapes.
#
# No answer depends on the order of the stones in a chain's list, so the fallback gives the same ones.

from libc.stdint cimport uint16_t

from ponnuki._core.playouts.board cimport PlayoutBoard, sides_or_edges
from ponnuki._core.rules.cells cimport BLACK_STONE, WHITE_STONE
from ponnuki._core.rules.liberties cimport insert_sorted
from ponnuki._core.rules.sides cimport ALL_SIDES, Sides, captured_sides, count_sides, only_if, step_to
from ponnuki._core.rules.union_find cimport find, may_be_in_atari, pseudo_liberties_of

cdef enum:
    LARGEST_KILLING_SHAPE = 6  # points
    MAX_CHOICES = 32  # as in the fallback

# A small set of points, kept in order.
cdef struct PointSet:
    int count
    uint16_t points[MAX_CHOICES + 1]


cdef inline void add_point(PointSet* points, int point) noexcept nogil:
    """Add a point to a set. If the set is full, the highest point is dropped."""
    points.count = min(points.count + insert_sorted(points.points, points.count, point), MAX_CHOICES)


cdef inline bint contains(const PointSet* points, int point) noexcept nogil:
    cdef int index
    for index in range(points.count):
        if points.points[index] == point:
            return True
    return False


cdef inline int neighbor_on(const PlayoutBoard* board, int point, int sides) noexcept nogil:
    """Return the neighbour on the first of these sides."""
    return point + board.tables.steps[sides][0]


cdef inline int liberty_sides(const PlayoutBoard* board, int point) noexcept nogil:
    return ALL_SIDES ^ (sides_or_edges(board, point, BLACK_STONE) | sides_or_edges(board, point, WHITE_STONE))


cdef inline int only_liberty(const PlayoutBoard* board, int stone) noexcept nogil:
    """Return the liberty of a chain in atari, or 0."""
    cdef int side, liberty, root = find(&board.chains, stone), touching = 0
    if not may_be_in_atari(&board.chains, stone) or pseudo_liberties_of(&board.chains, stone) == 0:
        return 0
    while liberty_sides(board, stone) == 0:
        stone = board.ring[stone]
    liberty = neighbor_on(board, stone, liberty_sides(board, stone))
    for side in range(4):
        touching += find(&board.chains, liberty + step_to(board.chains.stride, side)) == root
    return only_if(touching == pseudo_liberties_of(&board.chains, root), liberty)


cdef inline bint is_self_atari(const PlayoutBoard* board, int point, Sides sides) noexcept nogil:
    """Tell whether a stone that is not suicide would capture nothing, and leave its chain in atari."""
    if count_sides(sides.liberties) >= 2 or captured_sides(sides):
        return False
    cdef int first, stone, empty, found, friends = sides.friends & ~sides.in_atari
    cdef int liberty = only_if(sides.liberties != 0, neighbor_on(board, point, sides.liberties))
    while friends:
        first = stone = neighbor_on(board, point, friends)
        friends &= friends - 1
        if pseudo_liberties_of(&board.chains, first) > 2 * 4:  # too many for this point and one other
            return False
        while True:
            empty = liberty_sides(board, stone)
            while empty:
                found = neighbor_on(board, stone, empty)
                empty &= empty - 1
                if (found != point) & (found != liberty) & (liberty != 0):
                    return False
                liberty = liberty if found == point else found
            stone = board.ring[stone]
            if stone == first:
                break
    return True


cdef inline int vital_point(const PlayoutBoard* board, const PointSet* shape) noexcept nogil:
    """Return the vital point of a nakade shape, or 0 if this is no such shape.

    The nakade shapes are all those of up to three points, the square and the pyramid four, the bulky and the
    crossed five, and the rabbitty six. The vital point is the first with the most neighbours in the shape.
    """
    cdef int index, side, point, degree, best = 0, highest_degree = -1, links = 0, size = shape.count
    for index in range(size):
        point, degree = shape.points[index], 0
        for side in range(4):
            degree += contains(shape, point + step_to(board.chains.stride, side))
        links += degree
        if degree > highest_degree:
            best, highest_degree = point, degree
    cdef bint has_a_square = links // 2 == size
    if size <= 3 or (size <= 5 and (has_a_square or highest_degree == size - 1)):
        return best
    return best if size == LARGEST_KILLING_SHAPE and has_a_square and highest_degree == 4 else 0


cdef inline bint makes_killing_shape(const PlayoutBoard* board, int point, Sides sides) noexcept nogil:
    """Tell whether a stone here would make its chain a nakade shape."""
    cdef PointSet shape
    cdef int start, stone, friends = sides.friends
    shape.count, shape.points[0] = 1, point
    while friends:
        start = stone = neighbor_on(board, point, friends)
        while True:
            add_point(&shape, stone)
            if shape.count > LARGEST_KILLING_SHAPE:
                return False
            stone = board.ring[stone]
            if stone == start:
                break
        friends &= friends - 1
    return vital_point(board, &shape) != 0
