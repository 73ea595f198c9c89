// A line's reading, checked against its ink.
#pragma once

#include <array>

#include "text/line_ink.h"

namespace fleetocr {

struct Proof {
  // The whole line anew, or nothing if it stands as it was read.
  std::vector<Letter> corrected;
  // The share of its ink that lies far from any letter.
  float unread = 0;
  // How far its words go on before and after the quad, as fractions of its length.
  std::array<float, 2> overhang{};
  // Whether it stands in a row of boxes, as on a form.
  bool boxed = false;
  // Its top and bottom, as shares of the quad's height.
  std::array<float, 2> edges{0, 1};
};

// No character of `barred` is added.
Proof proofread(const PixelView& pixels, const float (&quad)[4][2], std::span<const Letter> letters,
                std::u32string_view barred);

}  // namespace fleetocr
