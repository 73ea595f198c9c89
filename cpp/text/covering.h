// Which quads lie over which points.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fleetocr {

using Position = float[2];
using Corners = Position[4];

struct Cover {
  int64_t point, quad;
};

// Each point that lies in a quad, in the order of the quads. A quad counts as the parallelogram on its first
// corner, and holds nothing unless it runs clockwise.
std::vector<Cover> covering(std::span<const Corners> quads, std::span<const Position> points);

}  // namespace fleetocr
