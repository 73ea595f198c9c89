// Rows of boxes for one character each, as forms have.
#pragma once

#include "text/strip.h"

namespace fleetocr {

// Walls are thin, so a strip needs this many rows to be sure of them.
constexpr float kCombRows = 80;

// In the strip's samples, inside the walls.
struct CombCell {
  int left, top, right, bottom;
  // Equal, if it is empty.
  int ink_left, ink_right;
};

// The row of like boxes that lies nearest to the middle of the strip, if any has something in it.
std::vector<CombCell> find_comb(const Strip& strip);

}  // namespace fleetocr
