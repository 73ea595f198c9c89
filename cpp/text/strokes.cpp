#include "text/strokes.h"

#include <algorithm>
#include <cstdlib>

#include "text/components.h"

namespace fleetocr {

std::vector<Bounds> find_strokes(const PixelView& pixels, int contrast) {
  const int width = pixels.width;
  std::vector<uint8_t> levels(width + 2), edges(width);
  Runs runs;
  for (int y = 0; y < pixels.height; ++y) {
    std::fill(edges.begin(), edges.end(), 0);
    for (int channel = 0; channel < pixels.channels; ++channel) {
      const uint8_t* const row = pixels.data + y * pixels.row_stride + channel * pixels.channel_stride;
      const ptrdiff_t step = pixels.pixel_stride;
      uint8_t *const level = levels.data() + 1, *const edge = edges.data();
      for (int x = 0; x < width; ++x) level[x] = row[x * step];
      level[-1] = level[0], level[width] = level[width - 1];
      for (int x = 0; x < width; ++x) edge[x] |= std::abs(level[x + 1] - level[x - 1]) > contrast;
    }
    append_runs(edges, y, runs);
  }
  std::vector<Bounds> strokes;
  for (const Runs& patch : connected_components(runs, Touching::kBySide)) {
    Bounds bounds{width, patch.front().y, 0, patch.back().y + 1};
    for (const Run& run : patch) {
      bounds.left = std::min(bounds.left, run.begin);
      bounds.right = std::max(bounds.right, run.end);
    }
    strokes.push_back(bounds);
  }
  return strokes;
}

}  // namespace fleetocr
