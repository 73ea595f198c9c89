// Where the ink of one line lies. It costs a hundredth of what reading the line does.
#pragma once

#include <span>
#include <vector>

#include "text/letters.h"
#include "text/strip.h"

namespace fleetocr {

// Across, from the start of the quad, and up from the baseline, both in heights of a capital.
struct Extent {
  float left, right, bottom, top;
  float width() const { return right - left; }
  float centre() const { return (left + right) / 2; }
  bool is_like(const Extent& other) const {
    return std::abs(width() - other.width()) < 0.14f &&
           std::abs(top - other.top) + std::abs(bottom - other.bottom) < 0.15f;
  }
};

struct LineInk {
  // The quad's sides, in heights of a capital. All is empty if the line has no contrast.
  float length = 0, height = 0;
  // Stretches of ink between the baseline and the capitals' top, with paper on both sides.
  std::vector<Extent> pieces;
  // Short level strokes under the baseline with no letter over them. They may lie just outside the quad.
  std::vector<Extent> bars;
  // Pieces just outside the quad.
  std::vector<Extent> beyond;

  // Recognisers see a character a little late.
  float centre_of(const Letter& letter) const {
    return (letter.start + letter.end) / 2 * length - 0.04f * height;
  }
};

// The letters tell where to look for the baseline and the capitals' top.
LineInk find_line_ink(Strip strip, std::span<const Letter> letters);

}  // namespace fleetocr
