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
FLEETOCR_INLINE Four swap_outer_of_three(Four x) { return _mm_shuffle_ps(x, x, _MM_SHUFFLE(3, 0, 1, 2)); }

}  // namespace fleetocr::FLEETOCR_TARGET
