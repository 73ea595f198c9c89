#include <algorithm>
#include <cmath>

#include "text/boxes.h"

namespace fleetocr {
namespace {

// In pixels. A thinner core, such as that of a "1", is widened to this.
constexpr double kThinnest = 3;
// In pixels: what is added to a core's side for boxes to read best. The network draws no core much thinner
// than 4.5, however small the text, so those are overstated.
double soft_edge(double side) { return std::lerp(-0.7, 0.7, std::clamp(side - 4.5, 0.0, 1.0)); }
// A box grows less along its line than across it, as paper at its ends costs time and catches neighbours.
constexpr double kGrowthAlong = 0.85;
// A full stop is too faint at the detector's scale to lengthen its box, so lines run on by this many heights.
constexpr double kTail = 0.2;

// Moves each side out by area * unclip / perimeter. The curve stays where it is.
void unshrink(LineBox& box, double unclip) {
  auto& [centre, across, width, height] = box.rectangle;
  const double core = std::min(width, height);
  for (double* side : {&width, &height}) *side = std::max(*side + soft_edge(*side), kThinnest);
  const double growth = unclip * width * height / (width + height);
  width += kGrowthAlong * growth, height += growth;
  for (float& bend : box.bends) bend *= static_cast<float>(core / std::min(width, height));
}

// Unless another line starts just after it, and would lend it a letter.
template <class Level>
void add_tail(Rectangle& line, const Levels<Level>& heat, float threshold) {
  const auto ahead = [&](double by) {
    return Point{line.centre.x + by * line.across.x, line.centre.y + by * line.across.y};
  };
  const auto is_cold = [&](double heights) {
    const auto [x, y] = ahead(line.width / 2 + heights * line.height);
    const auto within = [](double at, int size) {
      return at > 0 ? static_cast<int>(std::min(at, size - 1.0)) : 0;
    };
    return heat.at(within(y, heat.height), within(x, heat.width)) <= threshold;
  };
  if (line.width > 2 * line.height && is_cold(0.2) && is_cold(0.5) && is_cold(0.8)) {
    line.centre = ahead(kTail * line.height / 2);
    line.width += kTail * line.height;
  }
}

}  // namespace

template <class Level>
void grow_core(LineBox& box, const Levels<Level>& heat, float threshold, float unclip) {
  unshrink(box, unclip);
  add_tail(box.rectangle, heat, threshold);
}

template void grow_core(LineBox&, const Levels<float>&, float, float);
template void grow_core(LineBox&, const Levels<uint8_t>&, float, float);

}  // namespace fleetocr
