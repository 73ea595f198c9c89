// Which ink belongs to which character.
#pragma once

#include "text/line_ink.h"

namespace fleetocr {

struct Mark {
  // An index into the letters, or -1 for ink that none of them accounts for.
  int letter;
  Extent extent;
  // Where its centre would be if letters that touch were all of one width.
  float cell = extent.centre();
  // Whether it has ink that it shares with no neighbour, and whether it has any.
  bool apart = true;
  bool inked = true;
};

// In order, a mark for each letter but spaces and underscores, and for each piece that is left over.
std::vector<Mark> align(const LineInk& ink, std::span<const Letter> letters);

}  // namespace fleetocr
