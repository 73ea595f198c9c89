#include "text/visibility.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

namespace fleetocr {
namespace {

// Of 255. A smaller change is not seen.
constexpr int kFaintest = 14;
// A glyph's marks reach across this share of its box each way, and fill this share of a solid one's.
constexpr double kLeastReach = 0.6, kLeastFilled = 0.5;
// In cells. Rounding moves a glyph, so a thin one is sought outside its box, and a thick one inside it.
constexpr double kSlack = 0.5, kThin = 3;
constexpr double kLargestGlyph = 14;

// The cells of one axis that a glyph may mark, within `size`.
struct Span {
  Span(double low, double high, int size) : length(high - low) {
    const double inset = std::clamp(length - kThin, -kSlack, kSlack / 4);
    first = static_cast<int>(std::clamp<double>(std::floor(low + inset), 0, size));
    end = static_cast<int>(std::clamp<double>(std::ceil(high - inset), 0, size));
  }

  // `marked` has a bit for each cell.
  bool is_spanned_by(uint32_t marked, bool solid) const {
    const int reach = static_cast<int>(std::bit_width(marked)) - std::countr_zero(marked);
    return reach >= std::floor(kLeastReach * length) &&
           (!solid || std::popcount(marked) >= std::floor(kLeastFilled * length));
  }

  double length;
  int first, end;
};

inline uint8_t differs(uint8_t a, uint8_t b) {
  return static_cast<uint8_t>(std::max(a, b) - std::min(a, b)) >= kFaintest;
}

}  // namespace

GlyphMarks::GlyphMarks(const PixelView& with, const PixelView& without) {
  const int width = with.width;
  const ptrdiff_t step = with.pixel_stride, other_step = without.pixel_stride;
  Marks marks{with.height, width, std::vector<uint8_t>(static_cast<size_t>(with.height) * width)};
  for (int y = 0; y < with.height; ++y) {
    uint8_t* const cells = marks.cells.data() + static_cast<size_t>(y) * width;
    for (int channel = 0; channel < with.channels; ++channel) {
      const uint8_t* const one = with.data + y * with.row_stride + channel * with.channel_stride;
      const uint8_t* const other = without.data + y * without.row_stride + channel * without.channel_stride;
      // The compiler vectorises the first loop.
      if (step == 1 && other_step == 1) {
        for (int x = 0; x < width; ++x) cells[x] |= differs(one[x], other[x]);
      } else {
        for (int x = 0; x < width; ++x) cells[x] |= differs(one[x * step], other[x * other_step]);
      }
    }
  }
  levels_.push_back(std::move(marks));
}

const GlyphMarks::Marks& GlyphMarks::halved(size_t times) {
  while (levels_.size() <= times) {
    const Marks& whole = levels_.back();
    const int height = (whole.height + 1) / 2, width = (whole.width + 1) / 2, pairs = whole.width / 2;
    Marks half{height, width, std::vector<uint8_t>(static_cast<size_t>(height) * width)};
    for (int y = 0; y < whole.height; ++y) {
      const uint8_t* const from = whole.cells.data() + static_cast<size_t>(y) * whole.width;
      uint8_t* const to = half.cells.data() + static_cast<size_t>(y / 2) * width;
      for (int x = 0; x < pairs; ++x) to[x] |= from[2 * x] | from[2 * x + 1];
      if (pairs < width) to[pairs] |= from[2 * pairs];
    }
    levels_.push_back(std::move(half));
  }
  return levels_[times];
}

Visibility GlyphMarks::judge(const double* box, bool solid) {
  size_t times = 0;
  double scale = 1;
  for (; std::max(box[2] * scale - box[0] * scale, box[3] * scale - box[1] * scale) > kLargestGlyph;
       ++times) {
    scale /= 2;
  }
  const Marks& marks = halved(times);
  const Span across(box[0] * scale, box[2] * scale, marks.width);
  const Span down(box[1] * scale, box[3] * scale, marks.height);
  uint32_t columns = 0, rows = 0;
  for (int y = down.first; y < down.end; ++y) {
    const uint8_t* const cells = marks.cells.data() + static_cast<size_t>(y) * marks.width;
    uint32_t row = 0;
    for (int x = across.first; x < across.end; ++x) row |= uint32_t{cells[x]} << (x - across.first);
    columns |= row;
    rows |= uint32_t{row != 0} << (y - down.first);
  }
  if (!rows) return Visibility::kHidden;
  const bool whole = across.is_spanned_by(columns, solid) && down.is_spanned_by(rows, solid);
  return whole ? Visibility::kShown : Visibility::kDoubtful;
}

}  // namespace fleetocr
