/* The kernels for x86-64 processors with AVX2. all.h says what each of these functions does. */
#include "table.h"

#ifdef PN_IS_X86_64
#include <immintrin.h>

#ifdef __GNUC__
#include <cpuid.h>
#define PN_TARGET __attribute__((target("avx2")))
#else
#define PN_TARGET
#endif

#if defined(__MINGW64__) && !defined(__clang__)
/* On Windows, GCC spills vectors with aligned moves to a stack that it does not align (GCC bug 54412). */
__asm__(".macro vmovdqa operands:vararg\n vmovdqu \\operands\n.endm\n"
        ".macro vmovaps operands:vararg\n vmovups \\operands\n.endm\n");
#endif

#define PN_HELPER PN_INLINE PN_TARGET
#define PN_BYTES 32
#define PN_LANES 8
#define PN_LANE_BITS 32

typedef __m256i vec;

PN_HELPER vec load(const void *from) { return _mm256_loadu_si256((const vec *)from); }
PN_HELPER void store(void *to, vec a) { _mm256_storeu_si256((vec *)to, a); }
PN_HELPER vec repeat(uint64_t word) { return _mm256_set1_epi64x((long long)word); }
PN_HELPER vec vec_and(vec a, vec b) { return _mm256_and_si256(a, b); }
PN_HELPER vec vec_or(vec a, vec b) { return _mm256_or_si256(a, b); }
PN_HELPER vec vec_xor(vec a, vec b) { return _mm256_xor_si256(a, b); }
PN_HELPER vec vec_and_not(vec a, vec b) { return _mm256_andnot_si256(b, a); }
PN_HELPER vec add(vec a, vec b) { return _mm256_add_epi64(a, b); }
PN_HELPER vec left(vec a, int bits) { return _mm256_sllv_epi64(a, repeat((uint64_t)bits)); }
PN_HELPER vec right(vec a, int bits) { return _mm256_srl_epi64(a, _mm_cvtsi32_si128(bits)); }
PN_HELPER int is_zero(vec a) { return _mm256_testz_si256(a, a); }
PN_HELPER vec zero_bytes(vec a) { return _mm256_cmpeq_epi8(a, repeat(0)); }
PN_HELPER uint32_t gather_bits(vec a, int bit) { return (uint32_t)_mm256_movemask_epi8(left(a, 7 - bit)); }

PN_HELPER vec spread_bits(uint32_t bits) {
    const vec byte_of_bit = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const vec bit = repeat(0x8040201008040201u);
    return _mm256_cmpeq_epi8(vec_and(_mm256_shuffle_epi8(_mm256_set1_epi32((int)bits), byte_of_bit), bit), bit);
}

PN_HELPER void store_floats(float *to, const uint8_t *bytes) {
    _mm256_storeu_ps(to, _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes))));
}

#define PN_HAS_PICK_BYTES
PN_HELPER vec pick_bytes(const uint8_t *first, const uint8_t *second, vec indices) {
    long long low, high;
    memcpy(&low, first, 8), memcpy(&high, second, 8);
    return _mm256_shuffle_epi8(_mm256_blend_epi32(_mm256_set1_epi64x(low), _mm256_set1_epi64x(high), 0xCC), indices);
}

PN_HELPER vec load_lanes(const uint32_t *from) { return load(from); }
PN_HELPER void store_lanes(uint32_t *to, vec a) { store(to, a); }
PN_HELPER vec to_next_lane(vec a) { return _mm256_alignr_epi8(a, _mm256_permute2x128_si256(a, a, 0x08), 12); }
PN_HELPER vec to_previous_lane(vec a) { return _mm256_alignr_epi8(_mm256_permute2x128_si256(a, a, 0x81), a, 4); }

#include "all.h"

/* The processor must have the instructions, and the operating system must save the wide registers. */
static int has_avx2(void) {
    const unsigned has_xgetbv_and_avx = 3u << 27, saves_registers = 6, has_instructions = 1u << 5;
    unsigned basic[4] = {0}, extended[4] = {0}, saved, unused;
#ifdef __GNUC__
    __get_cpuid(1, basic, basic + 1, basic + 2, basic + 3);
    __get_cpuid_count(7, 0, extended, extended + 1, extended + 2, extended + 3);
    if ((basic[2] & has_xgetbv_and_avx) != has_xgetbv_and_avx) return 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
#else
    __cpuid((int *)basic, 1);
    __cpuidex((int *)extended, 7, 0);
    if ((basic[2] & has_xgetbv_and_avx) != has_xgetbv_and_avx) return 0;
    saved = unused = (unsigned)_xgetbv(0);
#endif
    return (saved & saves_registers) == saves_registers && (extended[1] & has_instructions);
}

const pn_kernels *pn_avx2_kernels(void) { return has_avx2() ? &table : NULL; }
#else
const pn_kernels *pn_avx2_kernels(void) { return NULL; }
#endif
