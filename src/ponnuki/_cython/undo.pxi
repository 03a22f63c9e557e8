# Taking stones back. Union-find cannot split, so the pieces of a chain are found by floods.

cdef int mark_some(Chains* chains, int start, int limit, bint* is_whole) noexcept nogil:
    """Mark and queue about `limit` stones of a chain, the nearest first, and return how many."""
    cdef int side, neighbor, head = 0, tail = 1, color = chains.cells[start] & STONE
    cdef bint joins
    chains.cells[start] |= MARKED
    chains.queue[0] = start
    while head < tail < limit:
        for side in range(4):
            neighbor = chains.queue[head] + step_to(chains.stride, side)
            joins = chains.cells[neighbor] & (FILLED | MARKED) == color
            chains.cells[neighbor] |= MARKED & -<int>joins
            chains.queue[tail] = neighbor
            tail += joins
        head += 1
    is_whole[0] = head == tail
    return tail


cdef uint32_t label_piece(Chains* chains, int size) noexcept nogil:
    """Make a chain of the queued stones, and return its tally."""
    # The farthest stone is the least likely to be lifted next.
    cdef int index, stone, root = chains.queue[size - 1]
    cdef uint32_t tally = 0
    for index in range(size):
        stone = chains.queue[index]
        chains.root[stone] = root
        tally += ONE_STONE + 4 - pn_count_of(pn_sides_with(chains.cells + stone, chains.stride, FILLED))
    chains.tally[root] = tally
    return tally


cdef void split_around(Chains* chains, int point, int color, int root) noexcept nogil:
    """Sort out the chain that lost its stone at `point`.

    Floods of growing size start from each side until they meet or end, so the largest piece, which keeps
    the root, is never walked. Only when the root is elsewhere is every piece labelled.
    """
    cdef int side, size, reached, limit = 16
    cdef int unsorted = pn_sides_with(chains.cells + point, chains.stride, color)
    cdef bint is_whole = False, root_is_left = root != point
    while pn_count_of(unsorted) > root_is_left:
        for side in range(4):
            if not unsorted >> side & 1 or pn_count_of(unsorted) <= root_is_left:
                continue
            size = mark_some(chains, point + step_to(chains.stride, side), limit, &is_whole)
            reached = pn_sides_with(chains.cells + point, chains.stride, MARKED)
            unsorted &= ~reached
            if not is_whole:
                unsorted |= 1 << side
            elif root_is_left and not chains.cells[root] & MARKED:
                chains.tally[root] -= label_piece(chains, size)
            else:
                label_piece(chains, size)
                root_is_left = False
            unmark(chains, size)
        limit *= 4


cdef int restore_chain(Chains* chains, int start, int color) noexcept nogil:
    """Refill the empty region that a capture left, and return its size."""
    cdef int index, point, size = repaint(chains, start, color, 0), root = chains.queue[size - 1]
    for index in range(size):
        point = chains.queue[index]
        chains.root[point] = root
        chains.hash ^= zobrist(point, color)
        add_contacts_around(chains, point, -1)
    chains.tally[root] = <uint32_t>size * ONE_STONE
    return size


cdef inline void lift_stone(Chains* chains, int point) noexcept nogil:
    cdef Around around
    cdef int up, down, pieces, color = chains.cells[point] & STONE, root = chains.root[point]
    cdef const uint8_t* at = chains.cells + point
    survey(chains, point, &around)
    # Two friends joined through their common diagonal stay together.
    up, down = -chains.stride, chains.stride
    pieces = count_sides(around.cells, color) - (
        (at[up] & at[up - 1] & at[LEFT] & color) + (at[up] & at[up + 1] & at[1] & color)
        + (at[down] & at[down - 1] & at[LEFT] & color) + (at[down] & at[down + 1] & at[1] & color)
        >> (color - 1)
    )
    chains.cells[point] ^= color
    chains.hash ^= zobrist(point, color)
    chains.root[point] = point
    add_contacts_around(chains, point, 1)
    chains.tally[root] -= ONE_STONE + count_sides(around.cells, 0)
    if (pieces > 1) | (count_sides(around.roots, point) > 0):
        split_around(chains, point, color, root)


cdef inline int take_back(Chains* chains, int point, int color, int outcome) noexcept nogil:
    """Reverse `place`, and return how many stones it had removed."""
    cdef int side, restored = 0
    if outcome == SELF_CAPTURE:
        restored = restore_chain(chains, point, color)
    elif outcome:
        for side in range(4):
            if outcome >> side & 1:
                restored += restore_chain(chains, point + step_to(chains.stride, side), STONE ^ color)
    lift_stone(chains, point)
    return restored
