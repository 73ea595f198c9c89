// Arrays as quads.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <span>
#include <vector>

#include "image/views.h"
#include "require.h"
#include "text/covering.h"

namespace fleetocr {

using Numbers = pybind11::array_t<float, pybind11::array::c_style | pybind11::array::forcecast>;

inline bool is_finite(const Numbers& numbers) {
  return std::all_of(numbers.data(), numbers.data() + numbers.size(),
                     [](float at) { return std::abs(at) < 1e30f; });
}

inline std::span<const Corners> corners_of(const Numbers& quads) {
  require(quads.ndim() == 3 && quads.shape(1) == 4 && quads.shape(2) == 2, "quads must be N x 4 x 2");
  require(quads.shape(0) <= kMaxSide, "there are too many quads");
  return {reinterpret_cast<const Corners*>(quads.data()), static_cast<size_t>(quads.shape(0))};
}

// Quads to sample, each in so many columns.
inline std::span<const Corners> lines_of(const Numbers& quads, const std::vector<int>& widths) {
  const auto lines = corners_of(quads);
  require(lines.size() == widths.size(), "expected a width for each quad");
  require(std::ranges::all_of(widths, [](int width) { return width > 0 && width <= kMaxSide; }),
          "a width is out of range");
  require(is_finite(quads), "a quad's corners must be finite");
  return lines;
}

}  // namespace fleetocr
