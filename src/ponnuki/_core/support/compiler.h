/* The few things that GCC, Clang and MSVC spell differently. */
#ifndef PONNUKI_COMPILER_H
#define PONNUKI_COMPILER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || defined(_M_X64)
#define PN_IS_X86_64 1
#include <emmintrin.h>
#elif defined(__aarch64__) || defined(_M_ARM64)
#define PN_IS_ARM64 1
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define pn_little_endian_32(word) __builtin_bswap32(word)
#define pn_little_endian_64(word) __builtin_bswap64(word)
#else
#define pn_little_endian_32(word) (word)
#define pn_little_endian_64(word) (word)
#endif

#ifdef __GNUC__
#define PN_ALWAYS_INLINE inline __attribute__((always_inline, unused))
#define PN_UNROLL _Pragma("GCC unroll 19")
/* Without the empty statement, GCC drops a function that only prefetches as having no effect. */
#define pn_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#define pn_lowest_bit(bits) __builtin_ctzll(bits)
#else
#include <intrin.h>
#define PN_ALWAYS_INLINE __forceinline
#define PN_UNROLL
#ifdef PN_IS_X86_64
#define pn_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define pn_prefetch(address) ((void)(address))
#endif

static PN_ALWAYS_INLINE int pn_lowest_bit(uint64_t bits) {
    unsigned long place;
    if (_BitScanForward(&place, (unsigned long)bits)) return (int)place;
    _BitScanForward(&place, (unsigned long)(bits >> 32));
    return 32 + (int)place;
}
#endif

#define PN_INLINE static PN_ALWAYS_INLINE

/* It adds neighbouring fields of 1, 2 and 4 bits, and then all the bytes. This needs no special instruction. */
PN_INLINE int pn_count_bits(uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + ((bits >> 2) & 0x3333333333333333u);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu;
    return (int)((bits * 0x0101010101010101u) >> 56);
}

#endif
