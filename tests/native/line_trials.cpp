// What works on a line of a picture: reading it, and checking the reading against its ink.
#include <algorithm>
#include <cmath>

#include "nn/lines.h"
#include "parity.h"
#include "text/comb.h"
#include "text/covering.h"
#include "text/leaders.h"
#include "text/looks.h"
#include "text/proof.h"
#include "text/visibility.h"

namespace fleetocr::test {
namespace {

// Bars, points and dashes on a baseline, a letter for most of them, and a quad that roughly holds them.
struct Line {
  explicit Line(Random& random) {
    const int capital = random.between(4, 40), height = 2 * capital, baseline = 3 * capital / 2;
    const int width = random.between(1, 30) * capital, channels = random.one_of({1, 3});
    bytes.assign(height * width * channels, 240);
    view = {bytes.data(), height, width, channels, width * channels, channels, 1};
    const auto ink = [&](int left, int right, int top, int bottom) {
      for (int y = std::max(top, 0); y < std::min(bottom, height); ++y)
        std::fill_n(&bytes[(y * width + left) * channels], (std::min(right, width) - left) * channels, 20);
    };
    const bool is_comb = random.between(0, 4) == 0;
    const int dots_from = random.one_of({width, width, width / 3}), point = capital / 6 + 1;
    if (is_comb) {
      ink(0, width, 1, 2), ink(0, width, height - 2, height - 1);
      for (int x = 0; x < width; x += 2 * capital) ink(x, x + 1, 1, height - 1);
    }
    for (int x = capital / 2; x < width;) {
      const bool is_dot = x > dots_from || random.between(0, 5) == 0;
      const int across = is_dot ? point : random.between(1, capital);
      const int bottom = baseline + (is_dot ? 0 : random.one_of({0, 0, 0, point, -capital / 2}));
      ink(x, x + across, bottom - (is_dot ? point : random.one_of({capital, capital, 2 * capital / 3, 1})),
          bottom);
      for (int count = random.one_of({1, 1, 1, 1, 0, 2}); count > 0; --count) {
        const auto code = [&] { return kCodes[random.between(0, static_cast<int>(kCodes.size()) - 1)]; };
        const float start = static_cast<float>(x) / width, end = static_cast<float>(x + across) / width;
        letters.push_back({code(), random.uniform(0.3f, 1), start, end, random.uniform(0, 0.5f), code(),
                           random.uniform(0, 0.5f), code(), random.uniform(0, 0.5f)});
      }
      x += is_comb ? 2 * capital : across + (is_dot ? 2 * point : random.one_of({0, 1, point, capital}));
    }
    const float stray = random.one_of({0.0f, 0.0f, 2.0f, 2.0f, 100.0f, float{kMaxSide / 2}});
    for (int corner = 0; corner < 4; ++corner) {
      quad[corner][0] = (corner == 1 || corner == 2 ? width : 0) + random.uniform(-stray, stray);
      quad[corner][1] = (corner < 2 ? capital / 4 : height - capital / 4) + random.uniform(-stray, stray);
    }
  }

  static constexpr std::u32string_view kCodes = U"Hlli1I0O08nmg..,:'\"-—_  é一";
  std::vector<uint8_t> bytes;
  PixelView view;
  std::vector<Letter> letters;
  float quad[4][2];
};

Values proofread_line(Random& random) {
  const Line line(random);
  const Proof proof = proofread(line.view, line.quad, line.letters, random.one_of({U"", U"_."}));
  Values codes;
  for (const Letter& letter : proof.corrected) codes.push_back(static_cast<float>(letter.code));
  return codes;
}

Values find_cells(Random& random) {
  const Line line(random);
  Values walls;
  for (const CombCell& cell : find_comb(Strip(line.view, line.quad, kCombRows))) walls.push_back(cell.left);
  return walls;
}

Values find_dots(Random& random) {
  const Line line(random);
  const int columns = random.one_of({1, kLeaderColumnsPerHeight * line.view.width / line.view.height});
  Values ends;
  for (const Leader& leader : find_leaders(line.view, line.quad, columns).leaders) ends.push_back(leader.end);
  return ends;
}

Values read_lines(Random& random) {
  const Line line(random);
  const int height = random.between(1, 9), features = random.between(1, 40), classes = random.between(2, 50);
  Network network(3);
  network.add_convolution(Network::kInput, {{.size = height}, {.size = 2, .stride = 2}},
                          {{random.values(height * 6 * features, -0.2f, 0.2f), random.values(features)}}, {});
  std::vector<int8_t> weights(features * classes);
  for (int8_t& weight : weights) weight = static_cast<int8_t>(random.between(-8, 8));
  const CtcHead head({weights, Values(classes, 0.01f), random.values(classes)}, nullptr, {});
  std::vector<Crop> crops(random.between(0, 5));
  for (Crop& crop : crops) {
    std::copy_n(line.quad[0], 8, crop.quad[0]);
    crop.width = random.one_of({1, random.between(1, 30), random.between(1, 300)});
  }
  Values probabilities;
  for (const auto& frames :
       read_crops(network, head, line.view, crops, {height, 4, 2 / 255.0f, -1}, random.between(1, 3))) {
    for (const Frame& frame : frames) probabilities.push_back(frame.probability);
  }
  return probabilities;
}

Values judge_marks(Random& random) {
  const Line line(random);
  const std::vector<uint8_t> paper(line.bytes.size(), 240);
  PixelView without = line.view;
  without.data = paper.data();
  GlyphMarks marks(line.view, without);
  Values verdicts;
  for (const float reach : {10.0f, 100.0f, 1e3f, 1e30f}) {
    const Values sides = random.values(4, -reach / 4, reach);
    const double box[] = {sides[0], sides[1], sides[2], sides[3]};
    verdicts.push_back(static_cast<float>(marks.judge(box, random.between(0, 1))));
  }
  return verdicts;
}

Values cover_points(Random& random) {
  const size_t count = random.between(0, 40);
  const Values corners = random.spoiled(random.values(8 * count, 0, 99));
  const Values points = random.spoiled(random.values(2 * count, 0, 99));
  Values covered;
  for (const Cover cover : covering({reinterpret_cast<const Corners*>(corners.data()), count},
                                    {reinterpret_cast<const Position*>(points.data()), count}))
    covered.push_back(static_cast<float>(cover.point));
  return covered;
}

Values cut_looks(Random& random) {
  std::vector<Look> boxes(random.between(0, 60));
  for (Look& box : boxes) {
    const float x = random.uniform(0, 2000), y = random.uniform(0, 2000);
    box = {x, y, x + random.uniform(0, 200), y + random.uniform(0, 20), random.uniform(0.1f, 3)};
  }
  Values edges;
  for (const Look& look : plan_looks(boxes, random.uniform(0, 1e5f))) edges.push_back(look.left);
  return edges;
}

const Trial trials[] = {
    {"proofreading", 0, proofread_line},
    {"combs", 0, find_cells},
    {"leaders", 0, find_dots},
    {"crops to frames", 0.02f, read_lines},
    {"visible glyphs", 0, judge_marks},
    {"points under quads", 0, cover_points},
    {"looks", 0, cut_looks},
};

}  // namespace
}  // namespace fleetocr::test
