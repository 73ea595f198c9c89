#include "text/rectangle.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fleetocr {
namespace {

std::vector<Point> run_ends(const Runs& runs) {
  std::vector<Point> ends;
  ends.reserve(2 * runs.size());
  for (const Run& run : runs) {
    for (const int x : {run.begin, run.end - 1}) ends.push_back({1.0 * x, 1.0 * run.y});
  }
  return ends;
}

// Andrew's monotone chain, for points that are already in raster order. The first point is also the last.
std::vector<Point> convex_hull(std::vector<Point> points) {
  std::vector<Point> hull;
  for (int side = 0; side < 2; ++side) {
    const size_t settled = hull.size();
    for (const Point& next : points) {
      while (hull.size() >= settled + 2) {
        const Point a = hull[hull.size() - 2], b = hull.back();
        if ((b.x - a.x) * (next.y - a.y) > (b.y - a.y) * (next.x - a.x)) break;
        hull.pop_back();
      }
      hull.push_back(next);
    }
    std::reverse(points.begin(), points.end());
  }
  return hull;
}

Rectangle enclose(const std::vector<Point>& points, Point across) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  double left = kFar, right = -kFar, top = kFar, bottom = -kFar;
  for (const auto [x, y] : points) {
    const double u = x * across.x + y * across.y, v = y * across.x - x * across.y;
    left = std::min(left, u), right = std::max(right, u);
    top = std::min(top, v), bottom = std::max(bottom, v);
  }
  const double u = (left + right) / 2, v = (top + bottom) / 2;
  return {{u * across.x - v * across.y, u * across.y + v * across.x}, across, right - left, bottom - top};
}

}  // namespace

std::array<Point, 4> Rectangle::corners() const {
  const auto at = [&](double u, double v) {
    return Point{centre.x + u * across.x - v * across.y, centre.y + u * across.y + v * across.x};
  };
  const double u = width / 2, v = height / 2;
  return {at(-u, -v), at(u, -v), at(u, v), at(-u, v)};
}

Rectangle upright_rectangle(const Runs& runs) { return enclose(run_ends(runs), {1, 0}); }

Rectangle minimum_area_rectangle(const Runs& runs) {
  // One side lies on an edge of the hull. Hulls on a grid have few corners, so each edge is simply tried.
  const std::vector<Point> hull = convex_hull(run_ends(runs));
  Rectangle best = enclose(hull, {1, 0});
  for (size_t i = 1; i < hull.size(); ++i) {
    Point edge{hull[i].x - hull[i - 1].x, hull[i].y - hull[i - 1].y};
    if (edge.x == 0 || edge.y == 0) continue;
    while (edge.x <= -edge.y || edge.x < edge.y) edge = {-edge.y, edge.x};
    const double length = std::hypot(edge.x, edge.y);
    const Rectangle tried = enclose(hull, {edge.x / length, edge.y / length});
    if (tried.width * tried.height < best.width * best.height - 1e-6) best = tried;
  }
  return best;
}

}  // namespace fleetocr
