#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>
#include <utility>

#include "parallel/pool.h"
#include "text/boxes.h"

namespace fleetocr {
namespace {

// In pixels. A blob no longer than this is a speck.
constexpr double kLargestSpeck = 3;

// Faint heat, as over a dot leader, may join lines into a blob that scores too low. Parts this hot are kept.
constexpr float kSure = 0.8f;

// A blob that fills less of its band may be lines that touch, and is parted in the same way.
constexpr double kLeastFill = 0.6;

// In thicknesses. A lone line is curved if it strays this far from straight, and a line on curled paper if it
// strays this far. Letters alone seldom bend a line so much.
constexpr double kLeastBend = 0.35, kLeastBendIfCurled = 0.15;

// Paper is curled if this many lines, with this share of the long lines' length, have that slighter bend.
constexpr int kFewestBent = 4;
constexpr double kBentShare = 1.0 / 3;

class Curl {
 public:
  void add(const Band& band) {
    const double length = std::max(band.rectangle.width, band.rectangle.height);
    if (band.stray > 0) length_ += length;
    if (band.stray > kLeastBendIfCurled) bent_length_ += length, ++bent_;
  }
  bool shows() const { return bent_ >= kFewestBent && bent_length_ > kBentShare * length_; }

 private:
  int bent_ = 0;
  double length_ = 0, bent_length_ = 0;
};

bool is_speck(const Runs& blob) {
  const Rectangle upright = upright_rectangle(blob);
  return std::max(upright.width, upright.height) < kLargestSpeck;
}

template <class Level>
std::vector<Runs> sure_parts(const Levels<Level>& heat, const Runs& blob) {
  Runs runs;
  std::vector<uint8_t> row;
  for (const auto [y, begin, end] : blob) {
    row.resize(end - begin);
    for (int x = begin; x < end; ++x) row[x - begin] = heat.at(y, x) > kSure;
    append_runs(row, y, runs, begin);
  }
  return connected_components(runs, Touching::kBySideOrCorner);
}

struct Core {
  Band band;
  float score;
};

template <class Level>
std::vector<Core> cores_of(const Levels<Level>& heat, const Runs& whole, float min_score, double least_bend) {
  std::vector<Core> cores;
  std::vector<Spot> spots;
  const auto keep = [&](const Runs& blob, bool may_part) {
    if (is_speck(blob)) return false;
    size_t area = 0;
    for (const Run& run : blob) area += run.end - run.begin;
    spots.resize(area);
    Spot* spot = spots.data();
    double sum = 0;
    for (const auto [y, begin, end] : blob) {
      for (int x = begin; x < end; sum += spot++->weight, ++x) {
        *spot = {x + 0.5f, y + 0.5f, std::min(heat.at(y, x), 1.0f)};
      }
    }
    const float score = static_cast<float>(sum / area);
    if (score < min_score) return false;
    const Band band = fit_band(spots, least_bend);
    const bool hollow = area < kLeastFill * band.rectangle.width * band.rectangle.height;
    if (may_part && hollow && std::ranges::count_if(sure_parts(heat, blob), std::not_fn(is_speck)) > 1)
      return false;
    cores.push_back({band, score});
    return true;
  };
  if (!keep(whole, true)) {
    for (const Runs& part : sure_parts(heat, whole)) keep(part, false);
  }
  return cores;
}

template <class Level>
std::pair<std::vector<LineBox>, Curl> boxes_of(const Levels<Level>& heat, const std::vector<Runs>& blobs,
                                               float min_score, double least_bend, int threads) {
  std::vector<std::vector<Core>> cores(blobs.size());
  parallel_for(static_cast<int>(blobs.size()), threads,
               [&](int at, int) { cores[at] = cores_of(heat, blobs[at], min_score, least_bend); });
  std::vector<LineBox> boxes;
  Curl curl;
  for (const std::vector<Core>& of_blob : cores) {
    for (const auto& [band, score] : of_blob)
      boxes.push_back({{band.rectangle, score}, band.bends}), curl.add(band);
  }
  return {std::move(boxes), curl};
}

}  // namespace

template <class Level>
std::vector<LineBox> line_boxes(const Levels<Level>& heat, float threshold, float min_score, int threads) {
  const float least = std::max(threshold, 0.0f) * (std::is_integral_v<Level> ? 255 : 1);
  const Runs runs = find_runs(heat.height, heat.width, [=](int y, int x) { return heat.row(y)[x] > least; });
  const std::vector<Runs> blobs = connected_components(runs, Touching::kBySideOrCorner);
  const auto [boxes, curl] = boxes_of(heat, blobs, min_score, kLeastBend, threads);
  return curl.shows() ? boxes_of(heat, blobs, min_score, kLeastBendIfCurled, threads).first : boxes;
}

template std::vector<LineBox> line_boxes(const Levels<float>&, float, float, int);
template std::vector<LineBox> line_boxes(const Levels<uint8_t>&, float, float, int);

}  // namespace fleetocr
