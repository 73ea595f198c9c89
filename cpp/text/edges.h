// Where a picture's colour changes sharply from one pixel to the next: the outlines of its ink.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "image/views.h"
#include "simd/targets.h"
#include "text/components.h"

namespace fleetocr {

constexpr int kCellSide = 16;

constexpr int cell_count(int pixels) { return (pixels + kCellSide - 1) / kCellSide; }

// For each square cell, its largest step: the change in any channel from a pixel to the next right or down.
struct Contrast {
  int rows, columns;
  std::vector<uint8_t> levels;

  uint8_t at(int row, int column) const { return levels[static_cast<size_t>(row) * columns + column]; }
};

// A picture whose rows are bytes side by side, with its channels in any order. It is a copy only if it must
// be.
class PackedPixels {
 public:
  PackedPixels(const PixelView& pixels, int threads);
  const PixelView& view() const { return view_; }

 private:
  PixelView view_;
  std::unique_ptr<uint8_t[]> copy_;
};

Contrast measure_contrast(const PackedPixels& pixels, int threads);

// The pixels whose step stands out from the grain of the paper, and a fair share of the largest nearby.
// Fainter steps beside strong ones are blur or the ringing of JPEG.
Runs find_edges(const PackedPixels& pixels, const Contrast& contrast, int threads);

// These take `count` bytes of a row with `stride` bytes to a pixel, and read one pixel past them.
FLEETOCR_PER_ISA(void raise_to_steps(const uint8_t* row, const uint8_t* below, int stride, ptrdiff_t count,
                                     uint8_t* highest);
                 // Sets a flag for each pixel with a step over its limit. `over` is scratch: count + 1 bytes.
                 void flag_steps(const uint8_t* row, const uint8_t* below, const uint8_t* limits, int stride,
                                 ptrdiff_t count, uint8_t* over, uint8_t* flags);)

}  // namespace fleetocr
