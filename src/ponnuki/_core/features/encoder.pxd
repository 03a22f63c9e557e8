# Writes a position as the input of a network, in any encoding.
#
# The channels are expanded from *byte planes*. A byte plane has a byte for each action, and so holds eight
# binary planes. The first byte planes are the game's stone history, and the rest are the encoding's
# computed features, from planes.pyx. channels.py says which bit of which byte plane each channel shows.

from libc.stdint cimport uint8_t

from ponnuki._core.features.planes cimport FeatureScratch, WriteFeature
from ponnuki._core.features.stone_history cimport HistoryLayout
from ponnuki._core.kernels.dispatch cimport Channel
from ponnuki._core.ladders.core cimport use_ladder_cache
from ponnuki._core.rules.game cimport Game
from ponnuki._core.rules.union_find cimport Chains

cdef enum:
    MAX_FEATURES = 32

# An encoding, for boards of one size. It points into its `Encoder`, which must outlive it.
cdef struct Encoding:
    HistoryLayout layout
    size_t history, channel_count, source_count, feature_count, global_count
    bint channels_last
    size_t item_bytes  # 1, or the size of a float
    size_t output_bytes  # of one position's planes
    size_t cache_bytes  # of the cache that speeds up the positions of one game, or 0 if it needs none
    const Channel* channels  # for Black to move, and then for White
    const uint8_t* tables  # likewise, for channels last; or NULL
    const uint8_t* patterns[2]  # likewise
    WriteFeature features[MAX_FEATURES]
    size_t first_sources[MAX_FEATURES]  # the number of each feature's first byte plane

# Where one position's inputs go. `mask` and `globals` may be NULL.
cdef struct Inputs:
    uint8_t* planes
    uint8_t* mask
    float* globals

# One thread's memory for encoding. It points into itself, so it must not be moved once open.
cdef struct EncoderScratch:
    const Encoding* encoding
    const uint8_t** sources  # the byte planes
    uint8_t* stone_history  # for a game that does not keep its own
    uint8_t* computed  # the byte planes of the features
    uint8_t* transformed  # all the byte planes, under a symmetry
    uint8_t* spare  # a byte for each point of the walled board
    FeatureScratch features

cdef class Encoder:
    cdef readonly object encoding
    cdef object compiled
    cdef Encoding unsized
    cdef int type_number

    cdef Encoding for_size(self, const Chains* shape) noexcept

# encoder.pyx says what each of these does.
cdef bint encoder_open(
    EncoderScratch* scratch, const Encoding* encoding, const Chains* shape, size_t cache_bytes
) noexcept nogil
cdef void encoder_close(EncoderScratch* scratch) noexcept nogil
cdef void encode_stones(
    EncoderScratch* scratch, const uint8_t* stone_history, int color, uint8_t* out
) noexcept nogil
cdef void encode(
    EncoderScratch* scratch, Game* game, const uint8_t* stone_history, int k, Inputs out
) noexcept nogil


cdef inline bint needs_only_stones(const Encoding* encoding) noexcept nogil:
    return encoding.feature_count == 0 and encoding.global_count == 0


cdef inline void use_game_cache(EncoderScratch* scratch, char* cache) noexcept nogil:
    """Switch to one game's own cache, which has the encoding's `cache_bytes` and starts as zeros."""
    if scratch.encoding.cache_bytes:
        use_ladder_cache(scratch.features.ladders, cache)


cdef inline Inputs inputs_at(const Encoding* encoding, Inputs first, size_t index) noexcept nogil:
    """Return where a later position of a batch goes."""
    first.planes += index * encoding.output_bytes
    if first.mask != NULL:
        first.mask += index * (encoding.layout.area + 1)
    if first.globals != NULL:
        first.globals += index * encoding.global_count
    return first
