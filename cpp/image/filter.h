// Which source samples, at what weights, make each output sample along one axis.
#pragma once

#include <cstdint>
#include <vector>

namespace fleetocr {

// `count` output samples, each `step` wide, laid from `origin` on over `source_size` samples of width 1.
// Beyond its ends the source repeats its first and last samples.
struct Grid {
  int source_size, count;
  double origin, step;
};

// Output i is the sum over t < taps of weights[i * taps + t] * source[first[i] + t].
struct Filter {
  int taps;
  std::vector<int32_t> first;
  std::vector<float> weights;

  int count() const { return static_cast<int>(first.size()); }
};

// The mean over a window `width` source samples wide. A width of 1 is linear interpolation, and 0 takes the
// nearest sample.
Filter box_filter(const Grid& grid, double width);

// Keys' cubic, widened to the step when shrinking so that it does not alias.
Filter cubic_filter(const Grid& grid);
constexpr float kCubicSlope = -0.5f;

}  // namespace fleetocr
