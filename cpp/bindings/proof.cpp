#include "text/proof.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "bindings/pixels.h"
#include "parallel/pool.h"
#include "text/comb.h"
#include "text/ctc.h"
#include "text/doubt.h"

namespace py = pybind11;

namespace fleetocr {
namespace {

template <class T>
using Dense = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Python keeps all but a letter's code in a row of a table, with the columns that core/protocols.py names.
constexpr py::ssize_t kColumns = 8;

Letter letter_of(char32_t code, const float* row) {
  return {code,   row[0],
          row[1], row[2],
          row[3], std::bit_cast<char32_t>(row[4]),
          row[5], std::bit_cast<char32_t>(row[6]),
          row[7]};
}

std::pair<std::u32string, Dense<float>> text_and_table(std::span<const Letter> letters) {
  std::u32string text;
  Dense<float> table({std::ssize(letters), kColumns});
  float* row = table.mutable_data();
  for (const Letter& one : letters) {
    text += one.code;
    row = std::ranges::copy(std::array{one.confidence, one.start, one.end, one.space_probability,
                                       std::bit_cast<float>(one.missed), one.missed_probability,
                                       std::bit_cast<float>(one.rival), one.rival_probability},
                            row)
              .out;
  }
  return {std::move(text), std::move(table)};
}

// The characters of some lines, whose rows come end to end, so that the GIL is given up once for a page.
std::vector<std::vector<Letter>> letters_of(const std::vector<std::u32string>& texts,
                                            const Dense<float>& table) {
  py::ssize_t count = 0;
  for (const auto& text : texts) count += std::ssize(text);
  require(table.size() == kColumns * count, "the table needs a row for each character");
  std::vector<std::vector<Letter>> lines;
  const float* row = table.data();
  for (const auto& text : texts) {
    std::vector<Letter>& letters = lines.emplace_back();
    letters.reserve(text.size());
    for (const char32_t code : text) {
      require(std::abs(row[1]) <= 2 && std::abs(row[2]) <= 2, "spans are fractions of a quad's length");
      letters.push_back(letter_of(code, std::exchange(row, row + kColumns)));
    }
  }
  return lines;
}

struct Spelt {
  std::vector<Letter> letters;
  float missed_at_end;
};

Spelt spell(const Dense<float>& frames, float frame_width, const Dense<uint32_t>& spellings) {
  require(frames.ndim() == 2 && frames.shape(1) == kFrameFields, "expected a row for each frame");
  const auto [characters, last] =
      collapse_frames(reinterpret_cast<const Frame*>(frames.data()), static_cast<int32_t>(frames.shape(0)));
  const auto place = [&](int32_t frame) { return std::min(static_cast<float>(frame) * frame_width, 1.0f); };
  std::vector<Letter> letters;
  for (const auto& [best, rival, begin, end, space, missed] : characters) {
    for (py::ssize_t at = 0; at < spellings.shape(1) && spellings.at(best.label, at); ++at) {
      letters.push_back({spellings.at(best.label, at), best.probability, place(begin), place(end), space,
                         spellings.at(missed.label, 0), missed.probability, spellings.at(rival.label, 0),
                         rival.probability});
    }
  }
  return {std::move(letters), spellings.at(last.label, 0) == ' ' ? 0 : last.probability};
}

// `spellings` has each class's code points, padded with zeros. Gives the fields of a reading for each line.
py::list collapse_lines(const std::vector<Dense<float>>& lines, const std::vector<float>& frame_widths,
                        const Dense<uint32_t>& spellings, bool strip) {
  require(lines.size() == frame_widths.size(), "each line needs the width of its frames");
  require(spellings.ndim() == 2, "expected a row for each class");
  std::vector<Spelt> spelt;
  {
    const py::gil_scoped_release unlocked;
    for (size_t at = 0; at < lines.size(); ++at)
      spelt.push_back(spell(lines[at], frame_widths[at], spellings));
  }
  py::list readings;
  for (const auto& [letters, missed_at_end] : spelt) {
    std::span<const Letter> kept = letters;
    while (strip && !kept.empty() && Py_UNICODE_ISSPACE(kept.front().code)) kept = kept.subspan(1);
    while (strip && !kept.empty() && Py_UNICODE_ISSPACE(kept.back().code)) kept = kept.first(kept.size() - 1);
    double sum = 0;
    for (const Letter& letter : kept) sum += letter.confidence;
    const auto [text, table] = text_and_table(kept);
    readings.append(py::make_tuple(text, sum / std::max<size_t>(1, kept.size()), table, missed_at_end));
  }
  return readings;
}

std::vector<std::tuple<int, int, int, bool>> passages_in(
    const std::vector<std::u32string>& texts, const Dense<float>& table, const Dense<bool>& is_chinese,
    const Dense<float>& aspects, const std::vector<float>& missed_at_ends, float frames_per_height,
    float likely_space, const Dense<bool>& unfamiliar) {
  require(aspects.size() == std::ssize(texts) && missed_at_ends.size() == texts.size() &&
              kColumns * is_chinese.size() == table.size(),
          "the lists do not fit the texts");
  const py::gil_scoped_release unlocked;
  const auto letters = letters_of(texts, table);
  std::vector<DraftLine> lines;
  for (size_t at = 0, first = 0; at < texts.size(); first += texts[at++].size())
    lines.push_back({letters[at], is_chinese.data() + first, aspects.data()[at], missed_at_ends[at]});
  const Drafter drafter{
      frames_per_height, likely_space, {unfamiliar.data(), static_cast<size_t>(unfamiliar.size())}};
  std::vector<std::tuple<int, int, int, bool>> passages;
  for (const auto& [line, start, stop, audited] : doubtful_passages(lines, drafter))
    passages.emplace_back(line, start, stop, audited);
  return passages;
}

py::tuple proofread_lines(const ByteArray& pixels, const Dense<float>& quads,
                          const std::vector<std::u32string>& texts, const Dense<float>& table,
                          const std::u32string& barred, int threads) {
  const PixelView view = pixel_view(pixels);
  const py::ssize_t lines = std::ssize(texts);
  require(quads.size() == 8 * lines, "each text needs a quad");
  std::vector<Proof> proofs(lines);
  {
    py::gil_scoped_release released;
    const auto letters = letters_of(texts, table);
    parallel_for(static_cast<int>(lines), threads, [&](int line, int) {
      float quad[4][2];
      copy_quad(quads.data() + 8 * line, quad);
      proofs[line] = proofread(view, quad, letters[line], barred);
    });
  }
  py::dict corrected;
  Dense<float> unread(lines), overhang({lines, py::ssize_t{2}}), edges({lines, py::ssize_t{2}});
  Dense<bool> boxed(lines);
  for (py::ssize_t line = 0; line < lines; ++line) {
    if (!proofs[line].corrected.empty()) corrected[py::int_(line)] = text_and_table(proofs[line].corrected);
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
  module.def("proofread", proofread_lines, "pixels"_a.noconvert(), "quads"_a, "texts"_a, "table"_a,
             "barred"_a, "threads"_a);
  module.def("collapse_frames", collapse_lines, "frames"_a, "frame_widths"_a, "spellings"_a, py::kw_only(),
             "strip"_a);
  module.def("doubtful_passages", passages_in, "texts"_a, "table"_a, "is_chinese"_a, "aspects"_a,
             "missed_at_ends"_a, py::kw_only(), "frames_per_height"_a, "likely_space"_a, "unfamiliar"_a);
  module.def("comb_cells", comb_cells, "pixels"_a.noconvert(), "quad"_a);
}

}  // namespace fleetocr
