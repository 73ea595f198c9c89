// For a PDF's own text. `call_each` runs in a renderer, so it uses no NumPy.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bindings/pixels.h"
#include "text/visibility.h"

namespace py = pybind11;

namespace fleetocr {
namespace {

using Word = uintptr_t;
constexpr size_t kMostArguments = 6;

// One number for all calls, or a range or a list with a number for each.
std::vector<Word> column_of(py::handle given, size_t count) {
  if (py::isinstance<py::int_>(given)) return std::vector<Word>(count, given.cast<Word>());
  require(py::len(given) == count, "expected a number for each call");
  if (!PyRange_Check(given.ptr())) return given.cast<std::vector<Word>>();
  std::vector<Word> column(count);
  const Word start = given.attr("start").cast<Word>(), step = given.attr("step").cast<Word>();
  for (size_t at = 0; at < count; ++at) column[at] = start + at * step;
  return column;
}

// An int and a pointer each take one register or stack slot, so one signature serves for both.
template <size_t... Place>
Word call(Word function, const std::vector<Word>* columns, size_t at, std::index_sequence<Place...>) {
  return reinterpret_cast<Word (*)(decltype(Word{Place})...)>(function)(columns[Place][at]...);
}

template <size_t... Less>
constexpr auto callers(std::index_sequence<Less...>) {
  return std::array{+[](Word function, const std::vector<Word>* columns, size_t at) {
    return call(function, columns, at, std::make_index_sequence<Less + 1>{});
  }...};
}

// The function takes only pointers and ints. This gives what each call returned, a pointer or else an int.
py::list call_each(Word function, size_t count, const py::sequence& arguments, bool returns_pointer) {
  require(arguments.size() >= 1 && arguments.size() <= kMostArguments, "expected one to six arguments");
  std::vector<std::vector<Word>> columns;
  for (const py::handle argument : arguments) columns.push_back(column_of(argument, count));
  const auto caller = callers(std::make_index_sequence<kMostArguments>{})[columns.size() - 1];
  py::list results(count);
  for (size_t at = 0; at < count; ++at) {
    const Word result = caller(function, columns.data(), at);
    results[at] = returns_pointer ? py::int_(result) : py::int_(static_cast<int>(result));
  }
  return results;
}

py::array_t<uint8_t> judge_glyphs(const ByteArray& with, const ByteArray& without,
                                  const py::array_t<double, py::array::c_style>& boxes,
                                  const py::array_t<bool, py::array::c_style>& solid) {
  const PixelView one = pixel_view(with), other = pixel_view(without);
  require(std::equal(with.shape(), with.shape() + 3, without.shape()), "expected pictures of one shape");
  const py::ssize_t count = solid.size();
  require(boxes.size() == 4 * count, "expected a box for each glyph");
  const double* const sides = boxes.data();
  require(std::all_of(sides, sides + 4 * count, [](double side) { return std::abs(side) < 1e12; }),
          "expected finite boxes");
  py::array_t<uint8_t> verdicts(count);
  uint8_t* const out = verdicts.mutable_data();
  const bool* const is_solid = solid.data();
  {
    const py::gil_scoped_release released;
    GlyphMarks marks(one, other);
    for (py::ssize_t at = 0; at < count; ++at) {
      out[at] = static_cast<uint8_t>(marks.judge(sides + 4 * at, is_solid[at]));
    }
  }
  return verdicts;
}

}  // namespace

void bind_pdf(py::module_& module) {
  using namespace py::literals;
  module.def("call_each", call_each, "function"_a, "count"_a, "arguments"_a, "returns_pointer"_a);
  module.def("judge_glyphs", judge_glyphs, "with_them"_a.noconvert(), "without_them"_a.noconvert(), "boxes"_a,
             "solid"_a);
}

}  // namespace fleetocr
