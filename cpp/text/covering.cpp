#include "text/covering.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fleetocr {
namespace {

// The points in level strips of one height, so that a quad is tried only against those in its rows.
class Strips {
 public:
  struct Entry {
    float x, y;
    int64_t index;
  };

  explicit Strips(std::span<const Position> points) : starts_(points.size() / 8 + 3) {
    float bottom = -INFINITY;
    for (const auto& [x, y] : points) top_ = std::min(top_, y), bottom = std::max(bottom, y);
    per_pixel_ = (starts_.size() - 2) / std::max(bottom - top_, 1.0f);
    for (const auto& [x, y] : points) ++starts_[strip_of(y)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(points.size());
    for (int64_t index = std::ssize(points) - 1; index >= 0; --index) {
      const auto& [x, y] = points[index];
      entries_[--starts_[strip_of(y)]] = {x, y, index};
    }
  }

  std::span<const Entry> between(float top, float bottom) const {
    const size_t first = starts_[strip_of(top)];
    return std::span(entries_).subspan(first, std::max(first, starts_[strip_of(bottom) + 1]) - first);
  }

 private:
  size_t strip_of(float y) const {
    const double place = (y - top_) * per_pixel_;
    return place > 0 ? static_cast<size_t>(std::min<double>(place, starts_.size() - 2)) : 0;
  }

  std::vector<size_t> starts_;
  std::vector<Entry> entries_;
  float top_ = INFINITY, per_pixel_;
};

}  // namespace

std::vector<Cover> covering(std::span<const Corners> quads, std::span<const Position> points) {
  const Strips strips(points);
  std::vector<Cover> covers;
  for (int64_t quad = 0; quad < std::ssize(quads); ++quad) {
    const auto& [origin, right, far, below] = quads[quad];
    const float along[] = {right[0] - origin[0], right[1] - origin[1]};
    const float down[] = {below[0] - origin[0], below[1] - origin[1]};
    const float area = along[0] * down[1] - along[1] * down[0];
    if (!(area > 0)) continue;
    const auto [top, bottom] = std::minmax({origin[1], right[1], far[1], below[1]});
    for (const auto& point : strips.between(top, bottom)) {
      const float x = point.x - origin[0], y = point.y - origin[1];
      const float u = x * down[1] - y * down[0], v = y * along[0] - x * along[1];
      if (std::min(u, v) >= 0 && std::max(u, v) <= area) covers.push_back({point.index, quad});
    }
  }
  return covers;
}

}  // namespace fleetocr
