#include "text/band.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace fleetocr {
namespace {

// A blob less elongated than this has no direction of its own.
constexpr double kLeastElongation = 1.5;

// The rest are in thicknesses. A band that rises by less than this is level, and is then cropped more
// sharply.
constexpr double kLeastRise = 0.25;

// A short blob may be lopsided, as over "..1", so it needs a greater rise.
constexpr double kShort = 5, kLeastRiseIfShort = 0.7;

// A shorter band is straight.
constexpr double kShortestCurve = 8;

// The middle is smoothed over this distance, so that it follows the paper and not the letters.
constexpr double kSmoothing = 2;

// The edges are measured over stretches this long, so that a larger word counts and a stray bump does not.
constexpr double kStretch = 2.5;

struct Moments {
  double mass = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add(double at_x, double at_y, double weight) {
    mass += weight, x += weight * at_x, y += weight * at_y;
    xx += weight * at_x * at_x, xy += weight * at_x * at_y, yy += weight * at_y * at_y;
  }
  Point mean() const { return {x / mass, y / mass}; }
  // Each pixel is a square, which has a variance of its own.
  double variance_x() const { return (xx - x * x / mass) / mass + 1.0 / 12; }
  double variance_y() const { return (yy - y * y / mass) / mass + 1.0 / 12; }
  double covariance() const { return (xy - x * y / mass) / mass; }
};

// Of an evenly filled bar.
double width_of(double variance) { return std::sqrt(12 * std::max(variance, 1.0 / 12)); }

// The unit vector along the blob: rightwards if it is nearer to level, or else downwards.
Point direction_of(const Moments& blob) {
  const double wide = blob.variance_x(), tall = blob.variance_y(), skew = blob.covariance();
  const double spread = std::hypot((wide - tall) / 2, skew), angle = std::atan2(2 * skew, wide - tall) / 2;
  const double length = width_of((wide + tall) / 2 + spread),
               thickness = width_of((wide + tall) / 2 - spread);
  const Point along{std::cos(angle), std::sin(angle)};
  const double rise = length * std::min(along.x, std::abs(along.y));
  const double least_rise = length < kShort * thickness ? kLeastRiseIfShort : kLeastRise;
  if (length < kLeastElongation * thickness || rise < least_rise * thickness) {
    return wide >= tall ? Point{1, 0} : Point{0, 1};
  }
  return -along.y > along.x ? Point{-along.x, -along.y} : along;
}

// From here on, x runs along the band from 0 to `length`, and y across it.
std::vector<Moments> slices_of(std::span<const Spot> spots, double length, double step) {
  const int count = static_cast<int>(std::clamp(length / step, 1.0, 4.0 * kBends));
  const double per_pixel = count / length;
  std::vector<Moments> slices(count);
  // Neighbouring spots share a slice, which is summed in registers meanwhile.
  Moments open;
  int open_at = 0;
  for (const auto [x, y, weight] : spots) {
    const int at = std::clamp(static_cast<int>(x * per_pixel), 0, count - 1);
    if (at != open_at) slices[open_at] = open, open = slices[open_at = at];
    open.add(x, y, weight);
  }
  slices[open_at] = open;
  std::erase_if(slices, [](const Moments& slice) { return slice.mass == 0; });
  return slices;
}

// In pixels, by local linear regression, which does not flatten a curl at an end.
Bends middle_of(std::span<const Spot> spots, double length, double thickness) {
  const std::vector<Moments> slices = slices_of(spots, length, thickness);
  const double step = length / (kBends - 1), reach = std::max(kSmoothing * thickness, step / 2);
  Bends middle;
  for (int at = 0; at < kBends; ++at) {
    Moments near;
    for (const Moments& slice : slices) {
      const double away = slice.mean().x - at * step;
      near.add(away, slice.mean().y, slice.mass * std::exp(-away * away / (2 * reach * reach)));
    }
    middle[at] = static_cast<float>(near.mean().y - near.mean().x * near.covariance() / near.variance_x());
  }
  return middle;
}

void straighten(std::span<Spot> spots, double length, const Bends& middle) {
  for (Spot& spot : spots) {
    const float place = static_cast<float>(spot.x / length * (kBends - 1));
    const int at = std::clamp(static_cast<int>(place), 0, kBends - 2);
    spot.y -= std::lerp(middle[at], middle[at + 1], place - at);
  }
}

// A straight band holds all its stretches. A curved one swells where it bends, so it takes their median.
std::pair<double, double> edges_of(const std::vector<Moments>& stretches, bool curved) {
  double top = 0, bottom = 0;
  std::vector<double> halves;
  for (const Moments& stretch : stretches) {
    const double half = halves.emplace_back(width_of(stretch.variance_y()) / 2);
    top = std::min(top, stretch.mean().y - half), bottom = std::max(bottom, stretch.mean().y + half);
  }
  if (!curved) return {top, bottom};
  std::ranges::sort(halves);
  return {-halves[halves.size() / 2], halves[halves.size() / 2]};
}

}  // namespace

Band fit_band(std::span<Spot> spots, double least_bend) {
  Moments blob;
  for (const auto [x, y, weight] : spots) blob.add(x, y, weight);
  const Point centre = blob.mean(), along = direction_of(blob);

  float start = -0.5f, end = 0.5f;
  for (Spot& spot : spots) {
    const double x = spot.x - centre.x, y = spot.y - centre.y;
    spot.x = static_cast<float>(x * along.x + y * along.y);
    spot.y = static_cast<float>(y * along.x - x * along.y);
    start = std::min(start, spot.x + 0.5f - spot.weight);
    end = std::max(end, spot.x - 0.5f + spot.weight);
  }
  for (Spot& spot : spots) spot.x -= start;
  const double length = end - start, usual = std::max(1.0, spots.size() / length);
  Bends bends = length < kShortestCurve * usual ? Bends{} : middle_of(spots, length, usual);
  const double stray = std::max(std::ranges::max(bends), -std::ranges::min(bends)) / usual;
  if (stray > least_bend) {
    straighten(spots, length, bends);
  } else {
    bends = {};
  }

  const auto [top, bottom] = edges_of(slices_of(spots, length, kStretch * usual), stray > least_bend);
  const double thickness = bottom - top, u = (start + end) / 2, v = (top + bottom) / 2;
  for (float& bend : bends) bend = thickness < length ? static_cast<float>(bend / thickness) : 0;
  const Point middle{centre.x + u * along.x - v * along.y, centre.y + u * along.y + v * along.x};
  if (along.x >= std::abs(along.y)) return {{middle, along, length, thickness}, bends, stray};
  return {{middle, {along.y, -along.x}, thickness, length}, bends, stray};
}

}  // namespace fleetocr
