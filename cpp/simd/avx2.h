// AVX2 with FMA, and AVX-VNNI on top of it. Include simd/vector.h instead.
#pragma once

#include <immintrin.h>

#include "simd/sse.h"

namespace fleetocr::FLEETOCR_TARGET {

constexpr int kLanes = 8;
constexpr int kRegisters = 16;

using Floats = __m256;
using Ints = __m256i;

FLEETOCR_INLINE Ints first_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

FLEETOCR_INLINE Floats splat(float x) { return _mm256_set1_ps(x); }
FLEETOCR_INLINE Floats load(const float* from) { return _mm256_loadu_ps(from); }
FLEETOCR_INLINE void store(float* to, Floats x) { _mm256_storeu_ps(to, x); }
FLEETOCR_INLINE Floats load_first(const float* from, int count) {
  return _mm256_maskload_ps(from, first_lanes(count));
}

// In pieces, because AMD's masked store takes some forty micro-operations.
FLEETOCR_INLINE void store_first(float* to, Floats x, int count) {
  __m128 rest = _mm256_castps256_ps128(x);
  if (count & 4) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(x, 1);
    to += 4;
  }
  if (count & 2) {
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_castps_si128(rest));
    rest = _mm_movehl_ps(rest, rest);
    to += 2;
  }
  if (count & 1) _mm_store_ss(to, rest);
}

FLEETOCR_INLINE Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
FLEETOCR_INLINE Floats sub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
FLEETOCR_INLINE Floats mul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
FLEETOCR_INLINE Floats div(Floats a, Floats b) { return _mm256_div_ps(a, b); }
FLEETOCR_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
FLEETOCR_INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
FLEETOCR_INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
// On the bits, because Zen compares floats only in the pipes that multiply.
FLEETOCR_INLINE Floats limit(Floats x, float size) {
  const Ints below = _mm256_min_epi32(_mm256_castps_si256(x), _mm256_castps_si256(splat(size)));
  return _mm256_castsi256_ps(_mm256_min_epu32(below, _mm256_castps_si256(splat(-size))));
}

FLEETOCR_INLINE float sum_of_lanes(Floats x) {
  __m128 half = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
  half = _mm_add_ps(half, _mm_movehl_ps(half, half));
  return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}
FLEETOCR_INLINE float max_of_lanes(Floats x) {
  __m128 half = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
  half = _mm_max_ps(half, _mm_movehl_ps(half, half));
  return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}
FLEETOCR_INLINE bool any_greater(Floats a, Floats b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ)) != 0;
}

FLEETOCR_INLINE Four sum_of_fours(Floats x) {
  return _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
}
FLEETOCR_INLINE Floats load_bytes(const uint8_t* from) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
}

// Broadcasts and blends, because a gather instruction is slower on most CPUs.
FLEETOCR_INLINE void load_pairs(const float* from, const int32_t* offsets, Floats& left, Floats& right) {
  Floats pairs[kLanes];
  FLEETOCR_UNROLL for (int i = 0; i < kLanes; ++i) {
    double pair;
    memcpy(&pair, from + offsets[i], sizeof pair);
    pairs[i] = _mm256_castpd_ps(_mm256_set1_pd(pair));
  }
  const Floats a = _mm256_blend_ps(_mm256_blend_ps(pairs[0], pairs[1], 0xcc),
                                   _mm256_blend_ps(pairs[4], pairs[5], 0xcc), 0xf0);
  const Floats b = _mm256_blend_ps(_mm256_blend_ps(pairs[2], pairs[3], 0xcc),
                                   _mm256_blend_ps(pairs[6], pairs[7], 0xcc), 0xf0);
  left = _mm256_shuffle_ps(a, b, 0x88);
  right = _mm256_shuffle_ps(a, b, 0xdd);
}

FLEETOCR_INLINE Ints splat_int(int32_t x) { return _mm256_set1_epi32(x); }
FLEETOCR_INLINE Ints load_ints(const void* from) {
  return _mm256_loadu_si256(static_cast<const Ints*>(from));
}
FLEETOCR_INLINE void store_ints(void* to, Ints x) { _mm256_storeu_si256(static_cast<Ints*>(to), x); }
FLEETOCR_INLINE Floats to_floats(Ints x) { return _mm256_cvtepi32_ps(x); }
FLEETOCR_INLINE Ints round_to_ints(Floats x) { return _mm256_cvtps_epi32(x); }
FLEETOCR_INLINE Floats power_of_two(Ints exponent) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_add_epi32(exponent, splat_int(127)), 23));
}

FLEETOCR_INLINE Ints sub_ints(Ints a, Ints b) { return _mm256_sub_epi32(a, b); }
FLEETOCR_INLINE Floats permute(Floats x, Ints lanes) { return _mm256_permutevar8x32_ps(x, lanes); }
FLEETOCR_INLINE Floats permute_two(Floats a, Floats b, Ints lanes) {
  return _mm256_blendv_ps(permute(a, lanes), permute(b, lanes),
                          _mm256_castsi256_ps(_mm256_slli_epi32(lanes, 28)));
}
FLEETOCR_INLINE Floats add_pairs(Floats a, Floats b) {
  const Floats sums = add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd));
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(sums), 0xd8));
}
FLEETOCR_INLINE Floats max_pairs(Floats a, Floats b) {
  const Floats most = max(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd));
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(most), 0xd8));
}

FLEETOCR_INLINE void store_low_bytes(uint8_t* to, Floats x) {
  const Ints fours = _mm256_shuffle_epi8(_mm256_castps_si256(x), splat_int(0x0c080400));
  const Ints eight = _mm256_permutevar8x32_epi32(fours, _mm256_set1_epi64x(int64_t{4} << 32));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm256_castsi256_si128(eight));
}

#if defined(FLEETOCR_TARGET_avxvnni)

FLEETOCR_INLINE Ints dot_bytes(Ints sums, Ints codes, Ints weights) {
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVXVNNI__)
  // Given the intrinsic, GCC copies and spills every accumulator at every step.
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(codes), "x"(weights));
  return sums;
#else
  return _mm256_dpbusd_avx_epi32(sums, codes, weights);
#endif
}

#else

// Products are summed in 16 bits first, two sums to a lane, and widened only now and then.
#define FLEETOCR_NARROW_DOT 1

// Stops the compiler from regrouping a chain of sums, which would need more registers than there are.
FLEETOCR_INLINE void pin([[maybe_unused]] Ints& sum) {
#if defined(__GNUC__) && defined(__AVX2__)
  __asm__ volatile("" : "+x"(sum));
#endif
}
FLEETOCR_INLINE Ints narrow_products(Ints codes, Ints weights) {
  return _mm256_maddubs_epi16(codes, weights);
}
FLEETOCR_INLINE Ints add_narrow(Ints a, Ints b) { return _mm256_add_epi16(a, b); }
FLEETOCR_INLINE Ints add_widened(Ints sums, Ints narrow) {
  return _mm256_add_epi32(sums, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)));
}

#endif

}  // namespace fleetocr::FLEETOCR_TARGET
