// The inputs of one tile of pixels, and their rounding to 7 bits.
#pragma once

#include "nn/kernels.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

// Each pixel's inputs, as `runs` stretches of `length` floats. Kernels work on whole blocks, so pixels up to
// the end of the last one are readable too. Of a group, only the first pixel has starts.
struct Patches {
  int count, runs, length;
  const float* start[kMaxRuns][kTilePixels];
};

// Each group is pixels of one row, from the start of a block on, whose patches start `step` floats apart.
struct Groups {
  int count, step;
  int first[kTilePixels / kBlockPixels], pixels[kTilePixels / kBlockPixels];
};

// input = (code + minus_zero) * step, with a step and a zero for each pixel.
struct Codes {
  uint8_t* data;
  // From one pixel of a block to the next.
  ptrdiff_t stride;
  int count;
  float step[kTilePixels], minus_zero[kTilePixels];
  const uint8_t* blocks[kTilePixels / kBlockPixels]{};
  // As in GroupLayout, or null if a pixel's codes are adjacent.
  const int32_t* offsets = nullptr;
};

// The extremes of each pixel's inputs, lane by lane. The range always holds 0, so padding and ReLU's zeros
// stay exact.
struct Ranges {
  Floats low[kTilePixels], high[kTilePixels];

  FLEETOCR_INLINE void clear(int count) {
    for (int p = 0; p < count; ++p) low[p] = high[p] = splat(0.0f);
  }
  FLEETOCR_INLINE void take(int p, Floats least, Floats most) {
    low[p] = min(least, low[p]);
    high[p] = max(most, high[p]);
  }
};

// Ranges while they are being measured, in registers.
template <int Count>
struct Extremes {
  Floats low[Count], high[Count];

  FLEETOCR_INLINE Extremes() {
    FLEETOCR_UNROLL for (int p = 0; p < Count; ++p) low[p] = high[p] = splat(0.0f);
  }
  FLEETOCR_INLINE void take(int p, Floats x) {
    low[p] = min(x, low[p]);
    high[p] = max(x, high[p]);
  }
  FLEETOCR_INLINE void write(Ranges& ranges, int first) const {
    FLEETOCR_UNROLL for (int p = 0; p < Count; ++p) {
      ranges.low[first + p] = low[p];
      ranges.high[first + p] = high[p];
    }
  }
};

// Lane i of the result is the greatest lane of vectors[i], or of its negative.
template <bool Negative, int Vectors = kLanes>
FLEETOCR_INLINE Floats max_of_each(const Floats* vectors) {
  if constexpr (Vectors == 1) {
    return Negative ? sub(splat(0.0f), *vectors) : *vectors;
  } else {
    return max_pairs(max_of_each<Negative, Vectors / 2>(vectors),
                     max_of_each<Negative, Vectors / 2>(vectors + Vectors / 2));
  }
}

// Adding this rounds a float to an integer, and leaves that in its low bits.
constexpr float kRounder = 3 << 22;

// The codes for a range, lane by lane.
struct Scale {
  Floats step, inverse, zero;

  FLEETOCR_INLINE Scale(Floats below, Floats above) {
    // A hair under kMaxCode steps, and a hair above a tie, keep rounded codes within [0, kMaxCode].
    constexpr float kSteps = kMaxCode - 0.01f, kNudge = 0.005f;
    step = max(mul(add(below, above), splat(1 / kSteps)), splat(1e-20f));
    inverse = div(splat(1.0f), step);
    zero = to_floats(round_to_ints(fma(below, inverse, splat(kNudge))));
  }
};

FLEETOCR_INLINE int whole_blocks(int pixels) {
  return (pixels + kBlockPixels - 1) / kBlockPixels * kBlockPixels;
}

// Points at `count` rows of one matrix.
void point_at_rows(const float* rows, ptrdiff_t stride, int count, int length, Patches& patches);

void measure(const Patches& patches, Ranges& ranges);
void quantize(const Patches& patches, const Ranges& ranges, Codes& codes);
// Measures and quantises, with one range for each group.
void quantize_groups(const Patches& patches, const Groups& groups, GroupLayout layout, Codes& codes);

}  // namespace fleetocr::FLEETOCR_TARGET
