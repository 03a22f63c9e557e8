# Planes for a network. planes.h says what a trail is; _encodings.py says what each channel shows.

cdef extern from "planes.h" nogil:
    enum: PN_BLOCK
    ctypedef struct pn_channel:
        pass
    void pn_age(uint8_t* trail, size_t size)
    void pn_write_first(uint8_t*, const uint8_t* trail, size_t pitch, const pn_channel*, size_t, size_t)
    void pn_write_last(uint8_t*, const uint8_t* trail, size_t pitch, const uint8_t* table, size_t, size_t)
    void pn_write_slowly(uint8_t*, const uint8_t*, size_t, const pn_channel*, size_t, size_t, size_t, size_t)
    void pn_widen(uint8_t* out, size_t count)

# Its pointers borrow from an encodings.Encoding, which must outlive it.
cdef struct Format:
    size_t area, channels, depth, lanes, pitch, trail_bytes, plane_bytes
    bint channels_last, is_float
    const pn_channel* recipes  # for Black to move, then for White
    uint8_t* tables[2]  # likewise, or NULL


cdef int read_format(Format* form, object encoding, size_t area) except -1:
    cdef const int32_t[:, :, ::1] recipes = encoding.recipes
    cdef const uint8_t[:, :, ::1] tables = encoding.tables
    form.area, form.channels, form.depth = area, recipes.shape[1], encoding.depth
    form.channels_last, form.is_float = encoding.channels_last, encoding.dtype.itemsize == 4
    # Kernels read up to seven bytes past the last point.
    form.lanes, form.pitch = (form.depth + 7) // 8, (area + 7 + PN_BLOCK - 1) // PN_BLOCK * PN_BLOCK
    form.trail_bytes = 2 * form.lanes * form.pitch
    form.plane_bytes = area * form.channels * (4 if form.is_float else 1)
    form.recipes = <const pn_channel*>&recipes[0, 0, 0]
    form.tables[0] = form.tables[1] = NULL
    if tables is not None:
        form.tables[0], form.tables[1] = <uint8_t*>&tables[0, 0, 0], <uint8_t*>&tables[1, 0, 0]
    return 0


cdef inline void flip_ages(
    const Format* form, uint8_t* trail, int color, int action, size_t first, size_t end
) noexcept nogil:
    """Flip one point's bits for the ages from `first` up to `end`."""
    cdef size_t stop
    trail += (color - 1) * form.pitch + action
    while first < end:
        stop = min(end, (first | 7) + 1)
        trail[2 * form.pitch * (first >> 3)] ^= (1 << (stop - first)) - 1 << (first & 7)
        first = stop


cdef void trace(const Format* form, Game* game, uint8_t* trail) noexcept nogil:
    """Build a trail from the history. It spoils the cells, so `game` must be a private copy."""
    cdef Chains* chains = &game.chains
    cdef Cursor cursor
    cdef const Entry* entry
    cdef const uint8_t* cells
    cdef uint8_t* black
    cdef size_t lane, age = 1, end = min(<long long>form.depth, game.move_count + 1)
    cdef int row, col, index, color, action, cols = chains.cols
    cdef uint8_t ages
    memset(trail, 0, form.trail_bytes)
    for lane in range((end + 7) // 8):
        ages = 255 if end >= 8 * lane + 8 else (1 << (end & 7)) - 1
        for row in range(chains.rows):
            cells = chains.cells + (row + 1) * (cols + 1) + 1
            black = trail + 2 * lane * form.pitch + row * cols
            for col in range(cols):
                black[col] = ages if cells[col] & BLACK_STONE else 0
            black += form.pitch
            for col in range(cols):
                black[col] = ages if cells[col] & WHITE_STONE else 0

    rewind_from_now(&cursor, &game.history)
    while age < end:
        entry = earlier(&cursor)
        if entry.point and entry.code >> KIND_SHIFT != EVENT_KO:
            color, action = entry.code & STONE, action_at(chains, entry.point)
            for index in range(reverse_cells(chains, entry)):
                flip_ages(
                    form, trail, color if entry.outcome == SELF_CAPTURE else STONE ^ color,
                    action_at(chains, chains.queue[index]), age, end,
                )
            if color:
                flip_ages(form, trail, color, action, age, end)
            if entry.cell & STONE:
                flip_ages(form, trail, entry.cell & STONE, action, age, end)
        age += is_move(entry)


cdef inline void extend_trail(
    const Format* form, const Chains* chains, uint8_t* trail, int action, int color, int removed
) noexcept nogil:
    """Bring a trail up to date after a legal move, for which `advance` returned `removed`."""
    cdef size_t lane, at, pair = 2 * form.pitch
    cdef int index
    cdef uint8_t* older
    for lane in range(form.lanes - 1, 0, -1):
        older = trail + lane * pair
        for at in range(pair):
            older[at] = older[at] << 1 | (older - pair)[at] >> 7
    pn_age(trail, pair)
    if action < chains.area:
        trail[(color - 1) * form.pitch + action] |= 1
    trail += ((color - 1) ^ (removed > 0)) * form.pitch
    for index in range(removed if removed > 0 else -removed):
        trail[action_at(chains, chains.queue[index])] &= 254


cdef inline void write_planes(
    const Format* form, const uint8_t* trail, int color, uint8_t* out
) noexcept nogil:
    cdef size_t count = form.channels
    cdef const pn_channel* recipe = form.recipes + (color - 1) * count
    cdef uint8_t* start = out + form.plane_bytes - count * form.area
    if not form.channels_last:
        pn_write_first(start, trail, form.pitch, recipe, count, form.area)
    elif form.tables[0] != NULL:
        pn_write_last(start, trail, form.pitch, form.tables[color - 1], count, form.area)
    else:
        pn_write_slowly(start, trail, form.pitch, recipe, count, form.area, 1, count)
    if form.is_float:
        pn_widen(out, count * form.area)


cdef inline void permute(uint8_t* row, const int32_t* sources, size_t area, uint8_t* spare) noexcept nogil:
    cdef size_t index
    memcpy(spare, row, area)
    for index in range(area):
        row[index] = spare[sources[index]]


def encode(
    list boards,
    encoding,
    const int32_t[:, ::1] sources,
    const Py_ssize_t[::1] symmetries,
    uint8_t[:, ::1] planes,
    uint8_t[:, ::1] masks,
):
    cdef Format form
    cdef Game* game
    cdef Py_ssize_t row
    cdef size_t lane
    read_format(&form, encoding, sources.shape[1])
    scratch = np.empty(form.trail_bytes + form.area, np.uint8)
    cdef uint8_t* trail = <uint8_t*>data_of(scratch)
    cdef uint8_t* spare = trail + form.trail_bytes
    for row in range(len(boards)):
        game = (<BoardCore?>boards[row]).snapshot()
        try:
            if <size_t>game.chains.area != form.area:
                raise SystemError("the caller checks the shapes")
            if masks is not None:
                write_mask(game, True, &masks[row, 0])
                if symmetries[row]:
                    permute(&masks[row, 0], &sources[symmetries[row], 0], form.area, spare)
            trace(&form, game, trail)
            for lane in range(2 * form.lanes if symmetries[row] else 0):
                permute(trail + lane * form.pitch, &sources[symmetries[row], 0], form.area, spare)
            write_planes(&form, trail, game.color, &planes[row, 0])
        finally:
            game_free(game)
        PyErr_CheckSignals()
