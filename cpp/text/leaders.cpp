#include "text/leaders.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "image/grey.h"

namespace fleetocr {
namespace {

// A line is sampled between these fractions of its height, clear of the tails of the line above. The last row
// lies under the dots even where the box is tight.
constexpr double kTop = 0.2, kBottom = 1.1;
constexpr int kRows = 12;
// The rest are in rows and columns. A box may hold only a leader's last dots, so more is seen beyond it.
constexpr int kBeyond = 80;
// A dot is at most half as tall as its line's letters, within these bounds.
constexpr int kLowestLimit = 2, kTallestDot = 4;
// This far from its middle a dot has faded to this share. A hyphen has not.
constexpr int kDotReach = 2;
constexpr float kFaded = 0.7f;
// This share of a leader's steps are even, to within a column.
constexpr double kEven = 0.8;
// A leader is longer than any ellipsis, has this many dots, and no wider step between two of them.
constexpr int kShortestLeader = 45, kLeastDots = 6, kWidestStep = 20;
// Paper varies by less than this share of its line's contrast.
constexpr float kGrain = 0.1f;

// A line's ink, on any colour of paper: how far each sample is from the one at the top of its column.
class LineInk {
 public:
  LineInk(const PixelView& pixels, const float (&quad)[4][2], int width)
      : columns(width + 2 * kBeyond), ink_(size_t{kRows} * columns), strengths_(columns + 2 * kDotReach) {
    sample(pixels, quad, width);
    float* const strengths = &strengths_[kDotReach];
    const float* const paper = row(0);
    for (int y = 1, count = columns; y < kRows; ++y) {
      float* const ink = row(y);
      for (int x = 0; x < count; ++x) {
        const float level = std::abs(ink[x] - paper[x]), strongest = strengths[x];
        ink[x] = level, strengths[x] = level > strongest ? level : strongest;
      }
    }
    std::fill_n(row(0), columns, 0.0f);
    grain_ = kGrain * std::ranges::max(strengths_);
  }

  // Which columns hold ink that is taller than a dot.
  std::vector<uint8_t> letters() const {
    // A bit for each row that has ink.
    const int count = columns;
    const float* const strengths = &strengths_[kDotReach];
    std::vector<unsigned> inked(count);
    for (int y = 1; y < kRows; ++y) {
      const float* const ink = row(y);
      for (int x = 0; x < count; ++x) inked[x] |= unsigned{2 * ink[x] > strengths[x]} << y;
    }
    for (int x = 0; x < count; ++x) inked[x] *= strengths[x] > grain_;
    // Whether the highest and the lowest of them span more than so many rows.
    const auto is_taller = [](unsigned rows, int limit) { return rows >> limit >= (rows & -rows) + !rows; };
    int limit = kLowestLimit;
    while (limit < kTallestDot &&
           std::ranges::any_of(inked, [&](unsigned rows) { return is_taller(rows, 2 * limit + 1); })) {
      ++limit;
    }
    std::vector<uint8_t> letters(count);
    std::ranges::transform(inked, letters.begin(),
                           [=](unsigned rows) { return rows >> (kRows - 1) | is_taller(rows, limit); });
    return letters;
  }

  bool is_narrow_peak(int x) const {
    const float* const at = &strengths_[kDotReach + x];
    if (*at <= grain_) return false;
    const float before = *std::min_element(at - kDotReach, at),
                after = *std::min_element(at + 1, at + 1 + kDotReach);
    return *at > at[-1] && *at >= at[1] && std::max(before, after) < kFaded * *at;
  }

  // In heights: how far down a column's ink lies.
  double depth(int x) const {
    double mass = 0, moment = 0;
    for (int y = 0; y < kRows; ++y) mass += row(y)[x] * row(y)[x], moment += y * row(y)[x] * row(y)[x];
    return moment / mass * (kBottom - kTop) / kRows;
  }

  const int columns;

 private:
  void sample(const PixelView& pixels, const float (&quad)[4][2], int width) {
    const double beyond = static_cast<double>(kBeyond) / width;
    float seen[4][2];
    for (int corner = 0; corner < 4; ++corner) {
      const double along = corner % 3 ? 1 + beyond : -beyond, down = corner < 2 ? kTop : kBottom;
      for (const int axis : {0, 1}) {
        seen[corner][axis] =
            static_cast<float>(std::lerp(std::lerp(quad[0][axis], quad[3][axis], down),
                                         std::lerp(quad[1][axis], quad[2][axis], down), along));
      }
    }
    warp_grey(pixels, seen, kRows, columns, ink_.data(), columns);
  }

  float* row(int y) { return &ink_[static_cast<size_t>(y) * columns]; }
  const float* row(int y) const { return &ink_[static_cast<size_t>(y) * columns]; }

  std::vector<float> ink_, strengths_;
  float grain_;
};

bool is_leader(std::span<const int> dots) {
  if (std::ssize(dots) < kLeastDots || dots.back() - dots.front() < kShortestLeader) return false;
  std::vector<int> steps;
  for (size_t i = 1; i < dots.size(); ++i) steps.push_back(dots[i] - dots[i - 1]);
  std::ranges::sort(steps);
  const double usual = (steps[steps.size() / 2] + steps[(steps.size() - 1) / 2]) / 2.0;
  const auto even = std::ranges::count_if(steps, [=](int step) { return std::abs(step - usual) <= 1; });
  return static_cast<double>(even) / steps.size() >= kEven;
}

double slope_of(std::span<const int> dots, const LineInk& ink) {
  double mean = 0, variance = 0, covariance = 0;
  for (const int x : dots) mean += static_cast<double>(x) / dots.size();
  for (const int x : dots) variance += (x - mean) * (x - mean), covariance += (x - mean) * ink.depth(x);
  return covariance / variance;
}

}  // namespace

Leaders find_leaders(const PixelView& pixels, const float (&quad)[4][2], int width) {
  const LineInk ink(pixels, quad, width);
  const std::vector<uint8_t> letters = ink.letters();
  Leaders found;
  std::vector<int> dots;
  const auto end_run = [&] {
    if (is_leader(dots)) {
      found.leaders.push_back(
          {dots.front() - kDotReach - kBeyond, dots.back() + 1 + kDotReach - kBeyond, slope_of(dots, ink)});
    }
    dots.clear();
  };
  for (int x = 2; x < ink.columns - 2; ++x) {
    if (!dots.empty() && (letters[x] || x - dots.back() > kWidestStep)) end_run();
    // The end of a small letter may be as low as a dot, and so is the foot of a 1.
    if (!(letters[x - 1] | letters[x] | letters[x + 1] | letters[x + 2]) && ink.is_narrow_peak(x))
      dots.push_back(x);
  }
  end_run();
  for (int x = 0; x < ink.columns && !found.leaders.empty(); ++x) {
    if (letters[x]) found.letters.push_back(x - kBeyond);
  }
  return found;
}

}  // namespace fleetocr
