// What follows a layer's sums.
#pragma once

#include "nn/kernels.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

// Within 1.1e-3 of x * (1 + erf(x / sqrt 2)) / 2: a minimax fit that reaches 0 and 1 at the clamp.
FLEETOCR_INLINE Floats gelu(Floats x) {
  const Floats t = limit(x, 3.42f), square = mul(t, t);
  Floats series = fma(square, splat(1.03082298e-05f), splat(-0.000408942295f));
  series = fma(series, square, splat(0.00665955617f));
  series = fma(series, square, splat(-0.0596375197f));
  series = fma(series, square, splat(0.394113315f));
  return mul(x, fma(series, t, splat(0.5f)));
}

FLEETOCR_INLINE Floats over_one_plus_exp(Floats numerator, Floats x) {
  return div(numerator, add(splat(1.0f), exp(sub(splat(0.0f), x))));
}

// In place. Each caller has its vectors in registers, so the choice is made once for them all.
template <int Count>
FLEETOCR_INLINE void activate(Floats (&x)[Count], const Activation& activation) {
  const auto each = [&](auto function) FLEETOCR_INLINE_LAMBDA {
    FLEETOCR_UNROLL for (int i = 0; i < Count; ++i) x[i] = function(x[i]);
  };
  switch (activation.kind) {
    case Activation::none:
      return;
    case Activation::clamp:
      return each([low = activation.low, high = activation.high](Floats y)
                      FLEETOCR_INLINE_LAMBDA { return clamp(y, low, high); });
    case Activation::gelu:
      return each([](Floats y) FLEETOCR_INLINE_LAMBDA { return gelu(y); });
    case Activation::sigmoid:
      return each([](Floats y) FLEETOCR_INLINE_LAMBDA { return over_one_plus_exp(splat(1.0f), y); });
    case Activation::swish:
      return each([](Floats y) FLEETOCR_INLINE_LAMBDA { return over_one_plus_exp(y, y); });
    case Activation::hard_swish:
      return each([gain = splat(activation.gain / 6), offset = splat(activation.offset)](Floats y)
                      FLEETOCR_INLINE_LAMBDA {
                        return fma(mul(y, gain), clamp(add(y, splat(3.0f)), 0.0f, 6.0f), offset);
                      });
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
