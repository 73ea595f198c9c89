#include <algorithm>
#include <cmath>

#include "text/boxes.h"

namespace fleetocr {
namespace {

constexpr double kLeastArea = 10;

// A box whose sides differ by no more than this fraction has no direction of its own.
constexpr double kSquareness = 0.1;

// Enough runs to give the convex hull of `runs` dilated by a square of side `growth` + 1, within the map.
Runs dilated_outline(const Runs& runs, int growth, const HeatMap& heat) {
  const int before = growth / 2, after = growth - before;
  const int top = std::max(0, runs.front().y - before);
  const auto row_below = [&](const Run& run) { return std::min(heat.height - 1, run.y + after); };
  Runs rows(row_below(runs.back()) - top + 1, Run{0, heat.width, 0});
  for (const Run& run : runs) {
    for (const int y : {std::max(0, run.y - before), row_below(run)}) {
      Run& row = rows[y - top];
      row = {y, std::clamp(run.begin - before, 0, row.begin),
             std::clamp(run.end + after, row.end, heat.width)};
    }
  }
  std::erase_if(rows, [](const Run& row) { return row.end == 0; });
  return rows;
}

}  // namespace

std::vector<Box> word_boxes(const HeatMap& heat, float threshold, float link_threshold, float min_score) {
  const Runs runs = find_runs(heat.height, heat.width, [=](int y, int x) {
    return (heat.row(y)[2 * x] > threshold) | (heat.row(y)[2 * x + 1] > link_threshold);
  });
  std::vector<Box> boxes;
  for (const Runs& word : connected_components(runs, Touching::kBySide)) {
    double area = 0;
    float peak = -INFINITY;
    Runs characters;  // Each run from its first character pixel to its last.
    for (const auto [y, begin, end] : word) {
      area += end - begin;
      Run trimmed{y, end, begin};
      for (int x = begin; x < end; ++x) {
        const float score = heat.row(y)[2 * x];
        peak = std::max(peak, score);
        if (score > threshold) trimmed = {y, std::min(trimmed.begin, x), x + 1};
      }
      if (trimmed.begin < trimmed.end) characters.push_back(trimmed);
    }
    if (area < kLeastArea || peak < min_score || characters.empty()) continue;

    const Rectangle bounds = upright_rectangle(word);
    const int growth = static_cast<int>(2 * std::sqrt(area / (std::max(bounds.width, bounds.height) + 1)));
    const Runs outline = dilated_outline(characters, growth, heat);
    const Rectangle box = minimum_area_rectangle(outline);
    const auto [shorter, longer] = std::minmax(box.width, box.height);
    const bool is_square = longer <= (1 + kSquareness) * shorter + 1e-9;
    boxes.push_back({is_square ? upright_rectangle(outline) : box, peak});
  }
  return boxes;
}

}  // namespace fleetocr
