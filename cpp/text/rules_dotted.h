// Dotted and dashed rules: thin marks at even steps, with clear paper on both sides.
#pragma once

#include <vector>

#include "image/views.h"
#include "text/rules.h"

namespace fleetocr {

struct DottedSearch {
  int line_height;
  // The least difference in brightness that is not the paper's grain.
  int contrast;
  // How far a rule moves to the right for each pixel down.
  float lean;
  // The picture is turned so that its rows of text run down, as the rules do.
  bool is_along_text;
};

// Those that run down a picture, each by its middle line.
std::vector<Rule> trace_dotted_rules(const PixelView& pixels, const DottedSearch& search);

}  // namespace fleetocr
