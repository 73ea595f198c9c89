// Matrix products of one tile of pixels, in int8 and in float32.
#pragma once

#include "nn/kernels.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

// Each pixel's inputs, as `runs` stretches of `length` floats. Pixels up to the next multiple of
// kBlockPixels are readable too.
struct Patches {
  int count, runs, length;
  const float* start[kMaxRuns][kTilePixels];
};

// input = (code - zero) * step, with a step and a zero of its own for each pixel.
struct Codes {
  uint8_t* data;
  ptrdiff_t stride;
  int count;
  float step[kTilePixels], zero[kTilePixels];
};

// The extremes of each pixel's inputs. The range always holds 0, so padding and ReLU's zeros stay exact.
struct Ranges {
  float below[kTilePixels], above[kTilePixels];
};

// Points at `count` rows of one matrix.
void point_at_rows(const float* rows, ptrdiff_t stride, int count, int length, Patches& patches);

void measure(const Patches& patches, Ranges& ranges);
void quantize(const Patches& patches, const Ranges& ranges, Codes& codes);

// Both write a row of `stride` sums for each pixel: here int32, of the outputs from `first` to `last`.
void multiply_codes(const Codes& codes, const Weights& weights, int first, int last, float* sums,
                    ptrdiff_t stride);
void multiply_floats(const Patches& patches, const Weights& weights, float* sums, ptrdiff_t stride);

// What the int32 sums of a vector of outputs stand for, with the bias added.
FLEETOCR_INLINE Floats dequantize(const float* sums, Floats step, Floats minus_zero, const float* scales,
                                  const float* byte_sums, const float* bias) {
  const Floats centred = fma(minus_zero, load(byte_sums), to_floats(load_ints(sums)));
  return fma(centred, mul(step, load(scales)), load(bias));
}

}  // namespace fleetocr::FLEETOCR_TARGET
