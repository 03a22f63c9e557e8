# Ladder reading, by a depth-first search on an explicit stack. docs/rules.md gives rules D1-D3 and A1-A4.
# Moves are tried in ascending order, as in the fallback, so that both stop alike at the budget.

cdef enum:
    ESCAPES, CAUGHT, UNDECIDED, OUT_OF_MEMORY

# A position in the line being read, and the move that is being tried from it.
cdef struct Ply:
    int first, next, end  # its moves, in `Reader.moves`
    int ko, point, outcome

cdef struct Reader:
    Chains* chains
    int target, defender, budget, capacity
    Ply* line
    uint16_t* moves


cdef inline bint insert_sorted(uint16_t* moves, int count, int point) noexcept nogil:
    """Return False if it is there already."""
    cdef int index
    for index in range(count):
        if moves[index] == point:
            return False
    while count and moves[count - 1] > point:
        moves[count] = moves[count - 1]
        count -= 1
    moves[count] = point
    return True


cdef int few_liberties(Chains* chains, int start, int limit, uint16_t* found, int head=0) noexcept nogil:
    """Return a chain's number of liberties, or `limit` + 1 for more. `found` gets them, in order.

    The queue is used from `head` on. The flood stops as soon as every contact is accounted for.
    """
    cdef int point, side, neighbor, cell, count = 0, first = head, tail = head + 1
    cdef int color = chains.cells[start] & STONE, contacts = chains.tally[chains.root[start]] & CONTACTS
    if contacts > 4 * limit:
        return limit + 1
    chains.queue[head] = start
    chains.cells[start] |= MARKED
    while contacts and count <= limit:
        point = chains.queue[head]
        head += 1
        for side in range(4):
            neighbor = point + step_to(chains.stride, side)
            cell = chains.cells[neighbor] & (FILLED | MARKED)
            chains.cells[neighbor] |= MARKED & -<int>(cell == color)
            chains.queue[tail] = neighbor
            tail += cell == color
            if cell == 0:
                contacts -= 1
                if count <= limit:
                    count += insert_sorted(found, count, neighbor)
    for head in range(first, tail):
        chains.cells[chains.queue[head]] &= ~MARKED
    return count


cdef int add_counterattacks(Reader* reader, uint16_t* moves, int count) noexcept nogil:
    """Add the last liberty of each attacking chain in atari that touches the target."""
    cdef Chains* chains = reader.chains
    cdef uint16_t found[2]
    cdef int index, side, neighbor, seen = 0, stones = mark(chains, reader.target, 0)
    for index in range(stones):
        for side in range(4):
            neighbor = chains.queue[index] + step_to(chains.stride, side)
            if chains.cells[neighbor] & (STONE ^ reader.defender) and chains.root[neighbor] != seen:
                seen = chains.root[neighbor]
                if few_liberties(chains, neighbor, 1, found, stones) == 1:
                    count += insert_sorted(moves, count, found[0])
    unmark(chains, stones)
    return count


cdef bint is_double_ko(Reader* reader, uint16_t* liberties) noexcept nogil:
    cdef Chains* chains = reader.chains
    cdef Around around
    cdef uint16_t found[3]
    cdef int index, point, outcome, emptied, attacker = STONE ^ reader.defender
    cdef bint holds
    for index in range(2):
        survey(chains, liberties[index], &around)
        if count_sides(around.cells, 0) + count_sides(around.cells, attacker):
            return False
    for index in range(2):
        point = liberties[index]
        outcome = place(chains, point, attacker, &emptied)
        holds = ko_after(chains, point, outcome, emptied) != 0
        take_back(chains, point, attacker, outcome)
        outcome = place(chains, point, reader.defender, &emptied)
        holds &= outcome == SELF_CAPTURE or few_liberties(chains, point, 2, found) <= 2
        take_back(chains, point, reader.defender, outcome)
        if not holds:
            return False
    return add_counterattacks(reader, liberties + 2, 0) == 0


