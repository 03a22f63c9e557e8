/* Compiles every kernel for the vector type that the including file has defined, and puts them in `table`.

   That file defines the type `vec`, which holds PN_BYTES bytes, and these functions:

     load, store           to and from memory of any alignment
     repeat(word)          a 64-bit word in each 64 bits of the vector
     vec_and, vec_or       the bitwise operations, with vec_xor
     vec_and_not(a, b)     a AND NOT b
     add, left, right      addition and shifts within each 64 bits
     is_zero(a)            whether no bit is set
     zero_bytes(a)         0xFF for each byte that is 0, and 0 for any other
     gather_bits(a, bit)   an integer whose bit n is that bit of byte n
     spread_bits(bits)     0xFF in byte n if bit n is set, and otherwise 0
     store_floats          converts PN_BYTES / 4 bytes to floats

   With PN_HAS_PICK_BYTES, it also defines pick_bytes(first, second, indices). Each index chooses one of 16 bytes:
   the eight at `first`, and then the eight at `second`.

   For bitboards, a vector is also PN_LANES lanes of PN_LANE_BITS bits:

     load_lanes, store_lanes        to and from an array of 32-bit integers
     to_next_lane, to_previous_lane move each lane by one place, and bring in zeros

   PN_TARGET holds any attribute that a function needs in order to use those. */

#define PN_ONES 0x0101010101010101u /* multiplying a byte by this repeats it through a word */
#define PN_KERNEL static PN_TARGET

PN_HELPER vec repeat_byte(uint8_t byte) { return repeat(PN_ONES * byte); }

#include "arrays.h"
#include "bitboards.h"
#include "cells.h"
#include "checksum.h"
#include "planes.h"
#include "priors.h"

static const pn_kernels table = {
    .max_rows = PN_ROWS,
    .max_cols = PN_LANE_BITS - 1,
    .area = area,
    .legal_points = legal_points,
    .may_enclose = may_enclose,
    .are_stones = are_stones,
    .compare = compare,
    .select_cells = select_cells,
    .enclosed = enclosed,
    .empty_with = empty_with,
    .age = age,
    .write_channels_first = write_channels_first,
    .write_channels_last = write_channels_last,
    .widen = widen,
    .are_logits_valid = are_logits_valid,
    .are_within_one = are_within_one,
    .softmax = softmax,
    .highest_prior = highest_prior,
    .checksum = checksum,
};
