// Characters that the shape of their ink tells apart. Lengths are in heights of a capital.
#pragma once

#include <optional>

#include "text/spacing.h"

namespace fleetocr {

struct InkedLetter {
  Letter letter;
  Mark mark;
};

// Those of a line's glyphs whose ink has the shape of their rival.
std::vector<size_t> outvoted_by_shape(const LineInk& ink, std::span<const InkedLetter> glyphs);

// The characters that were read as this one, or nothing if it is only one.
std::u32string_view spelled_out(const LineInk& ink, const InkedLetter& glyph, const Mark* before,
                                const Face& face);

// Whether a raised mark, which the recogniser nearly left out, is much paler than the print.
bool is_dirt(const LineInk& ink, const InkedLetter& glyph);

// In tight type, an underscore of the row above hangs over a space, and is unsurely read as a macron.
bool is_underscore_above(const Letter& letter);

// A pale, round dot between two words, as on dotted paper.
bool is_papers_dot(const LineInk& ink, const InkedLetter& glyph);

// The trace of a point that is too faint to be a piece, between two digits.
std::optional<Extent> faded_point(const LineInk& ink, const Extent& before, const Extent& after);

}  // namespace fleetocr
