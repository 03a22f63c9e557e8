"""Writes positions as the inputs of a network. `ponnuki.planes` checks the arguments."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from ponnuki._core.arrays.flood cimport array_flood_close, array_flood_open
from ponnuki._core.board.core cimport BoardCore, game_of
from ponnuki._core.features.planes cimport Feature, FeatureScratch, write_globals
from ponnuki._core.features.stone_history cimport HistoryLayout, history_layout, rebuild_stone_history
from ponnuki._core.kernels.dispatch cimport PN_BLOCK, Channel, kernels
from ponnuki._core.ladders.core cimport ladder_scratch_free, ladder_scratch_new, smallest_ladder_cache
from ponnuki._core.rules.cells cimport BLACK_STONE
from ponnuki._core.rules.game cimport Game
from ponnuki._core.rules.legality cimport write_mask
from ponnuki._core.rules.symmetry cimport transform_plane
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.scoring.pass_alive cimport benson_close, benson_open
from ponnuki._core.support.arguments cimport data_of

from ponnuki._core.features.channels import Channels

cnp.import_array()

cdef enum:
    ONE_AS_FLOAT16 = 0x3C00
    CACHE_BYTES_PER_BOARD = 256  # the leaves of a search often share their earlier positions


cdef bint encoder_open(
    EncoderScratch* scratch, const Encoding* encoding, const Chains* shape, size_t cache_bytes
) noexcept nogil:
    """Set up scratch. Return False if there is no memory. `encoder_close` must follow in either case.

    `cache_bytes` is the most to spend on remembering earlier positions, if the encoding gains by that.
    """
    cdef FeatureScratch* features = &scratch.features
    cdef size_t points = shape.points, plane_bytes = encoding.source_count * encoding.layout.plane_stride
    cdef size_t pointer_bytes = encoding.source_count * sizeof(uint8_t*)
    cdef size_t bytes_per_point = (2 * sizeof(uint16_t)) + (3 * sizeof(uint8_t))
    scratch.encoding, features.ladders, features.benson.regions, features.flood.area = encoding, NULL, NULL, 0
    scratch.sources = <const uint8_t**>malloc(pointer_bytes + (2 * plane_bytes) + (points * bytes_per_point))
    if scratch.sources == NULL:
        return False
    scratch.stone_history = <uint8_t*>scratch.sources + pointer_bytes
    scratch.computed = scratch.stone_history + encoding.layout.size
    scratch.transformed = scratch.stone_history + plane_bytes
    features.by_point = <uint16_t*>(scratch.transformed + plane_bytes)
    features.flags = <uint8_t*>(features.by_point + (2 * points))
    features.owners, scratch.spare = <int8_t*>(features.flags + points), features.flags + (2 * points)
    features.history, features.plane_stride = encoding.history, encoding.layout.plane_stride
    if encoding.feature_count == 0:
        return True
    if encoding.cache_bytes:
        features.ladders = ladder_scratch_new(shape, cache_bytes)
        if features.ladders == NULL:
            return False
    return benson_open(&features.benson, shape) and array_flood_open(&features.flood, shape.rows, shape.cols)


cdef void encoder_close(EncoderScratch* scratch) noexcept nogil:
    """Free scratch. This does nothing to memory that is all zero."""
    free(scratch.sources)
    ladder_scratch_free(scratch.features.ladders)
    benson_close(&scratch.features.benson)
    array_flood_close(&scratch.features.flood)


cdef void write_bytewise(
    const Encoding* encoding, const uint8_t** sources, const Channel* channels, uint8_t* out
) noexcept nogil:
    """Write the channels one byte at a time, for the tiny boards and wide encodings that no kernel takes."""
    cdef size_t number, action, area = encoding.layout.area, count = encoding.channel_count
    cdef size_t channel_step = 1 if encoding.channels_last else area
    cdef size_t action_step = count if encoding.channels_last else 1
    cdef Channel channel
    cdef int source, bits
    for number in range(count):
        channel = channels[number]
        for action in range(area):
            bits = 0
            for source in range(channel.source, channel.source + channel.source_count):
                bits ^= sources[source][action]
            bits = ((bits >> channel.bit) & 1) ^ channel.invert
            out[(number * channel_step) + (action * action_step)] = bits


cdef void widen_to_halves(uint8_t* out, size_t count) noexcept nogil:
    """Turn `count` bytes, which fill the second half of `out`, into float16 that fills all of it."""
    cdef uint8_t block[PN_BLOCK]  # a copy, which lets the compiler vectorise although the two overlap
    cdef uint16_t* halves = <uint16_t*>out
    cdef size_t at, start = 0
    while start + PN_BLOCK <= count:
        memcpy(block, out + count + start, PN_BLOCK)
        for at in range(<size_t>PN_BLOCK):
            halves[start + at] = block[at] * ONE_AS_FLOAT16
        start += PN_BLOCK
    for at in range(start, count):
        halves[at] = out[count + at] * ONE_AS_FLOAT16


cdef inline void write_channels(EncoderScratch* scratch, int color, uint8_t* out) noexcept nogil:
    """Expand the `sources` for this colour to move.

    Floats are first written as bytes, at the end of `out`.
    """
    cdef const Encoding* encoding = scratch.encoding
    cdef size_t count = encoding.channel_count, area = encoding.layout.area, turn = color - BLACK_STONE
    cdef const Channel* channels = encoding.channels + (turn * count)
    cdef uint8_t* start = out + encoding.output_bytes - (count * area)
    cdef const uint8_t* tables
    if not encoding.channels_last and area >= PN_BLOCK:
        kernels.write_channels_first(start, scratch.sources, channels, count, area)
    elif encoding.tables != NULL:
        tables = encoding.tables + (turn * encoding.source_count * 256 * PN_BLOCK)
        kernels.write_channels_last(
            start, scratch.sources, encoding.source_count, tables, encoding.patterns[turn], count, area
        )
    else:
        write_bytewise(encoding, scratch.sources, channels, start)
    if encoding.item_bytes == sizeof(float):
        kernels.widen(out, count * area)
    elif encoding.item_bytes == sizeof(uint16_t):
        widen_to_halves(out, count * area)


cdef inline void set_sources(EncoderScratch* scratch, const uint8_t* stone_history) noexcept nogil:
    cdef const HistoryLayout* layout = &scratch.encoding.layout
    cdef size_t source
    for source in range(layout.plane_count):
        scratch.sources[source] = stone_history + (source * layout.plane_stride)
    for source in range(layout.plane_count, scratch.encoding.source_count):
        scratch.sources[source] = scratch.computed + ((source - layout.plane_count) * layout.plane_stride)


cdef void encode_stones(
    EncoderScratch* scratch, const uint8_t* stone_history, int color, uint8_t* out
) noexcept nogil:
    """Write the planes of an encoding that `needs_only_stones`, with no game at hand."""
    set_sources(scratch, stone_history)
    write_channels(scratch, color, out)


cdef void compute_features(EncoderScratch* scratch, Game* game) noexcept nogil:
    cdef const Encoding* encoding = scratch.encoding
    cdef size_t index, computed_planes = encoding.source_count - encoding.layout.plane_count
    memset(scratch.computed, 0, computed_planes * encoding.layout.plane_stride)
    for index in range(encoding.feature_count):
        encoding.features[index](
            &scratch.features, game, <uint8_t*>scratch.sources[encoding.first_sources[index]]
        )


cdef void transform_sources(EncoderScratch* scratch, const Chains* chains, int k) noexcept nogil:
    cdef uint8_t* transformed
    cdef size_t source
    for source in range(scratch.encoding.source_count):
        transformed = scratch.transformed + (source * scratch.encoding.layout.plane_stride)
        transform_plane(scratch.sources[source], chains.rows, chains.cols, k, transformed)
        scratch.sources[source] = transformed


cdef void encode(
    EncoderScratch* scratch, Game* game, const uint8_t* stone_history, int k, Inputs out
) noexcept nogil:
    """Write a game's inputs under symmetry k. `stone_history` is the game's own, or NULL if it keeps none."""
    cdef const Chains* chains = &game.chains
    if out.mask != NULL:
        write_mask(game, True, scratch.spare if k else out.mask)
        if k:
            transform_plane(scratch.spare, chains.rows, chains.cols, k, out.mask)
            out.mask[chains.area] = scratch.spare[chains.area]
    if stone_history == NULL:
        rebuild_stone_history(&scratch.encoding.layout, game, scratch.stone_history, scratch.spare)
        stone_history = scratch.stone_history
    set_sources(scratch, stone_history)
    if scratch.encoding.feature_count:
        compute_features(scratch, game)
    if k:
        transform_sources(scratch, chains, k)
    write_channels(scratch, game.color, out.planes)
    if out.globals != NULL:
        write_globals(game, out.globals)


def observe_globals(list boards, float[:, ::1] out):
    cdef BoardCore board
    cdef Py_ssize_t row
    for row in range(len(boards)):
        board = <BoardCore?>boards[row]
        with cython.critical_section(board):
            write_globals(game_of(board), &out[row, 0])


@cython.final
cdef class Encoder:
    """An `Encoding` of ponnuki._common.encodings, compiled once for boards of any size."""

    def __cinit__(self, encoding):
        cdef Encoding* unsized = &self.unsized
        self.encoding, self.compiled, self.type_number = encoding, Channels(encoding), encoding.dtype.num
        cdef const int32_t[:, :, ::1] channels = self.compiled.channels
        cdef const uint8_t[:, :, :, ::1] tables = self.compiled.tables
        cdef const uint8_t[:, :, ::1] patterns = self.compiled.patterns
        unsized.history, unsized.layout.depth = encoding.history, self.compiled.history_depth
        unsized.channel_count, unsized.source_count = encoding.channels, self.compiled.source_count
        unsized.channels_last, unsized.item_bytes = encoding.channels_last, encoding.dtype.itemsize
        unsized.global_count = encoding.global_count
        unsized.channels = <const Channel*>&channels[0, 0, 0]
        if tables is not None:
            unsized.tables = &tables[0, 0, 0, 0]
        if patterns is not None:
            unsized.patterns[0], unsized.patterns[1] = &patterns[0, 0, 0], &patterns[1, 0, 0]
        if len(self.compiled.features) > MAX_FEATURES:
            raise SystemError("there are more features than MAX_FEATURES")
        for feature, first_source in self.compiled.features:
            unsized.features[unsized.feature_count] = (<Feature?>feature).write
            unsized.first_sources[unsized.feature_count] = first_source
            unsized.feature_count += 1
            unsized.cache_bytes |= (<Feature>feature).reads_ladders

    cdef Encoding for_size(self, const Chains* shape) noexcept:
        cdef Encoding encoding = self.unsized
        encoding.layout = history_layout(shape.area, encoding.layout.depth)
        encoding.output_bytes = shape.area * encoding.channel_count * encoding.item_bytes
        if encoding.cache_bytes:
            encoding.cache_bytes = smallest_ladder_cache(shape)
        return encoding

    def one(self, BoardCore board not None, int k, out):
        """Return one board's planes. Engines call this for every move, so it cannot afford a memoryview."""
        cdef const Chains* chains = &game_of(board).chains
        cdef Encoding encoding = self.for_size(chains)
        cdef EncoderScratch scratch
        cdef cnp.npy_intp shape[4]
        shape[1], shape[2] = chains.rows, chains.cols
        shape[0] = shape[3] = encoding.channel_count
        if out is None:
            out = cnp.PyArray_SimpleNew(3, &shape[1 if encoding.channels_last else 0], self.type_number)
        cdef bint has_memory = encoder_open(&scratch, &encoding, chains, 0)
        if has_memory:
            with cython.critical_section(board):
                encode(&scratch, board.game, NULL, k, Inputs(<uint8_t*>data_of(out), NULL, NULL))
        encoder_close(&scratch)
        if not has_memory:
            raise MemoryError
        return out

    def many(
        self, list boards, const Py_ssize_t[::1] symmetries, uint8_t[:, ::1] planes, uint8_t[:, ::1] masks
    ):
        """Write the planes and the legal masks of boards of one size."""
        cdef BoardCore board = <BoardCore?>boards[0]
        cdef Chains shape = game_of(board).chains
        cdef Encoding encoding = self.for_size(&shape)
        cdef EncoderScratch scratch
        cdef Inputs inputs
        cdef Py_ssize_t row
        try:
            if not encoder_open(&scratch, &encoding, &shape, CACHE_BYTES_PER_BOARD * len(boards)):
                raise MemoryError
            for row in range(len(boards)):
                board, inputs = <BoardCore?>boards[row], Inputs(&planes[row, 0], &masks[row, 0], NULL)
                if (game_of(board).chains.rows, board.game.chains.cols) != (shape.rows, shape.cols):
                    raise SystemError("the caller must check the sizes")
                with cython.critical_section(board):
                    encode(&scratch, board.game, NULL, symmetries[row], inputs)
                PyErr_CheckSignals()
        finally:
            encoder_close(&scratch)
