# Random playouts. They keep no history, no hash and no mask: only chains, a list of the empty points, and
# a summary of each point's surroundings. The fallback keeps that list in the same order, so a seed gives
# the same games on both backends.

# A summary has four fields of four bits. For Black and then White: the sides that hold that colour or the
# edge. Then, likewise: the number of diagonals that hold that colour, plus 1 on an edge.
cdef enum:
    WHITE_FIELD = 4
    DIAGONALS = 8

cdef struct Playout:
    Chains chains
    uint16_t* ring  # the next stone of the same chain, in a circle
    uint16_t* summary
    int empty_count  # the empty points are in the chains' queue
    uint64_t random
    const int* steps  # for each set of sides, four steps that reach just those; none stays put


cdef inline uint32_t draw(uint64_t* state, uint32_t bound) noexcept nogil:
    """Return a number below `bound`, exactly uniform, by Lemire's method."""
    cdef uint64_t product
    while True:
        # The top half of Knuth's 64-bit congruential generator is ample for one game.
        state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
        product = (state[0] >> 32) * bound
        if <uint32_t>product >= bound or <uint32_t>product >= (0 - bound) % bound:
            return product >> 32


cdef inline size_t playout_bytes(const Chains* chains) noexcept nogil:
    return chains_bytes(chains) + 4 * chains.points + 7 & ~7


cdef void playout_attach(
    Playout* playout, const Chains* shape, const int* steps, void* memory
) noexcept nogil:
    playout.chains, playout.steps = shape[0], steps
    chains_attach(&playout.chains, memory)
    playout.ring = <uint16_t*>(<char*>memory + chains_bytes(shape))
    playout.summary = playout.ring + shape.points


cdef void tabulate_steps(int* steps, int stride) noexcept nogil:
    cdef int sides, side
    memset(steps, 0, 4 * sizeof(int))
    for sides in range(1, 16):
        for side in range(4):
            steps[4 * sides + side] = step_to(stride, side if sides >> side & 1 else pn_lowest_bit(sides))


cdef inline void announce(uint16_t* at, Py_ssize_t stride, int unit) noexcept nogil:
    """Add a stone to the summaries around it. `unit` is its colour's lowest bit, negated to remove it."""
    at[-stride] += 8 * unit
    at[LEFT] += 4 * unit
    at[1] += 2 * unit
    at[stride] += unit
    unit *= 1 << DIAGONALS
    at[LEFT - stride] += unit
    at[1 - stride] += unit
    at[stride - 1] += unit
    at[stride + 1] += unit


cdef void playout_prepare(Playout* playout, const Chains* source) noexcept nogil:
    cdef Chains* chains = &playout.chains
    cdef int action, point, root, edges
    memcpy(chains.tally, source.tally, state_bytes(source))
    memset(playout.summary, 0, chains.points * sizeof(uint16_t))
    playout.empty_count = 0
    for point in range(chains.points):
        chains.cells[point] &= FILLED
        playout.ring[point] = point
    for action in range(chains.area):
        point = point_at(chains, action)
        edges = pn_sides_with(chains.cells + point, chains.stride, WALL)
        playout.summary[point] += (edges | <int>(edges != 0) << DIAGONALS) * (1 + (1 << WHITE_FIELD))
        if chains.cells[point] == 0:
            chains.queue[playout.empty_count] = point
            playout.empty_count += 1
        else:
            announce(playout.summary + point, chains.stride, 1 << WHITE_FIELD * (chains.cells[point] - 1))
            root = chains.root[point]
            playout.ring[point], playout.ring[root] = playout.ring[root], playout.ring[point]


cdef inline void join_rings(Playout* playout, Py_ssize_t larger, Py_ssize_t smaller) noexcept nogil:
    cdef uint32_t* tally = playout.chains.tally
    cdef uint16_t* ring = playout.ring
    cdef Py_ssize_t swap = (larger ^ smaller) & -<Py_ssize_t>(tally[larger] < tally[smaller])
    larger, smaller = larger ^ swap, smaller ^ swap
    tally[larger] += tally[smaller]
    cdef Py_ssize_t stone = smaller
    while True:
        playout.chains.root[stone] = larger
        stone = ring[stone]
        if stone == smaller:
            break
    ring[larger], ring[smaller] = ring[smaller], ring[larger]


cdef inline void add_quickly(
    Playout* playout, Py_ssize_t point, int color, int friends, int liberties
) noexcept nogil:
    cdef uint16_t* at = playout.chains.root + point
    cdef uint32_t* tally = playout.chains.tally
    cdef const int* steps = playout.steps + 4 * friends
    cdef Py_ssize_t side, root = at[steps[0]]
    add_contacts_around(&playout.chains, point, -1)
    announce(playout.summary + point, playout.chains.stride, 1 << WHITE_FIELD * (color - 1))
    playout.chains.cells[point] = color
    tally[point] = 0
    tally[root] += ONE_STONE + pn_count_of(liberties)
    at[0] = root
    playout.ring[point] = point
    playout.ring[point], playout.ring[root] = playout.ring[root], point
    if (at[steps[1]] ^ root) | (at[steps[2]] ^ root) | (at[steps[3]] ^ root):
        for side in range(1, 4):
            if at[steps[side]] != at[0]:
                join_rings(playout, at[0], at[steps[side]])


