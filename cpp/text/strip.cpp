#include "text/strip.h"

#include "text/quantile.h"

namespace fleetocr {
namespace {

// In heights of the quad, which may have left out underscores, brackets and the walls of boxes.
constexpr float kAbove = 0.45f, kBelow = 0.45f, kBeside = 1.9f;
// Ink has this share of the line's contrast, and the line at least this many levels of it.
constexpr float kInk = 0.36f;
constexpr int kLeastContrast = 24;

}  // namespace

// Calls `visit(x, pixel)` for every `every`th column of a row that lies in the picture.
template <class Visit>
void Strip::walk(const PixelView& pixels, const float (&quad)[4][2], int y, int every, Visit visit) const {
  // In fixed point, as the sum must not drift.
  constexpr double kOne = 1 << 24;
  const double down = (y - top + 0.5) / height;
  int64_t place[2], step[2];
  for (const int axis : {0, 1}) {
    const double start = std::lerp(quad[0][axis], quad[3][axis], down);
    const double pace = (std::lerp(quad[1][axis], quad[2][axis], down) - start) / length;
    place[axis] = static_cast<int64_t>(std::clamp(start + (0.5 - left) * pace, -1e9, 1e9) * kOne);
    step[axis] = static_cast<int64_t>(std::clamp(pace * every, -1e9 / columns, 1e9 / columns) * kOne);
  }
  const PixelView view = pixels;
  const int count = columns;
  for (int x = 0; x < count; x += every, place[0] += step[0], place[1] += step[1]) {
    const int64_t column = place[0] >> 24, line = place[1] >> 24;
    if (static_cast<uint64_t>(column) < static_cast<uint64_t>(view.width) &&
        static_cast<uint64_t>(line) < static_cast<uint64_t>(view.height)) {
      visit(x, view.data + line * view.row_stride + column * view.pixel_stride);
    }
  }
}

template <int kChannels>
void Strip::sample(const PixelView& pixels, const float (&quad)[4][2]) {
  // Coloured ink stands out most in one channel: the darkest on light paper, the lightest on dark.
  const ptrdiff_t second = kChannels > 1 ? pixels.channel_stride : 0;
  const auto darkest = [=](const uint8_t* at) { return std::min({at[0], at[second], at[2 * second]}); };
  const auto lightest = [=](const uint8_t* at) { return std::max({at[0], at[second], at[2 * second]}); };
  std::vector<uint8_t> dark, light;
  int64_t sum = 0;
  for (int y = top; y < top + height; y += 3) {
    walk(pixels, quad, y, 1 + length / 40, [&](int, const uint8_t* at) {
      sum += dark.emplace_back(darkest(at)) + light.emplace_back(lightest(at));
    });
  }
  if (dark.empty()) return;
  const int dark_paper = quantile(dark, 0.5f), light_paper = quantile(light, 0.5f);
  const bool ink_is_dark = sum < (dark_paper + light_paper) * std::ssize(dark);
  for (int y = 0; y < rows; ++y) {
    uint8_t* out = row(y);
    if (ink_is_dark) {
      walk(pixels, quad, y, 1,
           [=](int x, const uint8_t* at) { out[x] = std::max(0, dark_paper - darkest(at)); });
    } else {
      walk(pixels, quad, y, 1,
           [=](int x, const uint8_t* at) { out[x] = std::max(0, lightest(at) - light_paper); });
    }
  }
}

Strip::Strip(const PixelView& pixels, const float (&quad)[4][2], float most_rows) {
  const auto side = [&](int from, int to) {
    return std::hypot(quad[to][0] - quad[from][0], quad[to][1] - quad[from][1]);
  };
  const float pixels_high = std::max(1.0f, (side(0, 3) + side(1, 2)) / 2);
  const float step = std::max(1.0f, pixels_high / most_rows);
  // Rounding down would skip a row, which may be all of an underscore.
  height = static_cast<int>(std::ceil(std::min(pixels_high, most_rows)));
  length = std::max(1, static_cast<int>(std::ceil((side(0, 1) + side(3, 2)) / 2 / step)));
  left = nearest(kBeside * height);
  top = nearest(kAbove * height);
  columns = length + 2 * left;
  rows = top + height + nearest(kBelow * height);
  levels_.resize(static_cast<size_t>(rows) * columns);
  pixels.channels == 1 ? sample<1>(pixels, quad) : sample<3>(pixels, quad);
  const auto middle = profile(top + height / 4, top + height * 3 / 4 + 1);
  std::vector<uint8_t> inked(middle.begin() + left, middle.end() - left);
  const int strongest = std::ranges::max(inked);
  std::erase_if(inked, [&](int level) { return 5 * level < strongest; });
  contrast = quantile(inked, 0.85f);
  threshold = contrast < kLeastContrast ? 255 : nearest(kInk * contrast);
}

std::vector<uint8_t> Strip::profile(int begin, int end, float slant) const {
  std::vector<uint8_t> strongest(columns);
  for (int y = std::max(0, begin); y < std::min(rows, end); ++y) {
    const int shift = nearest(slant * (static_cast<float>(begin + end) / 2 - y));
    const uint8_t* from = row(y) + std::max(0, shift);
    uint8_t* to = strongest.data() + std::max(0, -shift);
    for (int x = 0, count = columns - std::abs(shift); x < count; ++x) to[x] = std::max(to[x], from[x]);
  }
  return strongest;
}

}  // namespace fleetocr
