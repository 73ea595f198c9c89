#include "text/looks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace fleetocr {
namespace {

Look joined(const Look& one, const Look& other) {
  return {std::min(one.left, other.left), std::min(one.top, other.top), std::max(one.right, other.right),
          std::max(one.bottom, other.bottom), std::max(one.zoom, other.zoom)};
}

double cost_of(const Look& look) {
  return double{look.right - look.left} * (look.bottom - look.top) * look.zoom * look.zoom;
}

struct Cut {
  double cost;
  float Look::* start;
  float place;
};

// The boxes that start before `place` go to one side.
Cut best_cut(std::span<Look> boxes, float Look::* start, float Look::* end) {
  std::ranges::sort(boxes, {}, start);
  std::vector<Look> before(boxes.size());
  std::partial_sum(boxes.begin(), boxes.end(), before.begin(), joined);
  Cut best{INFINITY, start, 0};
  Look after = boxes.back();
  for (size_t at = boxes.size() - 1; at > 0; after = joined(after, boxes[--at])) {
    const bool is_gap = before[at - 1].*end <= after.*start && boxes[at - 1].*start < after.*start;
    const double cost = cost_of(before[at - 1]) + cost_of(after);
    if (is_gap && cost <= best.cost) best = {cost, start, after.*start};
  }
  return best;
}

}  // namespace

std::vector<Look> plan_looks(std::vector<Look> boxes, float overhead) {
  std::vector<Look> looks;
  std::vector<std::span<Look>> waiting(!boxes.empty(), boxes);
  while (!waiting.empty()) {
    const std::span<Look> members = waiting.back();
    waiting.pop_back();
    const auto [left, top, right, bottom, zoom] =
        std::accumulate(members.begin(), members.end(), members[0], joined);
    const Look look{std::floor(left), std::floor(top), std::ceil(right), std::ceil(bottom), zoom};
    const Cut cut = std::ranges::min(
        {best_cut(members, &Look::left, &Look::right), best_cut(members, &Look::top, &Look::bottom)}, {},
        &Cut::cost);
    if (cut.cost + overhead < cost_of(look)) {
      const auto rest =
          std::ranges::partition(members, [&](const Look& box) { return box.*cut.start < cut.place; });
      waiting.insert(waiting.end(), {{members.begin(), rest.begin()}, rest});
    } else {
      looks.push_back(look);
    }
  }
  return looks;
}

}  // namespace fleetocr
