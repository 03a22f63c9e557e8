/* Tests, without a branch for each cell, that an array holds only -1, 0 and 1. */
#ifndef PONNUKI_CELLS_H
#define PONNUKI_CELLS_H

#include "dispatch.h"

/* As unsigned numbers, x + 1 and x + 2 both fit in two bits only for those three values. */
#define PN_INTEGER_FAULT(type, x) ((type)((type)(x + 1) | (type)(x + 2)) & (type)~(type)3)
/* Without its sign, a float's bits must be those of 0.0 or 1.0; the lowest exponent bit says which. */
#define PN_FLOAT_FAULT(type, x, one, shift) ((type)((x ^ ((0 - (x >> shift & 1)) & (one))) << 1))
#define PN_FLOAT32_FAULT(type, x) PN_FLOAT_FAULT(type, x, 0x3F800000u, 23)
#define PN_FLOAT64_FAULT(type, x) PN_FLOAT_FAULT(type, x, 0x3FF0000000000000u, 52)

#define PN_DEFINE_CHECK(name, type, FAULT)                                                       \
    PN_INLINE void name##_block(const char *cells, size_t count, type *faults) {                 \
        for (size_t i = 0; i < count; i++) {                                                     \
            type x;                                                                              \
            memcpy(&x, cells + i * sizeof x, sizeof x);                                          \
            faults[i] |= FAULT(type, x);                                                         \
        }                                                                                        \
    }                                                                                            \
    PN_INLINE void name##_portable(const char *cells, size_t count, int *valid) {                \
        const size_t block = PN_BLOCK / sizeof(type);                                            \
        type faults[PN_BLOCK / sizeof(type)] = {0};                                              \
        uint64_t words[PN_BLOCK / 8];                                                            \
        if (count < block) {                                                                     \
            for (size_t i = 0; i < count; i++) name##_block(cells + i * sizeof(type), 1, faults);\
        } else { /* The last block overlaps the others, which spares a scalar tail. */           \
            for (size_t i = 0; i < count - block; i += block)                                    \
                name##_block(cells + i * sizeof(type), block, faults);                           \
            name##_block(cells + (count - block) * sizeof(type), block, faults);                 \
        }                                                                                        \
        memcpy(words, faults, PN_BLOCK);                                                         \
        *valid = !(words[0] | words[1] | words[2] | words[3]);                                   \
    }                                                                                            \
    PN_CLONE(name, (const char *cells, size_t count, int *valid), (cells, count, valid))

PN_DEFINE_CHECK(pn_check_int8, uint8_t, PN_INTEGER_FAULT)
PN_DEFINE_CHECK(pn_check_int16, uint16_t, PN_INTEGER_FAULT)
PN_DEFINE_CHECK(pn_check_int32, uint32_t, PN_INTEGER_FAULT)
PN_DEFINE_CHECK(pn_check_int64, uint64_t, PN_INTEGER_FAULT)
PN_DEFINE_CHECK(pn_check_float32, uint32_t, PN_FLOAT32_FAULT)
PN_DEFINE_CHECK(pn_check_float64, uint64_t, PN_FLOAT64_FAULT)

PN_INLINE int pn_cells_are_valid(const void *data, size_t count, size_t width, int is_float) {
    const char *cells = (const char *)data;
    int valid;
    if (width == 1) PN_CHOOSE(pn_check_int8)(cells, count, &valid);
    else if (width == 2) PN_CHOOSE(pn_check_int16)(cells, count, &valid);
    else if (width == 4 && is_float) PN_CHOOSE(pn_check_float32)(cells, count, &valid);
    else if (width == 4) PN_CHOOSE(pn_check_int32)(cells, count, &valid);
    else if (is_float) PN_CHOOSE(pn_check_float64)(cells, count, &valid);
    else PN_CHOOSE(pn_check_int64)(cells, count, &valid);
    return valid;
}

#endif
