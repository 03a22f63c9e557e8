# The questions that tactical playouts ask of a board: liberties, self-ataris and nakade shapes.
#
# No answer depends on the order of the stones in a chain's list, so the fallback gives the same ones.

from libc.stdint cimport uint16_t

from ponnuki._core.playouts.board cimport PlayoutBoard, sides_or_edges
from ponnuki._core.rules.cells cimport BLACK_STONE, WHITE_STONE
from ponnuki._core.rules.liberties cimport insert_sorted
from ponnuki._core.rules.sides cimport ALL_SIDES, Sides, captured_sides, count_sides, step_to
from ponnuki._core.rules.union_find cimport pseudo_liberties_of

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
    return point + board.steps.to[sides][0]


cdef inline int liberty_sides(const PlayoutBoard* board, int point) noexcept nogil:
    return ALL_SIDES ^ (sides_or_edges(board, point, BLACK_STONE) | sides_or_edges(board, point, WHITE_STONE))


cdef inline void gather_liberties(
    const PlayoutBoard* board, int start, int enough, PointSet* found
) noexcept nogil:
    """Add a chain's liberties to `found`, and stop early once that has `enough` points."""
    cdef int sides, stone = start
    while found.count < enough:
        sides = liberty_sides(board, stone)
        while sides:
            add_point(found, neighbor_on(board, stone, sides))
            sides &= sides - 1
        stone = board.ring[stone]
        if stone == start:
            break


cdef inline int only_liberty(const PlayoutBoard* board, int stone) noexcept nogil:
    """Return the liberty of a chain in atari, or 0."""
    cdef PointSet found
    if pseudo_liberties_of(&board.chains, stone) > 4:
        return 0
    found.count = 0
    gather_liberties(board, stone, 2, &found)
    return found.points[0] if found.count == 1 else 0


cdef inline bint is_self_atari(const PlayoutBoard* board, int point, Sides sides) noexcept nogil:
    """Tell whether a stone that is not suicide would capture nothing, and leave its chain in atari."""
    if count_sides(sides.liberties) >= 2 or captured_sides(sides):
        return False
    cdef PointSet found  # the point itself, and the liberties that the chain would have
    cdef int friend, friends = sides.friends
    found.count, found.points[0] = 1, point
    if sides.liberties:
        add_point(&found, neighbor_on(board, point, sides.liberties))
    while friends and found.count < 3:
        friend = neighbor_on(board, point, friends)
        if pseudo_liberties_of(&board.chains, friend) > 2 * 4:
            return False
        gather_liberties(board, friend, 3, &found)
        friends &= friends - 1
    return found.count < 3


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


cdef inline int vital_point_of_space(const PlayoutBoard* board, int start, int wall) noexcept nogil:
    """Return the vital point of the empty region at `start`, if only the colour `wall` surrounds it.

    Return 0 for any other region.
    """
    cdef uint16_t queue[LARGEST_KILLING_SHAPE + 4]
    cdef PointSet shape
    cdef int point, sides, head = 0
    shape.count, shape.points[0], queue[0] = 1, start, start
    while head < shape.count:
        point = queue[head]
        head += 1
        sides = liberty_sides(board, point)
        if (sides | sides_or_edges(board, point, wall)) != ALL_SIDES:
            return 0
        while sides:
            queue[shape.count] = neighbor_on(board, point, sides)
            add_point(&shape, queue[shape.count])
            sides &= sides - 1
        if shape.count > LARGEST_KILLING_SHAPE:
            return 0
    return vital_point(board, &shape) if shape.count >= 3 else 0
