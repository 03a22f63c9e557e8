/* Chooses at run time between a kernel's AVX2 build and its portable one. */
#ifndef PONNUKI_DISPATCH_H
#define PONNUKI_DISPATCH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && !defined(PONNUKI_PLAIN_C)
/* Never compare two of these outside AVX2 code: where registers are narrower, GCC goes a byte at a time. */
#define PN_VECTOR __attribute__((vector_size(PN_BLOCK)))
#define PN_INLINE static inline __attribute__((always_inline, unused))
#define PN_UNROLL_19 _Pragma("GCC unroll 19")
/* Without the empty statement, GCC drops a function that only prefetches as having no effect. */
#define pn_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#else
#define PN_VECTOR
#define PN_INLINE static inline
#define PN_UNROLL_19
#define pn_prefetch(address) ((void)(address))
#endif

/* Kernels work on blocks of this many bytes, a length that compilers turn into whole vectors. */
#define PN_BLOCK 32
#define PN_ONES 0x0101010101010101u /* times a byte, it repeats that byte through a word */

PN_INLINE int pn_lowest_bit(uint32_t bits) {
#if defined(__GNUC__) && !defined(PONNUKI_PLAIN_C)
    return __builtin_ctz(bits);
#else
    int place = 0;
    while (!((bits >> place) & 1)) place++;
    return place;
#endif
}

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(PONNUKI_PLAIN_C)
#include <emmintrin.h>
#define PN_HAS_SSE2 1
#endif

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32) && !defined(PONNUKI_PLAIN_C)
#include <immintrin.h>
#define PN_HAS_AVX2 1
#define PN_AVX2 static __attribute__((target("avx2"), unused))

static int pn_avx2_enabled;

PN_INLINE void pn_enable_avx2(int wanted) { pn_avx2_enabled = wanted && __builtin_cpu_supports("avx2"); }

/* Runs when the extension is loaded, so that no binding can forget to. */
static __attribute__((constructor)) void pn_detect_avx2(void) {
    __builtin_cpu_init();
    pn_enable_avx2(1);
}

#define PN_CHOOSE(name) (pn_avx2_enabled ? name##_avx2 : name##_portable)
/* Has the compiler build the portable source a second time, for AVX2. */
#define PN_CLONE(name, parameters, arguments) PN_AVX2 void name##_avx2 parameters { name##_portable arguments; }
#else
#define pn_enable_avx2(wanted) ((void)(wanted))
#define PN_CHOOSE(name) name##_portable
#define PN_CLONE(name, parameters, arguments)
#endif

#endif
