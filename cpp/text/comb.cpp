#include "text/comb.h"

#include <optional>

namespace fleetocr {
namespace {

// A box's width over its height. A table's cells are wider, or their walls go on into the next row.
constexpr float kNarrowest = 0.5f, kWidest = 1.7f;
// In heights of the quad. Letters are lower.
constexpr float kLowestWall = 0.6f;

struct Stroke {
  int left, right, top, bottom;
};

// The upright strokes that cross the middle of the line and end within the strip.
std::vector<Stroke> find_strokes(const Strip& strip) {
  const int middle = strip.top + strip.height / 2;
  std::vector<Stroke> strokes;
  each_run(strip.row(middle), strip.columns, strip.threshold, [&](int left, int right) {
    if (4 * (right - left) > strip.height + 4) return;
    const auto inked = [&](int y) { return strip.strongest(y, left - 1, right + 1) > strip.threshold; };
    int top = middle, bottom = middle + 1;
    while (inked(bottom)) ++bottom;
    while (inked(top - 1)) --top;
    if (bottom - top >= kLowestWall * strip.height && bottom < strip.rows && top > 0)
      strokes.push_back({left, right, top, bottom});
  });
  return strokes;
}

bool is_level(const Stroke& left, const Stroke& right) {
  const int slack = 1 + (left.bottom - left.top) / 16;
  return std::abs(left.bottom - right.bottom) <= slack && std::abs(left.top - right.top) <= slack;
}

// Two walls make a cell if a floor joins them, and paper parts the floor from what is in it.
std::optional<CombCell> cell_between(const Strip& strip, const Stroke& left, const Stroke& right) {
  const int foot = std::min(left.bottom, right.bottom), head = std::max(left.top, right.top);
  const int wall = std::min(left.right - left.left, right.right - right.left);
  for (int x = left.right; x < right.left; ++x) {
    const auto level = [&](int y) { return strip.strongest(y, x, x + 1); };
    if (std::max({level(foot - 2), level(foot - 1), level(foot)}) <= strip.threshold) return {};
  }
  CombCell cell{left.right + 1, head + wall + 1, right.left - 1, foot - wall - 1, 0, 0};
  const auto is_paper = [&](int y) { return strip.strongest(y, cell.left, cell.right) <= strip.threshold; };
  if (!is_paper(cell.bottom - 1) && !is_paper(cell.bottom)) return {};
  for (int x = cell.left; x < cell.right; ++x) {
    bool inked = false;
    for (int y = cell.top + 1; y < cell.bottom - 1; ++y) inked |= strip.row(y)[x] > strip.threshold;
    if (inked && !cell.ink_right) cell.ink_left = x;
    if (inked) cell.ink_right = x + 1;
  }
  return cell;
}

bool continues(const CombCell& last, const CombCell& next) {
  const int width = last.right - last.left;
  return std::abs(next.right - next.left - width) <= 2 + width / 8 && next.left - last.right <= width;
}

}  // namespace

std::vector<CombCell> find_comb(const Strip& strip) {
  const auto strokes = find_strokes(strip);
  std::vector<std::vector<CombCell>> combs;
  for (auto left = strokes.begin(); left != strokes.end(); ++left) {
    const int height = left->bottom - left->top;
    auto right = left + 1;
    const auto in_reach = [&] {
      return right != strokes.end() && right->left - left->left <= kWidest * height;
    };
    while (in_reach() && !is_level(*left, *right)) ++right;
    if (!in_reach() || right->left - left->left < kNarrowest * height) continue;
    if (const auto cell = cell_between(strip, *left, *right)) {
      if (combs.empty() || !continues(combs.back().back(), *cell)) combs.emplace_back();
      combs.back().push_back(*cell);
    }
  }
  std::erase_if(combs, [](const auto& comb) { return std::ranges::none_of(comb, &CombCell::ink_right); });
  const auto distance = [&](const std::vector<CombCell>& comb) {
    return std::max(comb.front().left - strip.columns / 2, strip.columns / 2 - comb.back().right);
  };
  return combs.empty() ? std::vector<CombCell>{} : std::ranges::min(combs, {}, distance);
}

}  // namespace fleetocr
