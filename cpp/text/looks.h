// Covering boxes with a few upright areas, each at the zoom that its boxes need.
#pragma once

#include <vector>

namespace fleetocr {

struct Look {
  float left, top, right, bottom, zoom;
};

// An XY-cut. A look costs its zoomed area and `overhead` more, and is cut between boxes while that saves
// work.
std::vector<Look> plan_looks(std::vector<Look> boxes, float overhead);

}  // namespace fleetocr