cdef int assess(Reader* reader, int depth) noexcept nogil:
    """Decide a position by the rules that need no reading, or else list its moves."""
    cdef Chains* chains = reader.chains
    cdef Ply* ply = reader.line + depth
    cdef uint16_t* moves
    cdef int count
    if depth >= 3 * chains.area // 2:
        return CAUGHT
    ply.first = ply.next = reader.line[depth - 1].end if depth else 0
    if ply.first + chains.area + 4 > reader.capacity:
        moves = <uint16_t*>realloc(reader.moves, 2 * (ply.first + chains.area + 4) * sizeof(uint16_t))
        if moves == NULL:
            return OUT_OF_MEMORY
        reader.moves, reader.capacity = moves, 2 * (ply.first + chains.area + 4)
    moves = reader.moves + ply.first
    if depth & 1:
        count = few_liberties(chains, reader.target, 2, moves)
        if count != 2:
            return CAUGHT if count < 2 else ESCAPES
        if is_double_ko(reader, moves):
            return CAUGHT
    else:
        if ply.ko or few_liberties(chains, reader.target, 1, moves) > 1:
            return ESCAPES
        count = add_counterattacks(reader, moves, 1)
    ply.end = ply.first + count
    return UNDECIDED


cdef int search(Reader* reader) noexcept nogil:
    """Read from the defender's turn, and leave the chains as they were."""
    cdef Chains* chains = reader.chains
    cdef Ply* ply
    cdef int color, emptied, depth = 0, played = 0
    reader.line[0].ko = 0
    cdef int result = assess(reader, 0)
    while result == UNDECIDED or depth:
        if result != UNDECIDED:
            depth -= 1
        ply = reader.line + depth
        color = STONE ^ reader.defender if depth & 1 else reader.defender
        if result != UNDECIDED:
            take_back(chains, ply.point, color, ply.outcome)
            # The defender is content with ESCAPES and the attacker with CAUGHT: the parity of the depth.
            if result == (depth + 1) & 1 and played < reader.budget:
                result = UNDECIDED
        elif ply.next == ply.end:
            result = (depth + 1) & 1
        else:
            ply.point = reader.moves[ply.next]
            ply.next += 1
            if ply.point != ply.ko and foresee(chains, ply.point, color) != SELF_CAPTURE:
                ply.outcome = place(chains, ply.point, color, &emptied)
                depth += 1
                played += 1
                reader.line[depth].ko = ko_after(chains, ply.point, ply.outcome, emptied)
                result = assess(reader, depth) if played < reader.budget else ESCAPES
    return result


cdef int read_chain(Reader* reader, int game_ko) noexcept nogil:
    cdef Chains* chains = reader.chains
    cdef uint16_t liberties[3]
    cdef int index, point, outcome, emptied, result = ESCAPES, attacker = STONE ^ reader.defender
    cdef int count = few_liberties(chains, reader.target, 2, liberties)
    if count == 1:
        return search(reader)
    for index in range(2 if count == 2 else 0):
        point = liberties[index]
        if result == ESCAPES and point != game_ko and foresee(chains, point, attacker) != SELF_CAPTURE:
            outcome = place(chains, point, attacker, &emptied)
            result = search(reader)
            take_back(chains, point, attacker, outcome)
    return result


cdef int write_ladders(Game* game, int budget, uint8_t* caught) except -1:
    """Mark the caught chains in `caught`, which is zeroed. `game` must be a private copy."""
    cdef Chains* chains = &game.chains
    cdef Reader reader
    cdef int point, index, stones, result, deepest = min(budget, 3 * chains.area // 2)
    reader.chains, reader.budget, reader.capacity, reader.moves = chains, budget, 0, NULL
    reader.line = <Ply*>malloc((deepest + 2) * sizeof(Ply) + chains.points)
    if reader.line == NULL:
        raise MemoryError
    # Reading moves the roots about, so they are noted first.
    cdef uint8_t* is_root = <uint8_t*>(reader.line + deepest + 2)
    for point in range(chains.points):
        is_root[point] = (chains.cells[point] & STONE != 0) & (chains.root[point] == point)
    try:
        for point in range(chains.points):
            if not is_root[point] or chains.tally[chains.root[point]] & CONTACTS > 8:
                continue
            PyErr_CheckSignals()
            reader.target, reader.defender = point, chains.cells[point] & STONE
            result = read_chain(&reader, game.ko)
            if result == OUT_OF_MEMORY:
                raise MemoryError
            if result == CAUGHT:
                stones = mark(chains, point, 0)
                unmark(chains, stones)
                for index in range(stones):
                    caught[action_at(chains, chains.queue[index])] = True
    finally:
        free(reader.line)
        free(reader.moves)
    return 0
