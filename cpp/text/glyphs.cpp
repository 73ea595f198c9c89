#include "text/glyphs.h"

#include <algorithm>
#include <cmath>

namespace fleetocr {
namespace {

// In pixels. Anything shorter is a speck.
constexpr int kShortestGlyph = 4;
// In the thicknesses of the thinner of two glyphs: the widest gap within a group.
constexpr float kWidestGap = 1.2f;
// Of the thicknesses or the contrasts of neighbours in a group.
constexpr float kLargestRatio = 1.8f;
// A longer glyph is a rule, and no word.
constexpr float kLongestWord = 16;

// In pixels.
constexpr int kShortestRule = 64;

bool is_rule(const Run& run) { return run.end - run.begin >= kShortestRule; }

struct Moments {
  int left, top, right, bottom;
  int contrast = 0;
  bool ruled = false;
  // Measured from the first pixel, which keeps the sums small.
  int origin = 0;
  double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add(const Run& run, const Contrast& cells) {
    if (count == 0) origin = left = right = run.begin, top = run.y;
    left = std::min(left, run.begin), right = std::max(right, run.end), bottom = run.y + 1;
    contrast = std::max<int>(contrast, cells.at(run.y / kCellSide, run.begin / kCellSide));
    ruled |= is_rule(run);
    const double n = run.end - run.begin, u = run.begin - origin + (n - 1) / 2, v = run.y - top;
    count += n, x += n * u, y += n * v;
    xx += n * (u * u + (n * n - 1) / 12), xy += n * u * v, yy += n * v * v;
  }

  Glyph glyph() const {
    const double u = x / count, v = y / count;
    const double across = xx / count - u * u, down = yy / count - v * v, skew = xy / count - u * v;
    const double mean = (across + down) / 2,
                 spread = std::sqrt(std::pow((across - down) / 2, 2) + skew * skew);
    const auto side = [](double variance) { return static_cast<float>(std::sqrt(12 * variance + 1)); };
    // An edge lies between its pixel and the next.
    return {left + 0.5f,
            top + 0.5f,
            right + 0.5f,
            bottom + 0.5f,
            side(mean - spread),
            side(mean + spread),
            static_cast<float>(std::atan2(2 * skew, across - down) / 2),
            static_cast<float>(contrast),
            static_cast<float>(ruled),
            0};
  }
};

bool alike(float one, float other) { return std::max(one, other) <= kLargestRatio * std::min(one, other); }

bool are_neighbours(const Glyph& a, const Glyph& b) {
  const float gap = std::max({a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom});
  // A frame is no neighbour of the frame within it.
  const bool nested = gap < -0.7f * std::min(a.thickness, b.thickness) && (a.ruled || b.ruled);
  return !nested && gap <= kWidestGap * std::min(a.thickness, b.thickness) &&
         alike(a.thickness, b.thickness) && alike(a.contrast, b.contrast);
}

// Each octave of thickness has a grid, which also holds the next octave's glyphs. So the work stays linear.
void number_groups(std::vector<Glyph>& glyphs) {
  struct Entry {
    uint64_t cell;
    uint32_t glyph;
  };
  std::vector<Entry> entries;
  for (uint32_t index = 0; index < glyphs.size(); ++index) {
    const Glyph& glyph = glyphs[index];
    if (glyph.thickness < kShortestGlyph || glyph.length > kLongestWord * glyph.thickness) continue;
    const float reach = kWidestGap * glyph.thickness / 2;
    for (int octave = std::ilogb(glyph.thickness / kLargestRatio); octave <= std::ilogb(glyph.thickness);
         ++octave) {
      const auto cell = [&](float at) { return static_cast<uint64_t>(std::max(at, 0.0f)) >> (octave + 4); };
      for (uint64_t y = cell(glyph.top - reach); y <= cell(glyph.bottom + reach); ++y) {
        for (uint64_t x = cell(glyph.left - reach); x <= cell(glyph.right + reach); ++x) {
          entries.push_back({static_cast<uint64_t>(octave) << 56 | y << 28 | x, index});
        }
      }
    }
  }
  std::ranges::sort(entries, {}, &Entry::cell);
  DisjointSets sets(glyphs.size());
  for (size_t i = 0; i < entries.size(); ++i) {
    for (size_t j = i + 1; j < entries.size() && entries[j].cell == entries[i].cell; ++j) {
      const uint32_t one = entries[i].glyph, other = entries[j].glyph;
      if (are_neighbours(glyphs[one], glyphs[other])) sets.join(one, other);
    }
  }
  const Labels groups = std::move(sets).labels();
  for (size_t i = 0; i < glyphs.size(); ++i) glyphs[i].group = static_cast<float>(groups.of[i]);
}

// Gives the runs that hang on rules.
Runs append_glyphs(const Runs& edges, const Contrast& contrast, std::vector<Glyph>& glyphs) {
  const Labels labels = label_runs(edges, Touching::kBySideOrCorner);
  std::vector<Moments> outlines(labels.count);
  for (size_t i = 0; i < edges.size(); ++i) outlines[labels.of[i]].add(edges[i], contrast);
  for (const Moments& outline : outlines) {
    if (std::max(outline.right - outline.left, outline.bottom - outline.top) < kShortestGlyph) continue;
    glyphs.push_back(outline.glyph());
  }
  Runs hanging;
  for (size_t i = 0; i < edges.size(); ++i) {
    if (outlines[labels.of[i]].ruled && !is_rule(edges[i])) hanging.push_back(edges[i]);
  }
  return hanging;
}

}  // namespace

std::vector<Glyph> find_glyphs(const Runs& edges, const Contrast& contrast) {
  std::vector<Glyph> glyphs;
  append_glyphs(append_glyphs(edges, contrast, glyphs), contrast, glyphs);
  number_groups(glyphs);
  return glyphs;
}

}  // namespace fleetocr
