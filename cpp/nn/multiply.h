// The int8 products of one tile of pixels, from weights in either form.
#pragma once

#include "nn/products.h"
#if defined(FLEETOCR_PAIRED_DOT)
#include "nn/paired_products.h"
#endif

namespace fleetocr::FLEETOCR_TARGET {

template <class Finish>
FLEETOCR_INLINE void multiply_bytes(const Codes& codes, const Weights& weights, float* sums, Finish finish) {
#if defined(FLEETOCR_PAIRED_DOT)
  if (weights.pairing) return multiply_pairs(codes, weights, finish);
#endif
  multiply_codes(codes, weights, weights.bias, 0, weights.outputs, sums, finish);
}

}  // namespace fleetocr::FLEETOCR_TARGET
