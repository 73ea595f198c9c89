// The 128-bit operations that every x86 set shares. Include simd/vector.h instead.
#pragma once

#include <immintrin.h>

namespace fleetocr::FLEETOCR_TARGET {

using Four = __m128;

FLEETOCR_INLINE Four splat_four(float x) { return _mm_set1_ps(x); }
FLEETOCR_INLINE Four load_four(const float* from) { return _mm_loadu_ps(from); }
FLEETOCR_INLINE void store(float* to, Four x) { _mm_storeu_ps(to, x); }
FLEETOCR_INLINE Four mul(Four a, Four b) { return _mm_mul_ps(a, b); }
FLEETOCR_INLINE Four fma(Four a, Four b, Four c) { return _mm_fmadd_ps(a, b, c); }
FLEETOCR_INLINE Four min(Four a, Four b) { return _mm_min_ps(a, b); }
FLEETOCR_INLINE Four max(Four a, Four b) { return _mm_max_ps(a, b); }

// Two floats from each of two places. Gather instructions are slower than this on most CPUs.
FLEETOCR_INLINE Four load_two_pairs(const float* from, const int32_t* offsets) {
  const __m128i low = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from + offsets[0]));
  return _mm_loadh_pi(_mm_castsi128_ps(low), reinterpret_cast<const __m64*>(from + offsets[1]));
}

}  // namespace fleetocr::FLEETOCR_TARGET
