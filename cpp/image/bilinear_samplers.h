// Ways to resize a row across, each for a range of scales. Only bilinear.simd.cpp includes this.
#pragma once

#include "image/bilinear.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

// Two products, because a + (b - a) * fraction would turn an infinite region into NaN.
struct Blend {
  Blend() = default;
  FLEETOCR_INLINE explicit Blend(Floats fraction) : second(fraction), first(sub(splat(1), fraction)) {}
  FLEETOCR_INLINE Floats operator()(Floats a, Floats b) const { return fma(b, second, mul(a, first)); }

  Floats second, first;
};

// A sampler gives kLanes outputs, from column `at` on, of any row. This one picks out each pair of samples,
// so it serves every scale.
struct PairSampler {
  PairSampler() = default;
  FLEETOCR_INLINE PairSampler(const Interpolation& across, ptrdiff_t at)
      : first(across.first + at), blend(load(across.fraction + at)) {}
  FLEETOCR_INLINE Floats pick(const float* row) const {
    Floats left, right;
    load_pairs(row, first, left, right);
    return blend(left, right);
  }

  const int32_t* first;
  Blend blend;
};

// The others shuffle whole vectors, which `read(x)` gives from column x on.

// When enlarging, the left samples lie within one vector. Unless the scale is near 1, the right ones do too.
template <bool kHoldsRight>
struct WindowSampler {
  static constexpr int kWindow = kLanes + !kHoldsRight;

  static bool serves(const Interpolation& across) {
    return across.source_size >= kWindow &&
           (kHoldsRight ? int64_t{across.source_size} * (kLanes - 1) < int64_t{across.count} * (kLanes - 2)
                        : across.source_size <= across.count);
  }

  WindowSampler() = default;
  FLEETOCR_INLINE WindowSampler(const Interpolation& across, ptrdiff_t at)
      : start(lesser(across.first[at], across.source_size - kWindow)),
        lanes(sub_ints(load_ints(across.first + at), splat_int(static_cast<int>(start)))),
        blend(load(across.fraction + at)) {}
  template <class Read>
  FLEETOCR_INLINE Floats shuffle(Read read) const {
    const Floats window = read(start);
    const Floats right =
        kHoldsRight ? permute(window, sub_ints(lanes, splat_int(-1))) : permute(read(start + 1), lanes);
    return blend(permute(window, lanes), right);
  }

  ptrdiff_t start;
  Ints lanes;
  Blend blend;
};

// Down to half the width, the samples lie within two vectors. That pays on the sets with 32 registers, where
// one instruction picks from both.
struct DoubleWindowSampler {
  static bool serves(const Interpolation& across) {
    return kRegisters == 32 && across.source_size >= 2 * kLanes && across.source_size < 2 * across.count;
  }

  DoubleWindowSampler() = default;
  FLEETOCR_INLINE DoubleWindowSampler(const Interpolation& across, ptrdiff_t at)
      : start(lesser(across.first[at], across.source_size - 2 * kLanes)),
        lanes(sub_ints(load_ints(across.first + at), splat_int(static_cast<int>(start)))),
        blend(load(across.fraction + at)) {}
  template <class Read>
  FLEETOCR_INLINE Floats shuffle(Read read) const {
    const Floats a = read(start), b = read(start + kLanes);
    return blend(permute_two(a, b, lanes), permute_two(a, b, sub_ints(lanes, splat_int(-1))));
  }

  ptrdiff_t start;
  Ints lanes;
  Blend blend;
};

// When shrinking, the samples of half a vector of outputs lie within one or two vectors. Between a half and
// a third of the width, the halves can share one of their two.
template <int kVectors, bool kShare = false>
struct HalfSampler {
  static constexpr int kWindow = (kVectors + kShare) * kLanes, kOutputs = kShare ? kLanes : kLanes / 2;

  static bool serves(const Interpolation& across) {
    return across.pairs && across.source_size >= kWindow &&
           (!kShare || across.source_size >= 2 * across.count) &&
           int64_t{across.source_size} * (kOutputs - 1) < int64_t{across.count} * (kWindow - 2);
  }

  HalfSampler() = default;
  FLEETOCR_INLINE HalfSampler(const Interpolation& across, ptrdiff_t at) {
    FLEETOCR_UNROLL for (int half = 0; half < 2; ++half) {
      const ptrdiff_t pair = 2 * at + half * kLanes;
      const ptrdiff_t start = kShare && half ? halves[0].start + kLanes
                                             : lesser(across.pairs[pair], across.source_size - kWindow);
      halves[half] = {start, sub_ints(load_ints(across.pairs + pair), splat_int(static_cast<int>(start))),
                      load(across.weights + pair)};
    }
  }
  template <class Read>
  FLEETOCR_INLINE Floats shuffle(Read read) const {
    const auto products = [&](const Half& half) FLEETOCR_INLINE_LAMBDA {
      const Floats first = read(half.start);
      return mul(kVectors == 1 ? permute(first, half.lanes)
                               : permute_two(first, read(half.start + kLanes), half.lanes),
                 half.weights);
    };
    return add_pairs(products(halves[0]), products(halves[1]));
  }

  struct Half {
    ptrdiff_t start;
    Ints lanes;
    Floats weights;
  } halves[2];
};

// Halving the width reads whole rows, with nothing to look up.
struct HalvingSampler {
  static bool serves(const Interpolation& across) { return across.source_size == 2 * across.count; }

  HalvingSampler() = default;
  FLEETOCR_INLINE HalvingSampler(const Interpolation&, ptrdiff_t at) : start(2 * at) {}
  template <class Read>
  FLEETOCR_INLINE Floats shuffle(Read read) const {
    return mul(add_pairs(read(start), read(start + kLanes)), splat(0.5f));
  }

  ptrdiff_t start;
};

template <class Sampler>
FLEETOCR_INLINE Floats sample(const Sampler& sampler, const float* row) {
  return sampler.shuffle([&](ptrdiff_t x) FLEETOCR_INLINE_LAMBDA { return load(row + x); });
}

FLEETOCR_INLINE Floats sample(const PairSampler& sampler, const float* row) { return sampler.pick(row); }

// Blending two rows before they are sampled halves the shuffles.
template <class Sampler>
FLEETOCR_INLINE Floats sample_between(const Sampler& sampler, const float* upper, const float* lower,
                                      const Blend& blend) {
  return sampler.shuffle([&](ptrdiff_t x)
                             FLEETOCR_INLINE_LAMBDA { return blend(load(upper + x), load(lower + x)); });
}

FLEETOCR_INLINE Floats sample_between(const PairSampler& sampler, const float* upper, const float* lower,
                                      const Blend& blend) {
  return blend(sampler.pick(upper), sampler.pick(lower));
}

// Calls use(sampler) with a blank one of the first kind that serves, and returns whether one does.
template <class... Samplers, class Use>
bool with_first_of(const Interpolation& across, Use use) {
  return ((Samplers::serves(across) && (use(Samplers()), true)) || ...);
}

template <class Use>
bool with_shuffling_sampler(const Interpolation& across, Use use) {
  // At the least count, padded entries hide the true scale.
  return across.count > kWidestVector &&
         with_first_of<WindowSampler<true>, WindowSampler<false>, HalvingSampler, DoubleWindowSampler,
                       HalfSampler<1>, HalfSampler<2, true>, HalfSampler<2>>(across, use);
}

}  // namespace fleetocr::FLEETOCR_TARGET
