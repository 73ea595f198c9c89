#include "text/ink.h"

#include <algorithm>
#include <array>

#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr int kRowsPerTask = 128;
constexpr int kFaintestStroke = 20;
// Nothing shorter can be read.
constexpr int kShortestStroke = 4;

struct Mark {
  int top, bottom;
  size_t chain;
};

// Above the grain of the paper, which the calmest quarter of the picture shows.
int stroke_threshold(const uint8_t* contrast, size_t count) {
  constexpr size_t kSampling = 7;
  std::array<size_t, 256> histogram{};
  for (size_t i = 0; i < count; i += kSampling) ++histogram[contrast[i]];
  int grain = 0;
  for (size_t below = histogram[0]; below < count / kSampling / 4;) below += histogram[++grain];
  return std::clamp(3 * grain, kFaintestStroke, 3 * kFaintestStroke);
}

// The runs of rows with strokes in one strip. Rows far fainter than their run are blur or ringing.
std::vector<Mark> find_marks(const std::vector<uint8_t>& strip, int threshold) {
  std::vector<Mark> marks;
  const int height = static_cast<int>(strip.size());
  for (int y = 0; y < height; ++y) {
    int end = y, peak = 0;
    for (; end < height && strip[end] >= threshold; ++end) peak = std::max<int>(peak, strip[end]);
    while (y < end) {
      const int top = y;
      while (y < end && 3 * strip[y] >= peak) ++y;
      if (y - top >= kShortestStroke) marks.push_back({top, y, 0});
      if (y < end) ++y;
    }
  }
  return marks;
}

// An ascender or a descender makes one letter up to twice as tall as its neighbour.
bool side_by_side(Mark a, Mark b) {
  const int shared = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  return 5 * shared >= 2 * (std::max(a.bottom, b.bottom) - std::min(a.top, b.top));
}

}  // namespace

void measure_contrast(const PixelView& pixels, uint8_t* contrast, int threads) {
  const int strips = strip_count(pixels.width);
  parallel_for((pixels.height + kRowsPerTask - 1) / kRowsPerTask, threads, [&](int task, int) {
    std::vector<uint8_t> grey(size_t{2} * strips * kStripWidth + 2);
    for (int y = task * kRowsPerTask; y < std::min(pixels.height, (task + 1) * kRowsPerTask); ++y) {
      FLEETOCR_DISPATCH(row_contrast)(pixels, y, grey.data(), contrast + ptrdiff_t{y} * strips, strips);
    }
  });
}

std::vector<Band> find_bands(const uint8_t* contrast, int height, int strips) {
  const int threshold = stroke_threshold(contrast, static_cast<size_t>(height) * strips);
  std::vector<Band> bands;
  std::vector<std::vector<int>> heights;
  std::vector<Mark> before;
  std::vector<uint8_t> strip(height);
  for (int x = 0; x < strips; ++x) {
    for (ptrdiff_t y = 0; y < height; ++y) strip[y] = contrast[y * strips + x];
    std::vector<Mark> marks = find_marks(strip, threshold);
    auto neighbour = before.begin();
    for (Mark& mark : marks) {
      while (neighbour != before.end() && 2 * neighbour->bottom <= mark.top + mark.bottom) ++neighbour;
      if (neighbour != before.end() && side_by_side(*neighbour, mark)) {
        mark.chain = neighbour++->chain;
      } else {
        mark.chain = bands.size();
        bands.push_back({x * kStripWidth, mark.top, 0, mark.bottom, 0});
        heights.emplace_back();
      }
      Band& band = bands[mark.chain];
      band = {band.left, std::min(band.top, mark.top), (x + 1) * kStripWidth,
              std::max(band.bottom, mark.bottom), 0};
      heights[mark.chain].push_back(mark.bottom - mark.top);
    }
    before = std::move(marks);
  }
  for (size_t i = 0; i < bands.size(); ++i) {
    const auto median = heights[i].begin() + heights[i].size() / 2;
    std::ranges::nth_element(heights[i], median);
    bands[i].height = *median;
  }
  return bands;
}

}  // namespace fleetocr
