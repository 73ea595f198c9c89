// Plain C++, and the reference for what each operation means. Include simd/vector.h instead.
#pragma once

namespace fleetocr::FLEETOCR_TARGET {

constexpr int kLanes = 4;
constexpr int kRegisters = 16;

struct Floats {
  float lane[kLanes];
};
struct Ints {
  int32_t lane[kLanes];
};

template <class Vector, class Function>
FLEETOCR_INLINE Vector each_lane(Function function) {
  return {{function(0), function(1), function(2), function(3)}};
}
#define FLEETOCR_LANES(Vector, value) each_lane<Vector>([&]([[maybe_unused]] int i) { return value; })

FLEETOCR_INLINE Floats splat(float x) { return FLEETOCR_LANES(Floats, x); }
FLEETOCR_INLINE Floats load(const float* from) { return FLEETOCR_LANES(Floats, from[i]); }
FLEETOCR_INLINE void store(float* to, Floats x) { memcpy(to, &x, sizeof x); }

// These touch only the first `count` elements, 0 <= count < kLanes. The other lanes load as zero.
FLEETOCR_INLINE Floats load_first(const float* from, int count) {
  return FLEETOCR_LANES(Floats, i < count ? from[i] : 0.0f);
}
FLEETOCR_INLINE void store_first(float* to, Floats x, int count) { memcpy(to, &x, count * sizeof(float)); }

FLEETOCR_INLINE Floats add(Floats a, Floats b) { return FLEETOCR_LANES(Floats, a.lane[i] + b.lane[i]); }
FLEETOCR_INLINE Floats sub(Floats a, Floats b) { return FLEETOCR_LANES(Floats, a.lane[i] - b.lane[i]); }
FLEETOCR_INLINE Floats mul(Floats a, Floats b) { return FLEETOCR_LANES(Floats, a.lane[i] * b.lane[i]); }
FLEETOCR_INLINE Floats div(Floats a, Floats b) { return FLEETOCR_LANES(Floats, a.lane[i] / b.lane[i]); }
FLEETOCR_INLINE Floats fma(Floats a, Floats b, Floats c) { return add(mul(a, b), c); }

// Both give b where a is NaN.
FLEETOCR_INLINE Floats min(Floats a, Floats b) {
  return FLEETOCR_LANES(Floats, a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]);
}
FLEETOCR_INLINE Floats max(Floats a, Floats b) {
  return FLEETOCR_LANES(Floats, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]);
}

// To [-size, size]. A NaN may become either end.
FLEETOCR_INLINE Floats limit(Floats x, float size) { return min(max(x, splat(-size)), splat(size)); }
FLEETOCR_INLINE float sum_of_lanes(Floats x) { return (x.lane[0] + x.lane[2]) + (x.lane[1] + x.lane[3]); }
FLEETOCR_INLINE float max_of_lanes(Floats x) {
  float most = x.lane[0];
  for (float value : x.lane) most = value > most ? value : most;
  return most;
}
FLEETOCR_INLINE bool any_greater(Floats a, Floats b) { return max_of_lanes(sub(a, b)) > 0.0f; }

// Four floats on every set, for the channels of a pixel. It has store, mul, fma, min and max too.
using Four = Floats;
FLEETOCR_INLINE Four splat_four(float x) { return splat(x); }
FLEETOCR_INLINE Four load_four(const float* from) { return load(from); }
FLEETOCR_INLINE Four swap_outer_of_three(Four x) { return {{x.lane[2], x.lane[1], x.lane[0], x.lane[3]}}; }
// Adds up the runs of four lanes in a vector.
FLEETOCR_INLINE Four sum_of_fours(Floats x) { return x; }

FLEETOCR_INLINE Floats load_bytes(const uint8_t* from) {
  return FLEETOCR_LANES(Floats, static_cast<float>(from[i]));
}

FLEETOCR_INLINE void load_pairs(const float* from, const int32_t* offsets, Floats& left, Floats& right) {
  left = FLEETOCR_LANES(Floats, from[offsets[i]]);
  right = FLEETOCR_LANES(Floats, from[offsets[i] + 1]);
}

FLEETOCR_INLINE Ints splat_int(int32_t x) { return FLEETOCR_LANES(Ints, x); }
FLEETOCR_INLINE Ints load_ints(const void* from) {
  Ints x;
  memcpy(&x, from, sizeof x);
  return x;
}
FLEETOCR_INLINE void store_ints(void* to, Ints x) { memcpy(to, &x, sizeof x); }
FLEETOCR_INLINE Floats to_floats(Ints x) { return FLEETOCR_LANES(Floats, static_cast<float>(x.lane[i])); }

// To nearest, ties to even, for |x| < 2^22; past that the result is arbitrary.
FLEETOCR_INLINE Ints round_to_ints(Floats x) {
  const Floats shifted = add(x, splat(12582912.0f));
  const Ints bits = load_ints(&shifted);
  return FLEETOCR_LANES(Ints, (bits.lane[i] & 0x7fffff) - 0x400000);
}

// For exponents in [-126, 127].
FLEETOCR_INLINE Floats power_of_two(Ints exponent) {
  const Ints bits = FLEETOCR_LANES(Ints, (exponent.lane[i] + 127) << 23);
  Floats x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

FLEETOCR_INLINE Ints sub_ints(Ints a, Ints b) { return FLEETOCR_LANES(Ints, a.lane[i] - b.lane[i]); }
FLEETOCR_INLINE Floats permute(Floats x, Ints lanes) { return FLEETOCR_LANES(Floats, x.lane[lanes.lane[i]]); }
// The lanes of b count on from those of a.
FLEETOCR_INLINE Floats permute_two(Floats a, Floats b, Ints lanes) {
  return FLEETOCR_LANES(Floats, (lanes.lane[i] < kLanes ? a : b).lane[lanes.lane[i] % kLanes]);
}

// The sums of neighbouring lanes, those of a and then those of b.
FLEETOCR_INLINE Floats add_pairs(Floats a, Floats b) {
  return {{a.lane[0] + a.lane[1], a.lane[2] + a.lane[3], b.lane[0] + b.lane[1], b.lane[2] + b.lane[3]}};
}

// The greater of neighbouring lanes, in the same order.
FLEETOCR_INLINE Floats max_pairs(Floats a, Floats b) {
  return max({{a.lane[0], a.lane[2], b.lane[0], b.lane[2]}}, {{a.lane[1], a.lane[3], b.lane[1], b.lane[3]}});
}

// Stores the lowest byte of each lane's bits.
FLEETOCR_INLINE void store_low_bytes(uint8_t* to, Floats x) {
  const Ints bits = load_ints(&x);
  for (int i = 0; i < kLanes; ++i) to[i] = static_cast<uint8_t>(bits.lane[i]);
}

// Adds to each lane the dot product of its four bytes: codes in [0, 127] by signed weights.
// A set without such an instruction defines FLEETOCR_NARROW_DOT and its two halves instead; see avx2.h.
FLEETOCR_INLINE Ints dot_bytes(Ints sums, Ints codes, Ints weights) {
  int8_t a[4 * kLanes], b[4 * kLanes];
  memcpy(a, &codes, sizeof a);
  memcpy(b, &weights, sizeof b);
  for (int i = 0; i < 4 * kLanes; ++i) sums.lane[i / 4] += a[i] * b[i];
  return sums;
}

}  // namespace fleetocr::FLEETOCR_TARGET
