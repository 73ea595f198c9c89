#include "text/proof.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bindings/pixels.h"
#include "parallel/pool.h"
#include "text/comb.h"

namespace py = pybind11;

namespace fleetocr {
namespace {

template <class T>
using Dense = py::array_t<T, py::array::c_style | py::array::forcecast>;

py::tuple as_arrays(const std::vector<Correction>& line) {
  const py::ssize_t count = std::ssize(line);
  std::u32string text;
  Dense<int32_t> sources(count);
  Dense<float> confidences(count), spans({count, py::ssize_t{2}});
  for (py::ssize_t at = 0; at < count; ++at) {
    const auto& [source, letter] = line[at];
    text += letter.code;
    sources.mutable_at(at) = source;
    confidences.mutable_at(at) = letter.confidence;
    spans.mutable_at(at, 0) = letter.start;
    spans.mutable_at(at, 1) = letter.end;
  }
  return py::make_tuple(text, sources, confidences, spans);
}

// The characters of all the lines come end to end, so that the GIL is given up once for a page.
py::tuple proofread_lines(const ByteArray& pixels, const Dense<float>& quads,
                          const std::vector<std::u32string>& texts, const Dense<float>& confidences,
                          const Dense<float>& spans, const Dense<float>& spaces,
                          const Dense<uint32_t>& missed, const Dense<float>& missed_probabilities,
                          const Dense<uint32_t>& rivals, const Dense<float>& rival_probabilities,
                          const std::u32string& barred, int threads) {
  const PixelView view = pixel_view(pixels);
  const py::ssize_t lines = std::ssize(texts);
  py::ssize_t count = 0;
  std::vector<py::ssize_t> firsts;
  for (const auto& text : texts) firsts.push_back(std::exchange(count, count + std::ssize(text)));
  require(quads.size() == 8 * lines, "each text needs a quad");
  require(std::all_of(spans.data(), spans.data() + spans.size(),
                      [](float place) { return std::abs(place) <= 2; }),
          "spans are fractions of a quad's length");
  require(confidences.size() == count && spans.size() == 2 * count && spaces.size() == count &&
              missed.size() == count && missed_probabilities.size() == count && rivals.size() == count &&
              rival_probabilities.size() == count,
          "each array needs a row for each character");
  std::vector<Proof> proofs(lines);
  {
    py::gil_scoped_release released;
    parallel_for(static_cast<int>(lines), threads, [&](int line, int) {
      std::vector<Letter> letters;
      py::ssize_t at = firsts[line];
      for (const char32_t code : texts[line]) {
        letters.push_back({code, confidences.data()[at], spans.data()[2 * at], spans.data()[2 * at + 1],
                           spaces.data()[at], missed.data()[at], missed_probabilities.data()[at],
                           rivals.data()[at], rival_probabilities.data()[at]});
        ++at;
      }
      float quad[4][2];
      copy_quad(quads.data() + 8 * line, quad);
      proofs[line] = proofread(view, quad, letters, barred);
    });
  }
  py::dict corrected;
  Dense<float> unread(lines), overhang({lines, py::ssize_t{2}}), edges({lines, py::ssize_t{2}});
  Dense<bool> boxed(lines);
  for (py::ssize_t line = 0; line < lines; ++line) {
    if (!proofs[line].corrected.empty()) corrected[py::int_(line)] = as_arrays(proofs[line].corrected);
    unread.mutable_at(line) = proofs[line].unread;
    std::ranges::copy(proofs[line].overhang, overhang.mutable_data(line));
    std::ranges::copy(proofs[line].edges, edges.mutable_data(line));
    boxed.mutable_at(line) = proofs[line].boxed;
  }
  return py::make_tuple(corrected, unread, overhang, boxed, edges);
}

Dense<float> comb_cells(const ByteArray& pixels, const Dense<float>& corners) {
  require(corners.size() == 8, "expected one quad");
  float quad[4][2];
  copy_quad(corners.data(), quad);
  const PixelView view = pixel_view(pixels);
  std::vector<float> rows;
  {
    py::gil_scoped_release released;
    const Strip strip(view, quad, kCombRows);
    const auto across = [&](int x) { return static_cast<float>(x - strip.left) / strip.length; };
    const auto down = [&](int y) { return static_cast<float>(y - strip.top) / strip.height; };
    for (const CombCell& cell : find_comb(strip)) {
      rows.insert(rows.end(), {across(cell.left), down(cell.top), across(cell.right), down(cell.bottom),
                               across(cell.ink_left), across(cell.ink_right)});
    }
  }
  return Dense<float>({std::ssize(rows) / 6, py::ssize_t{6}}, rows.data());
}

}  // namespace

void bind_proof(py::module_& module) {
  using namespace py::literals;
  module.def("proofread", proofread_lines, "pixels"_a.noconvert(), "quads"_a, "texts"_a, "confidences"_a,
             "spans"_a, "spaces"_a, "missed"_a, "missed_probabilities"_a, "rivals"_a, "rival_probabilities"_a,
             "barred"_a, "threads"_a);
  module.def("comb_cells", comb_cells, "pixels"_a.noconvert(), "quad"_a);
}

}  // namespace fleetocr
