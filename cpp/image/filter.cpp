#include "image/filter.h"

#include <algorithm>
#include <cmath>

namespace fleetocr {
namespace {

// `weight` takes a distance in source samples, and is zero from `radius` on.
template <class Weight>
Filter make_filter(const Grid& grid, double radius, Weight weight) {
  const int reach = static_cast<int>(std::ceil(2 * radius));
  const int last = grid.source_size - 1;
  Filter filter{std::min(reach, grid.source_size), std::vector<int32_t>(grid.count), {}};
  filter.weights.resize(static_cast<size_t>(grid.count) * filter.taps);
  for (int i = 0; i < grid.count; ++i) {
    const double centre = std::clamp(grid.origin + (i + 0.5) * grid.step - 0.5, -radius, last + radius);
    // Shifted to be positive, where truncation is the floor and needs no library call.
    const int start = static_cast<int>(centre - radius + reach + 1) - reach;
    const int first = filter.first[i] = std::clamp(start, 0, grid.source_size - filter.taps);
    float* const weights = &filter.weights[static_cast<size_t>(i) * filter.taps];
    const float distance = static_cast<float>(start - centre);
    float total = 0;
    for (int tap = 0; tap < reach; ++tap) {
      const float share = weight(std::abs(distance + static_cast<float>(tap)));
      weights[std::clamp(start + tap, 0, last) - first] += share;
      total += share;
    }
    const float inverse = 1 / total;
    for (int tap = 0; tap < filter.taps; ++tap) weights[tap] *= inverse;
  }
  return filter;
}

}  // namespace

Filter box_filter(const Grid& grid, double width) {
  const float radius = static_cast<float>((width + 1) / 2);
  return make_filter(grid, radius, [=](float distance) {
    return width == 0 ? 1.0f : std::clamp(radius - distance, 0.0f, 1.0f);
  });
}

Filter cubic_filter(const Grid& grid) {
  const double widening = std::clamp<double>(std::abs(grid.step), 1, grid.source_size);
  return make_filter(grid, 2 * widening, [inverse = static_cast<float>(1 / widening)](float distance) {
    const float x = std::min(distance * inverse, 2.0f);
    return x < 1 ? ((kCubicSlope + 2) * x - (kCubicSlope + 3)) * x * x + 1
                 : kCubicSlope * (x - 1) * (x - 2) * (x - 2);
  });
}

}  // namespace fleetocr
