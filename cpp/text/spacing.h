// Which gaps of a line are spaces. Lengths are in heights of a capital.
#pragma once

#include "text/alignment.h"

namespace fleetocr {

// A character other than a space, with its ink.
struct Sort : Mark {
  char32_t code;
  // How likely the recogniser thought a space before it. Over a half, it read one.
  float space;
  // False if something unexplained lies before it, so that its gap says nothing.
  bool measured;
};

struct Face {
  float underscore_width;
  // If all its characters stand in cells of one width, that width, or else 0.
  float pitch;
};

Face face_of(std::span<const Sort> sorts);

// Weighs each `space` against the width of its gap, and puts the result in its place. Small type may be
// hinted.
void weigh_spaces(std::span<Sort> sorts, bool small_type);

}  // namespace fleetocr
