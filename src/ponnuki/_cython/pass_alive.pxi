# Benson's algorithm, in linear time: each chain and each region is discarded at most once.

cdef struct Region:
    int start, end  # its points, in the order of discovery
    int vital[4]  # the roots of the chains that it is vital to, or 0
    bint is_discarded, is_small

cdef struct Benson:
    Chains* chains
    int owner, region_count
    Region* regions  # numbered from 1
    uint16_t* region_at
    uint16_t* points
    uint16_t* doomed  # the roots still to be discarded
    int* eyes  # at a root, the remaining regions that are vital to it


cdef void explore_region(Benson* benson, int start, int head, bint suicide) noexcept nogil:
    cdef Around around
    cdef Chains* chains = benson.chains
    cdef int side, point, neighbor, tail = head + 1, interior = 0, owner = benson.owner
    cdef bint is_first = True, is_open = True
    benson.region_count += 1
    cdef Region* region = benson.regions + benson.region_count
    memset(region, 0, sizeof(Region))
    region.start, benson.points[head], benson.region_at[start] = head, start, benson.region_count
    while head < tail:
        point = benson.points[head]
        head += 1
        survey(chains, point, &around)
        for side in range(4):
            neighbor = around.points[side]
            if (around.cells[side] & (owner | WALL)) | benson.region_at[neighbor] == 0:
                benson.region_at[neighbor] = benson.region_count
                benson.points[tail] = neighbor
                tail += 1
        interior += count_sides(around.cells, owner) == 0
        if is_open and (suicide or chains.cells[point] & STONE == 0):
            for side in range(4):
                if not is_first:
                    region.vital[side] *= count_sides(around.roots, region.vital[side]) > 0
                elif around.cells[side] == owner and not count_sides(region.vital, around.roots[side]):
                    region.vital[side] = around.roots[side]
            is_first, is_open = False, count_sides(region.vital, 0) < 4
    region.end, region.is_small = tail, interior <= 1
    for side in range(4):
        benson.eyes[region.vital[side]] += 1


cdef int discard_regions_around(Benson* benson, int root, int doomed) noexcept nogil:
    cdef Chains* chains = benson.chains
    cdef Region* region
    cdef int index, side, neighbor, chain, stones = mark(chains, root, 0)
    unmark(chains, stones)
    for index in range(4 * stones):
        neighbor = chains.queue[index >> 2] + step_to(chains.stride, index & 3)
        region = benson.regions + benson.region_at[neighbor]
        if not region.is_discarded:
            region.is_discarded = True
            for side in range(4):
                chain = region.vital[side]
                benson.eyes[chain] -= 1
                if chain and benson.eyes[chain] == 1:
                    benson.doomed[doomed] = chain
                    doomed += 1
    return doomed


cdef void mark_alive_for(Benson* benson, bint suicide, uint8_t* marks) noexcept nogil:
    cdef Chains* chains = benson.chains
    cdef Region* region
    cdef int point, index, doomed = 0, survivors = 0, owner = benson.owner
    memset(benson.region_at, 0, chains.points * sizeof(uint16_t))
    memset(benson.eyes, 0, chains.points * sizeof(int))
    benson.region_count, benson.regions[0].end, benson.regions[0].is_discarded = 0, 0, True
    for point in range(chains.points):
        if (chains.cells[point] & (owner | WALL)) | benson.region_at[point] == 0:
            explore_region(benson, point, benson.regions[benson.region_count].end, suicide)

    for point in range(chains.points):
        if (chains.cells[point] & owner != 0) & (chains.root[point] == point):
            if benson.eyes[point] < 2:
                benson.doomed[doomed] = point
                doomed += 1
            else:
                survivors += 1
    if survivors == 0:
        return
    while doomed:
        doomed = discard_regions_around(benson, benson.doomed[doomed - 1], doomed - 1)

    for point in range(chains.points):
        if chains.cells[point] & owner and benson.eyes[chains.root[point]] >= 2:
            marks[point] = owner
    for index in range(1, benson.region_count + 1):
        region = benson.regions + index
        if region.is_small and not region.is_discarded:
            for point in range(region.start, region.end):
                marks[benson.points[point]] = owner


cdef bint write_pass_alive(Chains* chains, bint suicide, int8_t* result) noexcept nogil:
    """Return False if there is no memory."""
    cdef Benson benson
    cdef size_t points = chains.points, most_regions = chains.area // 2 + 2
    benson.regions = <Region*>malloc(most_regions * sizeof(Region) + points * (sizeof(int) + 7))
    if benson.regions == NULL:
        return False
    benson.chains = chains
    benson.eyes = <int*>(benson.regions + most_regions)
    benson.region_at = <uint16_t*>(benson.eyes + points)
    benson.points = benson.region_at + points
    benson.doomed = benson.points + points
    cdef uint8_t* marks = <uint8_t*>(benson.doomed + points)
    memset(marks, 0, points)
    for benson.owner in range(BLACK_STONE, WHITE_STONE + 1):
        mark_alive_for(&benson, suicide, marks)
    write_stones(chains, marks, result)
    free(benson.regions)
    return True
