// A line and its surroundings, level, as each sample's distance from the paper's colour.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/views.h"

namespace fleetocr {

inline int nearest(float value) { return static_cast<int>(std::lround(value)); }

// Calls `visit(begin, end)` for each stretch of levels over the threshold.
template <class Visit>
void each_run(const uint8_t* levels, int count, int threshold, Visit visit) {
  for (int x = 0; x < count; ++x) {
    if (levels[x] <= threshold) continue;
    const int begin = x;
    while (x < count && levels[x] > threshold) ++x;
    visit(begin, x);
  }
}

class Strip {
 public:
  // A quad that is over `most_rows` high is sampled in that many, and a lower one pixel by pixel.
  Strip(const PixelView& pixels, const float (&quad)[4][2], float most_rows = 28);

  uint8_t* row(int y) { return levels_.data() + static_cast<size_t>(y) * columns; }
  const uint8_t* row(int y) const { return levels_.data() + static_cast<size_t>(y) * columns; }

  // Each column's strongest level in these rows, along a slant in columns for each row.
  std::vector<uint8_t> profile(int begin, int end, float slant = 0) const;

  int strongest(int y, int begin, int end) const {
    begin = std::max(0, begin), end = std::min(columns, end);
    return y >= 0 && y < rows && begin < end ? *std::max_element(row(y) + begin, row(y) + end) : 0;
  }

  // The quad starts at `left` and `top`.
  int rows, columns, left, top, length, height;
  // The level of solid ink, and the one over which a sample is ink. Nothing is, if there is no contrast.
  int contrast, threshold;

 private:
  template <class Visit>
  void walk(const PixelView& pixels, const float (&quad)[4][2], int y, int every, Visit visit) const;
  template <int kChannels>
  void sample(const PixelView& pixels, const float (&quad)[4][2]);

  std::vector<uint8_t> levels_;
};

}  // namespace fleetocr
