// Where a picture has anything that could be text, found in a small fraction of a detector's time.
#pragma once

#include <vector>

#include "image/views.h"

namespace fleetocr {

// The pixels [left, right) x [top, bottom).
struct Bounds {
  int left, top, right, bottom;
};

// The connected patches in which some channel changes by more than `contrast` from a pixel's left neighbour
// to its right one. These are the sides of upright strokes, so level rules and underlines leave none.
std::vector<Bounds> find_strokes(const PixelView& pixels, int contrast);

}  // namespace fleetocr
