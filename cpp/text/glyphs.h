// What in a picture might be text, and how large, at any angle and in a fraction of a detector's time.
#pragma once

#include <vector>

#include "text/edges.h"

namespace fleetocr {

// A connected outline: a letter, or several that touch.
struct Glyph {
  float left, top, right, bottom;
  // The sides of the bar that has its second moments, which do not depend on how it is turned.
  float thickness, length;
  // The direction of its length, in radians clockwise from level.
  float angle;
  float contrast;
  // 1 if it has long level edges, as a table, an underline or a huge letter has. Then what hangs on those
  // edges follows as glyphs of its own.
  float ruled;
  // Glyphs of like size and contrast that stand close together share a number, as a paragraph's letters do.
  float group;
};

std::vector<Glyph> find_glyphs(const Runs& edges, const Contrast& contrast);

}  // namespace fleetocr
