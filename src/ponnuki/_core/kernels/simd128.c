/* The kernels for 128-bit vectors: SSE2, which every x86-64 has, or NEON, which every 64-bit Arm has.
   all.h says what each of these functions does. */
#include "table.h"

#define PN_TARGET
#define PN_HELPER PN_INLINE
#define PN_BYTES 16
#define PN_LANES 4
#define PN_LANE_BITS 32

#if defined(PN_IS_X86_64)
typedef __m128i vec;

PN_HELPER vec load(const void *from) { return _mm_loadu_si128((const vec *)from); }
PN_HELPER void store(void *to, vec a) { _mm_storeu_si128((vec *)to, a); }
PN_HELPER vec repeat(uint64_t word) { return _mm_set1_epi64x((long long)word); }
PN_HELPER vec vec_and(vec a, vec b) { return _mm_and_si128(a, b); }
PN_HELPER vec vec_or(vec a, vec b) { return _mm_or_si128(a, b); }
PN_HELPER vec vec_xor(vec a, vec b) { return _mm_xor_si128(a, b); }
PN_HELPER vec vec_and_not(vec a, vec b) { return _mm_andnot_si128(b, a); }
PN_HELPER vec add(vec a, vec b) { return _mm_add_epi64(a, b); }
PN_HELPER vec left(vec a, int bits) { return _mm_slli_epi64(a, bits); }
PN_HELPER vec right(vec a, int bits) { return _mm_srli_epi64(a, bits); }
PN_HELPER vec zero_bytes(vec a) { return _mm_cmpeq_epi8(a, repeat(0)); }
PN_HELPER int is_zero(vec a) { return _mm_movemask_epi8(zero_bytes(a)) == 0xFFFF; }
PN_HELPER uint32_t gather_bits(vec a, int bit) { return (uint32_t)_mm_movemask_epi8(left(a, 7 - bit)); }

PN_HELPER vec spread_bits(uint32_t bits) {
    const vec bit = repeat(0x8040201008040201u), two = _mm_cvtsi32_si128((int)bits);
    const vec four = _mm_unpacklo_epi8(two, two), eight = _mm_unpacklo_epi16(four, four);
    return _mm_cmpeq_epi8(vec_and(_mm_unpacklo_epi32(eight, eight), bit), bit);
}

PN_HELPER void store_floats(float *to, const uint8_t *bytes) {
    int four;
    memcpy(&four, bytes, sizeof four);
    const vec halves = _mm_unpacklo_epi8(_mm_cvtsi32_si128(four), repeat(0));
    _mm_storeu_ps(to, _mm_cvtepi32_ps(_mm_unpacklo_epi16(halves, repeat(0))));
}

PN_HELPER vec to_next_lane(vec a) { return _mm_slli_si128(a, 4); }
PN_HELPER vec to_previous_lane(vec a) { return _mm_srli_si128(a, 4); }

#elif defined(PN_IS_ARM64)
#include <arm_neon.h>

typedef uint8x16_t vec;

PN_HELPER uint64x2_t as_words(vec a) { return vreinterpretq_u64_u8(a); }
PN_HELPER vec load(const void *from) { return vld1q_u8((const uint8_t *)from); }
PN_HELPER void store(void *to, vec a) { vst1q_u8((uint8_t *)to, a); }
PN_HELPER vec repeat(uint64_t word) { return vreinterpretq_u8_u64(vdupq_n_u64(word)); }
PN_HELPER vec vec_and(vec a, vec b) { return vandq_u8(a, b); }
PN_HELPER vec vec_or(vec a, vec b) { return vorrq_u8(a, b); }
PN_HELPER vec vec_xor(vec a, vec b) { return veorq_u8(a, b); }
PN_HELPER vec vec_and_not(vec a, vec b) { return vbicq_u8(a, b); }
PN_HELPER vec add(vec a, vec b) { return vreinterpretq_u8_u64(vaddq_u64(as_words(a), as_words(b))); }
PN_HELPER vec left(vec a, int bits) { return vreinterpretq_u8_u64(vshlq_u64(as_words(a), vdupq_n_s64(bits))); }
PN_HELPER vec right(vec a, int bits) { return left(a, -bits); }
PN_HELPER vec zero_bytes(vec a) { return vceqzq_u8(a); }
PN_HELPER int is_zero(vec a) { return vmaxvq_u32(vreinterpretq_u32_u8(a)) == 0; }

PN_HELPER uint32_t gather_bits(vec a, int bit) {
    vec sums = vec_and(vtstq_u8(a, vdupq_n_u8((uint8_t)(1 << bit))), repeat(0x8040201008040201u));
    sums = vpaddq_u8(sums, sums);
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u16(vreinterpretq_u16_u8(vpaddq_u8(sums, sums)), 0);
}

PN_HELPER vec spread_bits(uint32_t bits) {
    const vec bytes = vcombine_u8(vdup_n_u8((uint8_t)bits), vdup_n_u8((uint8_t)(bits >> 8)));
    return vtstq_u8(bytes, repeat(0x8040201008040201u));
}

PN_HELPER void store_floats(float *to, const uint8_t *bytes) {
    uint32_t four;
    memcpy(&four, bytes, sizeof four);
    const uint16x4_t halves = vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(four))));
    vst1q_f32(to, vcvtq_f32_u32(vmovl_u16(halves)));
}

PN_HELPER vec to_next_lane(vec a) { return vextq_u8(repeat(0), a, 12); }
PN_HELPER vec to_previous_lane(vec a) { return vextq_u8(a, repeat(0), 4); }
#endif

#if defined(PN_IS_X86_64) || defined(PN_IS_ARM64)
PN_HELPER vec load_lanes(const uint32_t *from) { return load(from); }
PN_HELPER void store_lanes(uint32_t *to, vec a) { store(to, a); }

#include "all.h"

const pn_kernels *pn_simd128_kernels(void) { return &table; }
#else
const pn_kernels *pn_simd128_kernels(void) { return NULL; }
#endif
