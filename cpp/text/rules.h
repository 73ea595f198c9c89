// Long, nearly straight edges: both sides of a ruled line, and the border of a shaded cell. A dotted or
// dashed line is given once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "image/views.h"
#include "simd/targets.h"

namespace fleetocr {

struct Rule {
  float x0, y0, x1, y1;
};

struct RuleSearch {
  // The picture is sampled along cuts across the rules, this many pixels apart.
  int spacing;
  // The least change in brightness between the pixels on either side of an edge.
  int contrast;
  // The least lengths, in pixels. That of a rule that runs down is the height of a line of text.
  int across, down;
  // How far the page's rows fall for each pixel to the right, from -1 to 1.
  float slope;
  // Whether to find solid rules as well as broken ones.
  bool solid = true;
};

std::vector<Rule> trace_rules(const PixelView& pixels, const RuleSearch& search);

constexpr uint8_t kBrightens = 1, kDarkens = 2;

FLEETOCR_PER_ISA(
    // The brightness of each pixel, row by row, as `level_at` gives it.
    void copy_levels(const PixelView& pixels, uint8_t* levels);
    // Flags where the levels change fastest. The two places at either end are left as they are.
    void flag_peaks(const uint8_t* levels, ptrdiff_t count, uint8_t contrast, uint8_t* flags);
    // Keeps each flag that `next` has too, at most one place away. This reads one place past either end.
    void keep_continued(const uint8_t* next, ptrdiff_t count, uint8_t* flags);
    // How far the levels range, in a sample of each column of each strip of a grey picture. The strips are
    // `depth` rows deep and start `spacing` rows apart.
    void measure_spreads(const PixelView& grey, int strips, int spacing, int depth, uint8_t* spreads);
    // Flags the peaks that are three times the values at `flank` on either side, and at half as far again.
    // Places as near as that to an end are left as they are.
    void flag_lone_peaks(const uint8_t* values, ptrdiff_t count, uint8_t least, int flank, uint8_t* flags);)

}  // namespace fleetocr
