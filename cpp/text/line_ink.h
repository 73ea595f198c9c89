// Where the ink of one line lies. It costs a hundredth of what reading the line does.
#pragma once

#include <array>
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

// Recognisers see a character a little late. The result is in the units of the quad's length and height.
inline float centre_of(const Letter& letter, float length, float height) {
  return (letter.start + letter.end) / 2 * length - 0.04f * height;
}

// In heights of a capital: how far under the baseline an underscore may lie.
constexpr float kLowestBar = 0.42f;

struct LineInk {
  Strip strip;
  // In the strip's rows: the first one under the letters, and the height of a capital.
  int baseline = 0;
  float capital = 1;
  // False if no letter stands on the baseline, which is then a guess.
  bool has_baseline = false;
  // The quad's sides, in heights of a capital. From here on all is empty if the line has no contrast.
  float length = 0, height = 0;
  // Stretches of ink between the baseline and the capitals' top, with paper on both sides.
  std::vector<Extent> pieces{};
  // Short level strokes under the baseline with no letter over them. They may lie just outside the quad.
  std::vector<Extent> bars{};
  // Pieces just outside the quad.
  std::vector<Extent> beyond{};
  // Whether a rule runs where underscores would lie.
  bool underlined = false;

  float centre_of(const Letter& letter) const { return fleetocr::centre_of(letter, length, height); }
  // The strongest ink among the samples that an area touches, as a share of solid ink.
  float darkest(const Extent& area) const;
  // The line's top and bottom, in shares of the quad's height: that of its type, and all ink that joins it.
  std::array<float, 2> edges(bool accented) const;
};

// The letters tell where to look for the baseline and the capitals' top.
LineInk find_line_ink(Strip strip, std::span<const Letter> letters);

}  // namespace fleetocr
