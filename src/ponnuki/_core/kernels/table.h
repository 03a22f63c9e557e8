/* The table of kernels. Each of avx2.c, simd128.c and words.c fills one, and dispatch.pyx chooses among them. */
#ifndef PONNUKI_TABLE_H
#define PONNUKI_TABLE_H

#include "support/compiler.h"

#define PN_BLOCK 32 /* bytes in the widest vector; buffers are padded to a multiple of this */
#define PN_SWEEP 64 /* the number of cells that `enclosed` and `empty_with` look at in one call */
#define PN_FLOATS 8 /* a node's priors are padded to a multiple of this */

/* The bits that `compare` returns: how an earlier board differs from the present one. */
enum { PN_MORE_OWN = 1, PN_FEWER_OWN = 2, PN_OTHER_ENEMIES = 4 };

/* One channel of a network's input: a bit of the byte plane numbered `source`, if `source_count` is 1.
   If it is 2, that bit is XORed with the same bit of the next byte plane. If it is 0, the bit is 0.
   `invert` then flips the result. */
typedef struct { int32_t source_count, source, bit, invert; } pn_channel;

typedef struct {
    /* bitboards.h */
    int max_rows, max_cols;
    int (*area)(const uint8_t *cells, int rows, int cols, int stride, int8_t *owners);
    int (*legal_points)(const uint8_t *cells, int rows, int cols, int player, uint8_t undecided, uint8_t *mask);
    int (*may_enclose)(const uint8_t *cells, int rows, int cols, int stride, int player, uint8_t *regions);
    /* arrays.h */
    int (*are_stones)(const void *cells, size_t count, size_t width, int is_float);
    int (*compare)(const int8_t *cells, const int8_t *past, size_t count, int player);
    /* cells.h */
    void (*select_cells)(const uint8_t *cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none,
                         uint8_t *out);
    uint64_t (*enclosed)(const uint8_t *cells, ptrdiff_t stride);
    uint64_t (*empty_with)(const uint8_t *cells, uint8_t bits);
    /* planes.h */
    void (*age)(uint8_t *history, size_t size);
    void (*write_channels_first)(uint8_t *out, const uint8_t *const *sources, const pn_channel *channels,
                                 size_t count, size_t area);
    void (*write_channels_last)(uint8_t *out, const uint8_t *const *sources, size_t source_count,
                                const uint8_t *tables, const uint8_t *pattern, size_t count, size_t area);
    void (*widen)(uint8_t *out, size_t count);
    /* priors.h */
    int (*are_logits_valid)(const float *logits, const uint8_t *legal, int count);
    int (*are_within_one)(const float *numbers, int count);
    void (*softmax)(const float *logits, const uint8_t *legal, int count, int padded, float *out);
    int (*highest_prior)(const float *priors, int padded);
    /* checksum.h */
    uint64_t (*checksum)(const uint32_t *words, size_t count);
} pn_kernels;

/* Each returns NULL if this processor cannot run that table. */
const pn_kernels *pn_avx2_kernels(void);
const pn_kernels *pn_simd128_kernels(void);
const pn_kernels *pn_words_kernels(void);

#endif
