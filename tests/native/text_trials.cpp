#include <cmath>
#include <stdexcept>

#include "image/grey.h"
#include "image/png.h"
#include "parity.h"
#include "simd/dispatch.h"
#include "text/boxes.h"
#include "text/ctc.h"
#include "text/rules.h"
#include "text/survey.h"
#include "text/typeface.h"

namespace fleetocr::test {
namespace {

Values decode(Random& random, bool spoil) {
  const int classes = random.between(1, 300), count = random.between(1, 30);
  const Values probabilities = random.values(count * classes, 0, 1);
  Values allowed(classes), result;
  for (float& flag : allowed) flag = static_cast<float>(random.between(0, 1));
  std::vector<Frame> frames(count);
  FLEETOCR_DISPATCH(summarize_frames)((spoil ? random.spoiled(probabilities) : probabilities).data(),
                                      allowed.data(), classes, classes - 1, frames.data(), count);
  for (const Frame& frame : frames)
    result.insert(result.end(), {frame.probability, frame.runner_up_probability, frame.space});
  for (const Character& character : collapse_frames(frames.data(), count).characters) {
    if (character.best.label < 1 || character.best.label >= classes) throw std::logic_error("no such class");
    result.push_back(static_cast<float>(character.best.label) / static_cast<float>(classes));
  }
  return result;
}

Values find_boxes(Random& random) {
  const int height = random.one_of({1, 2, 40, 2000}), width = random.between(1, 4000 / height);
  const Values heat = random.spoiled(random.values(height * width, 0, random.uniform(0.3f, 2)));
  Values corners;
  const bool words = random.between(0, 1);
  const HeatMap map{heat.data(), height, words ? width / 2 : width, width};
  const auto note = [&](const auto& boxes) {
    for (const Box& box : boxes) {
      for (const auto [x, y] : box.rectangle.corners()) corners.insert(corners.end(), {float(x), float(y)});
    }
  };
  const auto note_lines = [&](const auto& levels) {
    std::vector<LineBox> cores = line_boxes(levels, 0.3f, 0.3f, 2);
    for (LineBox& core : cores) grow_core(core, levels, 0.3f, 1.5f);
    note(cores);
  };
  words ? note(word_boxes(map, 0.4f, 0.4f, 0.7f)) : note_lines(map);
  std::vector<uint8_t> bytes(heat.size());
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.between(0, 140));
  note_lines(Levels<uint8_t>{bytes.data(), height, width, width});
  return corners;
}

Values find_ink(Random& random) {
  const Picture picture(random);
  const auto [contrast, glyphs] = survey_ink(picture.view, true, 2);
  Values result(contrast.levels.begin(), contrast.levels.end());
  for (const Glyph& glyph : glyphs) result.insert(result.end(), {glyph.left, glyph.group});
  return result;
}

Values find_rules(Random& random) {
  const Picture picture(random);
  Values ends;
  for (const Rule& rule : trace_rules(picture.view, {random.between(1, 5), 7, 4, 4, random.uniform(-1, 1)})) {
    ends.insert(ends.end(), {rule.x0, rule.y0, rule.x1, rule.y1});
  }
  return ends;
}

Values measure_type(Random& random) {
  const Picture picture(random);
  const float x = random.uniform(-50, 50), y = random.uniform(-50, 50);
  const float right = x + random.uniform(0, 900), bottom = y + random.uniform(0, 150);
  const Values quad = random.spoiled({x, y, right, y, right, bottom, x, bottom});
  const Typeface face = measure_typeface(picture.view, quad.data());
  return {face.band, face.stem};
}

Values sample_grey(Random& random) {
  const Picture picture(random);
  const float x = random.uniform(-50, 150), y = random.uniform(-50, 150);
  const float along[] = {random.uniform(-300, 300), random.uniform(-30, 30)},
              down[] = {random.uniform(-5, 5), random.uniform(-30, 30)};
  const float quad[4][2] = {{x, y},
                            {x + along[0], y + along[1]},
                            {x + along[0] + down[0], y + along[1] + down[1]},
                            {x + down[0], y + down[1]}};
  const int rows = random.between(1, 10), columns = random.between(1, 100);
  Values levels(rows * columns);
  warp_grey(picture.view, quad, rows, columns, levels.data(), columns);
  for (float& level : levels) level /= 255;
  return levels;
}

Values unfilter(Random& random) {
  const int channels = random.one_of({1, 3, 4}), width = random.between(1, 200);
  std::vector<uint8_t> filtered(1 + width * channels), above(width * (channels == 1 ? 1 : 4)), out(above);
  for (std::vector<uint8_t>* bytes : {&filtered, &above}) {
    for (uint8_t& byte : *bytes) byte = static_cast<uint8_t>(random.between(0, 255));
  }
  filtered[0] %= kPngFilters;
  FLEETOCR_DISPATCH(unfilter_row)(filtered.data(), above.data(), channels, width, out.data());
  return Values(out.begin(), out.end());
}

const Trial trials[] = {
    {"grey lines", 1e-4f, sample_grey},
    {"PNG filters", 0, unfilter},
    {"type", 0, measure_type},
    {"rules", 0, find_rules},
    {"ink", 0, find_ink},
    {"CTC decoding", 1e-5f, [](Random& random) { return decode(random, false); }},
    {"CTC decoding of NaN", kAnyResult, [](Random& random) { return decode(random, true); }},
    {"boxes in noise and NaN", 0, find_boxes},
};

}  // namespace
}  // namespace fleetocr::test
