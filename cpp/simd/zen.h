// What AMD's Zen 4 and 5 add to avx512.h. Include simd/vector.h instead.
#pragma once

#include "simd/avx512.h"

// They have four vector pipes, of which only two multiply. So nn/pairing.h pays.
#define FLEETOCR_PAIRED_DOT 1

namespace fleetocr::FLEETOCR_TARGET {

FLEETOCR_INLINE Ints load_ints_up_to(const void* from, int count) {
  return count >= kLanes ? load_ints(from) : _mm512_maskz_loadu_epi32(first_lanes(count), from);
}
// The bytes of the even lanes, and those of the odd ones.
FLEETOCR_INLINE Ints splat_fours(int8_t even, int8_t odd) {
  return _mm512_mask_mov_epi32(_mm512_set1_epi8(even), 0xaaaa, _mm512_set1_epi8(odd));
}
// Each odd lane moves to the even one before it, and leaves zero.
FLEETOCR_INLINE Ints odd_lanes_down(Ints x) { return _mm512_srli_epi64(x, 32); }
FLEETOCR_INLINE Ints add_bytes(Ints a, Ints b) { return _mm512_add_epi8(a, b); }
FLEETOCR_INLINE Ints permute_bytes(Ints x, Ints places) { return _mm512_permutexvar_epi8(places, x); }

// Lane i of the result is the sum of the lanes of vectors[i].
template <int Vectors = kLanes>
FLEETOCR_INLINE Ints sum_of_each(const Ints* vectors) {
  if constexpr (Vectors == 1) {
    return *vectors;
  } else {
    const Ints a = sum_of_each<Vectors / 2>(vectors), b = sum_of_each<Vectors / 2>(vectors + Vectors / 2);
    const Ints even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_add_epi32(_mm512_permutex2var_epi32(a, even, b),
                            _mm512_permutex2var_epi32(a, _mm512_add_epi32(even, splat_int(1)), b));
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
