#include "text/typeface.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "simd/dispatch.h"

namespace fleetocr {
namespace {

// A line is sampled in at most this many rows, in stretches that are spread along it.
constexpr int kMostRows = 64, kStretch = 64, kMostStretches = 8;
constexpr float kSteepest = 0.25f;
// Of the usual row's edges, within the band.
constexpr float kDense = 0.6f;
// Of the ink's depth: what is paper, and what a stroke must reach.
constexpr float kPaper = 0.2f, kSolid = 0.5f;
constexpr int kLeastContrast = 24;

struct Sample {
  int rows, columns, step;
  std::array<uint8_t, kMostRows * kStretch * kMostStretches> levels;

  const uint8_t* row(int y) const { return levels.data() + y * columns; }
};

// Each stretch is a level piece of the picture, so that nothing is blurred.
bool take(const PixelView& pixels, const float* quad, Sample& sample) {
  const float left = (quad[0] + quad[6]) / 2, length = (quad[2] + quad[4]) / 2 - left;
  const float middle = (quad[1] + quad[7]) / 2, rise = (quad[3] + quad[5]) / 2 - middle;
  const float height = (quad[7] - quad[1] + quad[5] - quad[3]) / 2;
  const bool is_near = std::abs(left) < kMaxSide && std::abs(middle) < kMaxSide;
  if (!(is_near && length >= 4 && length < kMaxSide && height >= 4 && height < kMaxSide &&
        std::abs(rise) < kSteepest * length))
    return false;
  const int step = sample.step = static_cast<int>(height / kMostRows) + 1;
  const int available = static_cast<int>(length / step);
  if (available < 4) return false;
  const int stretches = std::min((available + kStretch - 1) / kStretch, kMostStretches);
  const int width = std::min(available / stretches, kStretch);
  sample.rows = static_cast<int>(height / step);
  sample.columns = width * stretches;
  const uint8_t* const green = pixels.data + pixels.channels / 2 * pixels.channel_stride;
  for (int stretch = 0; stretch < stretches; ++stretch) {
    const float along = (stretch + 0.5f) / stretches;
    const int x0 = static_cast<int>(left + along * length) - width * step / 2;
    const int y0 = static_cast<int>(std::lround(middle + along * rise - height / 2));
    uint8_t* const to = sample.levels.data() + stretch * width;
    if (x0 >= 0 && y0 >= 0 && x0 + width * step <= pixels.width && y0 + sample.rows * step <= pixels.height) {
      const PixelView part{green + y0 * pixels.row_stride + x0 * pixels.pixel_stride,
                           sample.rows,
                           width,
                           1,
                           step * pixels.row_stride,
                           step * pixels.pixel_stride,
                           0};
      FLEETOCR_DISPATCH(copy_channel)(part, to, sample.columns);
      continue;
    }
    for (int y = 0; y < sample.rows; ++y) {
      const uint8_t* const row = green + std::clamp(y0 + y * step, 0, pixels.height - 1) * pixels.row_stride;
      for (int x = 0; x < width; ++x) {
        to[y * sample.columns + x] =
            row[std::clamp(x0 + x * step, 0, pixels.width - 1) * pixels.pixel_stride];
      }
    }
  }
  return true;
}

template <class Value>
Value quantile(std::vector<Value> values, float share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<ptrdiff_t>(share * (values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

struct Band {
  float top, bottom;
};

// Only upright edges count, so neither an underline nor the border of a shaded cell does.
Band find_band(const Sample& sample) {
  std::vector<float> edges(sample.rows);
  for (int y = 0; y < sample.rows; ++y) {
    const uint8_t* const row = sample.row(y);
    int sum = 0;
    for (int x = 1; x < sample.columns; ++x) sum += std::abs(row[x] - row[x - 1]);
    edges[y] = static_cast<float>(sum);
  }
  const auto first = edges.begin() + sample.rows / 3, last = edges.end() - sample.rows / 4;
  const float level = kDense * quantile(std::vector<float>(first, last), 0.6f);
  const int peak = static_cast<int>(std::max_element(first, last) - edges.begin());
  // Serifs and the bowls of letters may thin the edges for a row or two, so the last dense row counts.
  const auto end = [&](int step) {
    int dense = peak;
    for (int y = peak; y >= 0 && y < sample.rows && edges[y] > level / 2; y += step) {
      if (edges[y] > level) dense = y;
    }
    const float beyond = dense + step >= 0 && dense + step < sample.rows ? edges[dense + step] : 0;
    return dense + 0.5f + step * (edges[dense] - level) / std::max(edges[dense] - beyond, 1.0f);
  };
  return {end(-1), end(1)};
}

float find_stem(const Sample& sample, Band band) {
  const auto row_at = [&](float share) {
    return sample.row(
        std::clamp(static_cast<int>(band.top + share * (band.bottom - band.top)), 0, sample.rows - 1));
  };
  const std::array cuts{row_at(0.25f), row_at(0.4f), row_at(0.6f), row_at(0.75f)};
  std::vector<uint8_t> around;
  for (const uint8_t* row : {sample.row(0), row_at(-0.3f), row_at(1.2f), sample.row(sample.rows - 1)}) {
    for (int x = 0; x < sample.columns; x += 8) around.push_back(row[x]);
  }
  const int paper = quantile(around, 0.5f);
  int depth = 0;
  for (const uint8_t* row : cuts) {
    for (int x = 0; x < sample.columns; ++x) depth = std::max(depth, std::abs(row[x] - paper));
  }
  if (depth < kLeastContrast) return 0;
  const int faint = static_cast<int>(kPaper * depth), solid = static_cast<int>(kSolid * depth);
  // A short line has too few strokes to be halved.
  const int half = sample.columns > 8 * sample.rows ? sample.columns / 2 : sample.columns;
  std::array<std::vector<int>, 2> strokes;
  for (const uint8_t* row : cuts) {
    int ink = 0, deepest = 0;
    for (int x = 0; x < sample.columns; ++x) {
      const int here = std::abs(row[x] - paper);
      ink += here;
      deepest = std::max(deepest, here);
      if (here > faint) continue;
      if (deepest > solid) strokes[x > half].push_back(ink);
      ink = here, deepest = 0;
    }
  }
  const int first = quantile(strokes[0], 0.5f), second = quantile(strokes[1], 0.5f);
  return static_cast<float>(first && second ? std::min(first, second) : first + second) / depth;
}

}  // namespace

Typeface measure_typeface(const PixelView& pixels, const float* quad) {
  Sample sample;
  if (!take(pixels, quad, sample)) return {};
  const Band band = find_band(sample);
  const float stem = find_stem(sample, band);
  return stem > 0 ? Typeface{(band.bottom - band.top) * sample.step, stem * sample.step} : Typeface{};
}

}  // namespace fleetocr
