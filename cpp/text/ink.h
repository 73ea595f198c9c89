// A quick look at where a picture has strokes and how tall they stand, to choose a scale for detection.
#pragma once

#include <cstdint>
#include <vector>

#include "image/views.h"
#include "simd/targets.h"

namespace fleetocr {

// Contrast is kept for each row of each strip of this many columns.
constexpr int kStripWidth = 16;

constexpr int strip_count(int width) { return (width + kStripWidth - 1) / kStripWidth; }

// Fills height x strip_count(width) bytes with the largest step in brightness over two pixels, sideways.
// So horizontal rules and the gaps between lines have none.
void measure_contrast(const PixelView& pixels, uint8_t* contrast, int threads);

// Strokes that stand side by side over the same rows, as the letters of a line do. In pixels.
struct Band {
  int left, top, right, bottom;
  // The median height of its strokes, which unlike bottom - top does not grow with tilt.
  int height;
};

std::vector<Band> find_bands(const uint8_t* contrast, int height, int strips);

// `grey` is scratch memory of 2 * strips * kStripWidth + 2 bytes.
FLEETOCR_PER_ISA(void row_contrast(const PixelView& pixels, int y, uint8_t* grey, uint8_t* contrast,
                                   int strips);)

}  // namespace fleetocr
