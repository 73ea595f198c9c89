// The survey of a picture's ink, sharp and blurred.
#pragma once

#include "text/glyphs.h"

namespace fleetocr {

struct Survey {
  Contrast contrast;
  std::vector<Glyph> glyphs;
};

// With `blurred`, the glyphs that show only from afar follow the others, in groups of their own.
Survey survey_ink(const PixelView& pixels, bool blurred, int threads);

}  // namespace fleetocr
