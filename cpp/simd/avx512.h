// AVX-512 F, BW, DQ and VL, with VNNI. Include simd/vector.h instead.
#pragma once

// GCC 12 warns of the deliberately undefined vectors inside its own intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

#include "simd/sse.h"

namespace fleetocr::FLEETOCR_TARGET {

constexpr int kLanes = 16;
constexpr int kRegisters = 32;

using Floats = __m512;
using Ints = __m512i;

FLEETOCR_INLINE __mmask16 first_lanes(int count) { return static_cast<__mmask16>((1u << count) - 1); }

FLEETOCR_INLINE Floats splat(float x) { return _mm512_set1_ps(x); }
FLEETOCR_INLINE Floats load(const float* from) { return _mm512_loadu_ps(from); }
FLEETOCR_INLINE void store(float* to, Floats x) { _mm512_storeu_ps(to, x); }
FLEETOCR_INLINE Floats load_first(const float* from, int count) {
  return _mm512_maskz_loadu_ps(first_lanes(count), from);
}
FLEETOCR_INLINE void store_first(float* to, Floats x, int count) {
  _mm512_mask_storeu_ps(to, first_lanes(count), x);
}

FLEETOCR_INLINE Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
FLEETOCR_INLINE Floats sub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
FLEETOCR_INLINE Floats mul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
FLEETOCR_INLINE Floats div(Floats a, Floats b) { return _mm512_div_ps(a, b); }
FLEETOCR_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
FLEETOCR_INLINE Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
FLEETOCR_INLINE Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
FLEETOCR_INLINE Floats limit(Floats x, float size) {
  constexpr int kLeastMagnitudeWithFirstSign = 2;
  return _mm512_range_ps(x, splat(size), kLeastMagnitudeWithFirstSign);
}

FLEETOCR_INLINE float sum_of_lanes(Floats x) { return _mm512_reduce_add_ps(x); }
FLEETOCR_INLINE float max_of_lanes(Floats x) { return _mm512_reduce_max_ps(x); }
FLEETOCR_INLINE bool any_greater(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ) != 0; }

FLEETOCR_INLINE Four sum_of_fours(Floats x) {
  const __m256 half = _mm256_add_ps(_mm512_castps512_ps256(x), _mm512_extractf32x8_ps(x, 1));
  return _mm_add_ps(_mm256_castps256_ps128(half), _mm256_extractf128_ps(half, 1));
}
FLEETOCR_INLINE Floats load_bytes(const uint8_t* from) {
  return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
}

// Masked broadcasts, because a gather instruction is slower on most CPUs.
FLEETOCR_INLINE void load_pairs(const float* from, const int32_t* offsets, Floats& left, Floats& right) {
  __m512d halves[2] = {};
  FLEETOCR_UNROLL for (int i = 0; i < kLanes; ++i) {
    double pair;
    memcpy(&pair, from + offsets[i], sizeof pair);
    __m512d& half = halves[i / 2 % 2];
    half = _mm512_mask_mov_pd(half, static_cast<__mmask8>(1 << (i / 4 * 2 + i % 2)), _mm512_set1_pd(pair));
  }
  const Floats a = _mm512_castpd_ps(halves[0]), b = _mm512_castpd_ps(halves[1]);
  left = _mm512_shuffle_ps(a, b, 0x88);
  right = _mm512_shuffle_ps(a, b, 0xdd);
}

FLEETOCR_INLINE Ints splat_int(int32_t x) { return _mm512_set1_epi32(x); }
FLEETOCR_INLINE Ints load_ints(const void* from) { return _mm512_loadu_si512(from); }
FLEETOCR_INLINE void store_ints(void* to, Ints x) { _mm512_storeu_si512(to, x); }
FLEETOCR_INLINE Floats to_floats(Ints x) { return _mm512_cvtepi32_ps(x); }
FLEETOCR_INLINE Ints round_to_ints(Floats x) { return _mm512_cvtps_epi32(x); }
FLEETOCR_INLINE Floats power_of_two(Ints exponent) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_add_epi32(exponent, splat_int(127)), 23));
}

FLEETOCR_INLINE Ints sub_ints(Ints a, Ints b) { return _mm512_sub_epi32(a, b); }
FLEETOCR_INLINE Floats permute(Floats x, Ints lanes) { return _mm512_permutexvar_ps(lanes, x); }
FLEETOCR_INLINE Floats permute_two(Floats a, Floats b, Ints lanes) {
  return _mm512_permutex2var_ps(a, lanes, b);
}
FLEETOCR_INLINE Floats add_pairs(Floats a, Floats b) {
  const Floats sums = add(_mm512_shuffle_ps(a, b, 0x88), _mm512_shuffle_ps(a, b, 0xdd));
  return permute(sums, _mm512_setr_epi32(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
}
FLEETOCR_INLINE Floats max_pairs(Floats a, Floats b) {
  const Ints even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return max(_mm512_permutex2var_ps(a, even, b),
             _mm512_permutex2var_ps(a, _mm512_add_epi32(even, splat_int(1)), b));
}

FLEETOCR_INLINE void store_low_bytes(uint8_t* to, Floats x) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm512_cvtepi32_epi8(_mm512_castps_si512(x)));
}

FLEETOCR_INLINE Ints dot_bytes(Ints sums, Ints codes, Ints weights) {
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX512VNNI__)
  // Given the intrinsic, GCC copies and spills every accumulator at every step.
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "v"(weights));
  return sums;
#else
  return _mm512_dpbusd_epi32(sums, codes, weights);
#endif
}

}  // namespace fleetocr::FLEETOCR_TARGET
