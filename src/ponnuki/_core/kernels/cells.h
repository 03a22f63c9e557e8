/* Questions about every cell of a flat board, asked without a branch for each. */
#ifndef PONNUKI_CELLS_H
#define PONNUKI_CELLS_H

#include "dispatch.h"

/* As unsigned numbers, x + 1 and x + 2 both fit in two bits only for those three values. */
#define PN_INTEGER_FOLD(x) ((x + 1) | (x + 2))
/* But for its sign, a float's bits must be those of 0.0 or 1.0. The lowest exponent bit says which. */
#define PN_FLOAT32_FOLD(x) (x ^ ((0 - ((x >> 23) & 1)) & 0x3F800000u))
#define PN_FLOAT64_FOLD(x) (x ^ ((0 - ((x >> 52) & 1)) & 0x3FF0000000000000u))

/* Defines a test that no cell's FOLD has a bit outside `allowed`. */
#define PN_DEFINE_CHECK(name, type, FOLD, allowed)                                              \
    typedef type name##_vector PN_VECTOR;                                                        \
    PN_INLINE void name##_portable(const char *cells, size_t count, int *valid) {                \
        const size_t size = count * sizeof(type), step = sizeof(name##_vector);                  \
        name##_vector x = {0}, folded = {0};                                                     \
        uint64_t words[PN_BLOCK / 8] = {0};                                                      \
        for (size_t at = 0; at + step < size; at += step) {                                      \
            memcpy(&x, cells + at, step);                                                        \
            folded |= FOLD(x);                                                                  \
        }                                                                                        \
        if (size >= step) { /* The last vector overlaps the others, which spares a scalar tail. */\
            memcpy(&x, cells + size - step, step);                                               \
        } else {                                                                                 \
            name##_vector padded = {0};                                                          \
            memcpy(&padded, cells, size);                                                        \
            x = padded;                                                                          \
        }                                                                                        \
        folded = (folded | FOLD(x)) & (type)~(type)(allowed);                                   \
        memcpy(words, &folded, step);                                                            \
        *valid = !(words[0] | words[1] | words[2] | words[3]);                                   \
    }                                                                                            \
    PN_CLONE(name, (const char *cells, size_t count, int *valid), (cells, count, valid))

PN_DEFINE_CHECK(pn_check_int8, uint8_t, PN_INTEGER_FOLD, 3)
PN_DEFINE_CHECK(pn_check_int16, uint16_t, PN_INTEGER_FOLD, 3)
PN_DEFINE_CHECK(pn_check_int32, uint32_t, PN_INTEGER_FOLD, 3)
PN_DEFINE_CHECK(pn_check_int64, uint64_t, PN_INTEGER_FOLD, 3)
PN_DEFINE_CHECK(pn_check_float32, uint32_t, PN_FLOAT32_FOLD, 0x80000000u)
PN_DEFINE_CHECK(pn_check_float64, uint64_t, PN_FLOAT64_FOLD, 0x8000000000000000u)

/* Tells whether an array holds only -1, 0 and 1. */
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

enum { PN_MORE_OWN = 1, PN_FEWER_OWN = 2, PN_OTHER_FOES = 4 };

PN_INLINE uint8_t pn_difference(int8_t cell, int8_t past, int8_t player) {
    const int8_t foe = (int8_t)-player;
    const uint8_t kinds = (uint8_t)((past == player ? PN_MORE_OWN : 0) | (cell == player ? PN_FEWER_OWN : 0)
                                    | (((past == foe) | (cell == foe)) ? PN_OTHER_FOES : 0));
    return past != cell ? kinds : 0;
}

/* Finds the ways in which an earlier board differs, as seen by `player`. */
PN_INLINE void pn_compare_portable(const int8_t *cells, const int8_t *past, size_t count, int8_t player,
                                   int *differences) {
    const size_t whole_blocks = (count / PN_BLOCK) * PN_BLOCK;
    uint8_t found = 0;
    for (size_t at = 0; at < whole_blocks; at++) found |= pn_difference(cells[at], past[at], player);
    /* The last block overlaps the others, which spares a scalar tail. */
    if (whole_blocks) {
        for (size_t at = count - PN_BLOCK, i = 0; i < PN_BLOCK; i++)
            found |= pn_difference(cells[at + i], past[at + i], player);
    } else {
        for (size_t at = 0; at < count; at++) found |= pn_difference(cells[at], past[at], player);
    }
    *differences = found;
}
PN_CLONE(pn_compare, (const int8_t *cells, const int8_t *past, size_t count, int8_t player, int *differences),
         (cells, past, count, player, differences))
#define pn_compare PN_CHOOSE(pn_compare)

#endif
