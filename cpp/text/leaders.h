// Dot leaders in and beside a line.
#pragma once

#include <vector>

#include "image/views.h"

namespace fleetocr {

constexpr int kLeaderColumnsPerHeight = 20;

// Columns count from the start of the line's box.
struct Leader {
  int begin, end;
  // How many heights its dots sink from one column to the next.
  double slope;
};

struct Leaders {
  std::vector<Leader> leaders;
  // The columns that hold ink taller than a dot. Empty if there is no leader.
  std::vector<int> letters;
};

// `width` is the line's length in columns.
Leaders find_leaders(const PixelView& pixels, const float (&quad)[4][2], int width);

}  // namespace fleetocr
