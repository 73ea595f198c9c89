// Detectors' heat maps to boxes.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "text/band.h"
#include "text/rectangle.h"

namespace fleetocr {

// Each row is contiguous. The stride between rows counts levels.
template <class Level>
struct Levels {
  const Level* values;
  int height, width;
  ptrdiff_t row_stride;

  const Level* row(int y) const { return values + y * row_stride; }
  // From 0 to 1.
  float at(int y, int x) const { return std::is_integral_v<Level> ? row(y)[x] * (1.0f / 255) : row(y)[x]; }
};
using HeatMap = Levels<float>;

struct Box {
  Rectangle rectangle;
  float score;
};

struct LineBox : Box {
  Bends bends;
};

// For a map that marks the shrunken core of each line, as DBNet's does. Each blob above `threshold` gives the
// band that it fills, scored by the mean heat of its own pixels. Pixel (0, 0) spans 0 to 1.
// The levels are floats, or bytes where a map is huge. Either way, thresholds and scores run from 0 to 1.
template <class Level>
std::vector<LineBox> line_boxes(const Levels<Level>& heat, float threshold, float min_score, int threads = 1);

// From such a core to the box of its text.
template <class Level>
void grow_core(LineBox& box, const Levels<Level>& heat, float threshold, float unclip);

// For CRAFT's map, which holds a character score and then a link score for each pixel, so `heat.width` counts
// pairs. Each group of linked characters gives a rectangle, scored by its highest character score.
// Pixel (0, 0) lies at 0, as in EasyOCR.
std::vector<Box> word_boxes(const HeatMap& heat, float threshold, float link_threshold, float min_score);

}  // namespace fleetocr
