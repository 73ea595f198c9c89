// Vector operations for the instruction set being compiled. Only *.simd.cpp files include this.
//
// Such a file keeps all its code in namespace fleetocr::FLEETOCR_TARGET and calls no inline function or
// template from outside it, the standard library's included. The linker keeps one copy of those, and it
// might be the AVX-512 one. portable.h documents the operations that every set offers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(_MSC_VER)
#define FLEETOCR_INLINE __forceinline
#define FLEETOCR_NO_INLINE __declspec(noinline)
#define FLEETOCR_INLINE_LAMBDA
#define FLEETOCR_UNROLL
#else
#define FLEETOCR_INLINE inline __attribute__((always_inline))
#define FLEETOCR_NO_INLINE __attribute__((noinline))
#define FLEETOCR_INLINE_LAMBDA __attribute__((always_inline))
#define FLEETOCR_UNROLL _Pragma("GCC unroll 24")
#endif

#if defined(FLEETOCR_TARGET_avx512zen)
#include "simd/zen.h"
#elif defined(FLEETOCR_TARGET_avx512vnni)
#include "simd/avx512.h"
#elif defined(FLEETOCR_TARGET_avx2) || defined(FLEETOCR_TARGET_avxvnni)
#include "simd/avx2.h"
#elif defined(FLEETOCR_TARGET_neondot)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

namespace fleetocr::FLEETOCR_TARGET {

template <class T>
FLEETOCR_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FLEETOCR_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

// A hint for the second-level cache. Any address will do.
FLEETOCR_INLINE void prefetch([[maybe_unused]] uintptr_t address) {
#if !defined(_MSC_VER)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
#endif
}

// A register tile leaves few registers, and GCC spills it to keep addresses and loads for later. After these
// two, it knows nothing of a pointer or index, and nothing of what it has loaded or stored.
template <class Word>
FLEETOCR_INLINE void conceal([[maybe_unused]] Word& word) {
#if !defined(_MSC_VER)
  __asm__ volatile("" : "+r"(word));
#endif
}

FLEETOCR_INLINE void forget_memory() {
#if !defined(_MSC_VER)
  __asm__ volatile("" ::: "memory");
#endif
}

FLEETOCR_INLINE Floats clamp(Floats x, float low, float high) { return min(max(x, splat(low)), splat(high)); }

// Loads or stores a whole vector if `count` elements fill one, else the first `count`.
FLEETOCR_INLINE Floats load_up_to(const float* from, ptrdiff_t count) {
  return count >= kLanes ? load(from) : load_first(from, static_cast<int>(count));
}

FLEETOCR_INLINE void store_up_to(float* to, Floats x, ptrdiff_t count) {
  count >= kLanes ? store(to, x) : store_first(to, x, static_cast<int>(count));
}

// Relative error under 1e-5 for x in [-87, 87], to which x is clamped.
FLEETOCR_INLINE Floats exp(Floats x) {
  const Floats twos = mul(clamp(x, -87.0f, 87.0f), splat(1.44269504f));
  const Ints whole = round_to_ints(twos);
  const Floats rest = sub(twos, to_floats(whole));
  Floats series = fma(rest, splat(1.3333558e-3f), splat(9.6181291e-3f));
  series = fma(series, rest, splat(5.5504109e-2f));
  series = fma(series, rest, splat(2.4022651e-1f));
  series = fma(series, rest, splat(6.9314718e-1f));
  return mul(fma(series, rest, splat(1.0f)), power_of_two(whole));
}

}  // namespace fleetocr::FLEETOCR_TARGET
