// Which glyphs a viewer shows, from a page rendered with them and without them.
#pragma once

#include <cstdint>
#include <vector>

#include "image/views.h"

namespace fleetocr {

enum class Visibility : uint8_t { kHidden, kDoubtful, kShown };

class GlyphMarks {
 public:
  // The two have the same shape.
  GlyphMarks(const PixelView& with, const PixelView& without);

  // `box` is left, top, right and bottom, all finite. A `solid` glyph, unlike a colon, has no blank rows.
  Visibility judge(const double* box, bool solid);

 private:
  struct Marks {
    int height, width;
    std::vector<uint8_t> cells;
  };

  const Marks& halved(size_t times);

  // Where the renderings differ, and then at half the size each time, so that every glyph costs the same.
  std::vector<Marks> levels_;
};

}  // namespace fleetocr