cdef inline void capture_quickly(Playout* playout, int point, int victim, int sides) noexcept nogil:
    cdef Chains* chains = &playout.chains
    cdef int index, stone, before = playout.empty_count
    while sides:
        stone = point + playout.steps[4 * sides]
        sides &= sides - 1
        if playout.ring[stone] == stone:
            chains.cells[stone], chains.queue[playout.empty_count] = 0, stone
            playout.empty_count += 1
        elif chains.cells[stone]:
            playout.empty_count = repaint(chains, stone, victim, playout.empty_count)
    for index in range(before, playout.empty_count):
        stone = chains.queue[index]
        chains.root[stone] = stone
        add_contacts_around(chains, stone, 1)
        announce(playout.summary + stone, chains.stride, -(1 << WHITE_FIELD * (victim - 1)))


cdef inline bint move_at_random(Playout* playout, int color, int* ko) noexcept nogil:
    """Play a stone, or return False if there is none to play."""
    cdef uint16_t* empty = playout.chains.queue
    cdef int own_shift = WHITE_FIELD * (color - 1), other_shift = WHITE_FIELD - own_shift
    cdef int summary, own, other, in_atari, liberties, captures, is_own_eye
    cdef Py_ssize_t index, point, before, untried = playout.empty_count
    while untried:
        index = draw(&playout.random, untried)
        point = empty[index]
        summary = playout.summary[point]
        own, other = summary >> own_shift & 15, summary >> other_shift & 15
        in_atari = pn_sides_in_atari(
            playout.chains.root + point, playout.chains.stride, playout.chains.tally, CONTACTS
        )
        liberties, captures = 15 ^ (own | other), other & ~own & in_atari
        is_own_eye = summary & (15 << own_shift | 14 << DIAGONALS + other_shift) == 15 << own_shift
        # One branch for all the reasons to refuse, since each branch here is a coin toss.
        if (liberties | captures | own & ~other & ~in_atari) & (is_own_eye | (point == ko[0])) - 1:
            playout.empty_count -= 1
            empty[index] = empty[playout.empty_count]
            add_quickly(playout, point, color, own & ~other, liberties)
            ko[0] = 0
            if captures:
                before = playout.empty_count
                capture_quickly(playout, point, STONE ^ color, captures)
                ko[0] = empty[before] * ((other == 15) & (playout.empty_count == before + 1))
            return True
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
    ko[0] = 0
    return False


cdef int play_out(Playout* shared, int color, int ko) noexcept nogil:
    """Play to the end. Return the number of moves, negated if the cap ended the game."""
    # A local copy can live in registers, since no store to a cell can change it.
    cdef Playout playout = shared[0]
    cdef int moves = 0, passes = 0, cap = 3 * playout.chains.area
    while passes < 2 and moves < cap:
        passes = 0 if move_at_random(&playout, color, &ko) else passes + 1
        color ^= STONE
        moves += 1
    return moves if passes == 2 else -moves


cdef inline int settle(const Playout* playout, int32_t* sums) noexcept nogil:
    """Score a game that ended in passes, where each empty point has one colour on all its sides."""
    cdef const uint8_t* cells = playout.chains.cells
    cdef const uint16_t* summary = playout.summary
    cdef int point, owner, total = 0
    for point in range(playout.chains.points):
        owner = <int>(summary[point] & 15 == 15) - <int>(summary[point] >> WHITE_FIELD & 15 == 15)
        owner = player_of(cells[point]) + (owner & -<int>(cells[point] == 0))
        sums[point] += owner
        total += owner
    return total


cdef int run_playouts(
    Game* game, uint64_t key, double[::1] areas, int32_t[::1] lengths, int64_t[::1] ownership
) except -1:
    """Fill the results; `ownership` gets the sum. `game` must be a private copy."""
    cdef Chains* chains = &game.chains
    cdef Playout start, playout
    cdef Flood flood
    cdef int steps[64]
    cdef size_t size = playout_bytes(chains)
    cdef Py_ssize_t index, first = 0, between_checks = 1 + 500_000 // chains.points
    cdef int point, moves, points = chains.points
    scratch = np.empty(2 * size + 5 * points, np.uint8)
    cdef char* memory = <char*>data_of(scratch)
    cdef int32_t* sums = <int32_t*>(memory + 2 * size)
    cdef int8_t* owners = <int8_t*>(sums + points)
    tabulate_steps(steps, chains.stride)
    playout_attach(&start, chains, steps, memory)
    playout_attach(&playout, chains, steps, memory + size)
    playout_prepare(&start, chains)
    if not flood_open(&flood, chains.rows, chains.cols):
        raise MemoryError
    try:
        while first < areas.shape[0]:
            with nogil:
                memset(sums, 0, points * sizeof(int32_t))
                for index in range(first, min(first + between_checks, areas.shape[0])):
                    memcpy(memory + size, memory, size)
                    playout.empty_count, playout.random = start.empty_count, mix(key + index)
                    moves = play_out(&playout, game.color, game.ko)
                    lengths[index] = moves if moves > 0 else -moves
                    if moves > 0:
                        areas[index] = settle(&playout, sums)
                    else:
                        areas[index] = area_of(chains, playout.chains.cells, &flood, owners)
                        for point in range(chains.area):
                            ownership[point] += owners[point]
                for point in range(chains.area):
                    ownership[point] += sums[point_at(chains, point)]
            first += between_checks
            PyErr_CheckSignals()
    finally:
        flood_close(&flood)
    return 0
