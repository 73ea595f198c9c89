#include <algorithm>
#include <cmath>

#include "text/boxes.h"

namespace fleetocr {
namespace {

// A blob thinner than this, such as the core of a "1", is widened to it. One as short as well is a speck.
constexpr double kThinnest = 3;

// A blob less elongated than this has no direction of its own.
constexpr double kLeastElongation = 1.5;

// Narrows [low, high] to the x for which |slope * x + offset| <= limit.
void narrow(double slope, double offset, double limit, double& low, double& high) {
  if (slope == 0) return;
  const double one = (-limit - offset) / slope, other = (limit - offset) / slope;
  low = std::max(low, std::min(one, other));
  high = std::min(high, std::max(one, other));
}

template <class Level>
float mean_inside(const Levels<Level>& heat, const Rectangle& box) {
  constexpr double kSlack = 1e-4;  // Keeps the pixels that lie exactly on a side.
  const auto [along_x, along_y] = box.across;
  const double reach = (std::abs(along_y) * box.width + along_x * box.height) / 2 + kSlack;
  const int top = static_cast<int>(std::max(0.0, std::ceil(box.centre.y - reach)));
  const int bottom = static_cast<int>(std::min(heat.height - 1.0, box.centre.y + reach));
  double sum = 0, count = 0;
  for (int y = top; y <= bottom; ++y) {
    const double down = y - box.centre.y;
    double low = 0, high = heat.width - 1;
    narrow(along_x, down * along_y - box.centre.x * along_x, box.width / 2 + kSlack, low, high);
    narrow(-along_y, down * along_x + box.centre.x * along_y, box.height / 2 + kSlack, low, high);
    if (low > high) continue;
    const Level* const row = heat.row(y);
    for (int x = static_cast<int>(std::ceil(low)); x <= high; ++x, ++count) sum += row[x];
  }
  return static_cast<float>(sum / count);
}

}  // namespace

template <class Level>
std::vector<Box> line_boxes(const Levels<Level>& heat, float threshold, float min_score, float unclip) {
  const Runs runs =
      find_runs(heat.height, heat.width, [=](int y, int x) { return heat.row(y)[x] > threshold; });
  std::vector<Box> boxes;
  for (const Runs& blob : connected_components(runs, Touching::kBySideOrCorner)) {
    const Rectangle upright = upright_rectangle(blob);
    if (std::max(upright.width, upright.height) < kThinnest) continue;
    Rectangle box = minimum_area_rectangle(blob);
    const float score = mean_inside(heat, box);
    if (!(score >= min_score)) continue;
    if (std::max(box.width, box.height) < kLeastElongation * std::min(box.width, box.height)) box = upright;
    const double width = std::max(box.width, kThinnest), height = std::max(box.height, kThinnest);
    const double growth = width * height * unclip / (width + height);
    const Point centre{box.centre.x + 0.5, box.centre.y + 0.5};
    boxes.push_back({{centre, box.across, width + growth, height + growth}, score});
  }
  return boxes;
}

template std::vector<Box> line_boxes(const Levels<float>&, float, float, float);
template std::vector<Box> line_boxes(const Levels<uint8_t>&, float, float, float);

}  // namespace fleetocr
