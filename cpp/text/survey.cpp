#include "text/survey.h"

#include <algorithm>

#include "parallel/pool.h"

namespace fleetocr {
namespace {

// Blurred edges show only between pixels this far apart, where they are this much steeper.
constexpr int kSoftStep = 4;
constexpr float kSteeper = 1.7f;

PixelView from_afar(PixelView pixels) {
  pixels.height = (pixels.height + kSoftStep - 1) / kSoftStep, pixels.row_stride *= kSoftStep;
  pixels.width = (pixels.width + kSoftStep - 1) / kSoftStep, pixels.pixel_stride *= kSoftStep;
  return pixels;
}

// An outline has an edge at the middle of each side of its box, or near it.
int sharpest_edge(const Glyph& glyph, const Contrast& contrast) {
  const auto cell = [](float at) { return static_cast<int>(at - kSoftStep / 2) / kCellSide; };
  const int left = cell(glyph.left), top = cell(glyph.top), right = cell(glyph.right),
            bottom = cell(glyph.bottom);
  int sharpest = 0;
  for (const int row : {top, (top + bottom) / 2, bottom}) {
    for (const int column : {left, (left + right) / 2, right}) {
      sharpest = std::max<int>(
          sharpest, contrast.at(std::min(row, contrast.rows - 1), std::min(column, contrast.columns - 1)));
    }
  }
  return sharpest;
}

}  // namespace

Survey survey_ink(const PixelView& pixels, bool blurred, int threads) {
  const PackedPixels packed(pixels, threads);
  Survey survey{measure_contrast(packed, threads), {}};
  const Runs edges = find_edges(packed, survey.contrast, threads);
  std::vector<Glyph> soft;
  // Joining edges takes one thread, so another has the time for the distant view.
  parallel_for(1 + blurred, threads, [&](int distant, int) {
    if (distant) {
      soft = survey_ink(from_afar(pixels), false, std::max(1, threads - 1)).glyphs;
    } else {
      survey.glyphs = find_glyphs(edges, survey.contrast);
    }
  });
  const float first_group = static_cast<float>(survey.glyphs.size());
  for (Glyph& glyph : soft) {
    for (float* length :
         {&glyph.left, &glyph.top, &glyph.right, &glyph.bottom, &glyph.thickness, &glyph.length}) {
      *length *= kSoftStep;
    }
    glyph.group += first_group;
    if (glyph.contrast > kSteeper * sharpest_edge(glyph, survey.contrast)) survey.glyphs.push_back(glyph);
  }
  return survey;
}

}  // namespace fleetocr
