#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "bindings/pixels.h"
#include "bindings/quads.h"
#include "image/grey.h"
#include "parallel/pool.h"
#include "require.h"
#include "simd/dispatch.h"
#include "text/boxes.h"
#include "text/covering.h"
#include "text/ctc.h"
#include "text/leaders.h"
#include "text/looks.h"

namespace py = pybind11;

namespace fleetocr {
namespace {

template <class T>
using Dense = py::array_t<T, py::array::c_style>;

int extent(const py::array& array, int rank, int axis) {
  if (array.ndim() != rank || array.shape(axis) > std::numeric_limits<int>::max() / 2) {
    throw py::value_error("expected an array of rank " + std::to_string(rank) + " with sides under 2^30");
  }
  return static_cast<int>(array.shape(axis));
}

template <class Level>
Levels<Level> heat_map(const Dense<Level>& heat) {
  return {heat.data(), extent(heat, 2, 0), extent(heat, 2, 1), heat.shape(1)};
}

template <class Function>
auto without_gil(Function function) {
  py::gil_scoped_release released;
  return function();
}

template <class Kind>
py::tuple quads_and_scores(const std::vector<Kind>& boxes) {
  const py::ssize_t count = std::ssize(boxes);
  Dense<float> quads({count, py::ssize_t{4}, py::ssize_t{2}}), scores(count);
  float *coordinate = quads.mutable_data(), *score = scores.mutable_data();
  for (const Box& box : boxes) {
    *score++ = box.score;
    for (const auto [x, y] : box.rectangle.corners()) {
      *coordinate++ = static_cast<float>(x);
      *coordinate++ = static_cast<float>(y);
    }
  }
  return py::make_tuple(quads, scores);
}

template <class Level>
py::tuple find_lines(const Dense<Level>& heat, float threshold, float min_score, std::optional<float> unclip,
                     int threads) {
  const Levels<Level> map = heat_map(heat);
  const std::vector<LineBox> boxes = without_gil([&] {
    std::vector<LineBox> cores = line_boxes(map, threshold, min_score, threads);
    for (size_t at = 0; unclip && at < cores.size(); ++at) grow_core(cores[at], map, threshold, *unclip);
    return cores;
  });
  Dense<float> bends({std::ssize(boxes), py::ssize_t{kBends}});
  float* bend = bends.mutable_data();
  for (const LineBox& box : boxes) bend = std::copy(box.bends.begin(), box.bends.end(), bend);
  return quads_and_scores(boxes) + py::make_tuple(bends);
}

py::tuple find_words(const Dense<float>& heat, float threshold, float link_threshold, float min_score) {
  require(extent(heat, 3, 2) == 2, "expected two scores for each pixel");
  const HeatMap map{heat.data(), extent(heat, 3, 0), extent(heat, 3, 1), 2 * heat.shape(1)};
  return quads_and_scores(without_gil([&] { return word_boxes(map, threshold, link_threshold, min_score); }));
}

py::tuple cover(const Numbers& quads, const Numbers& points) {
  require(extent(points, 2, 1) == 2, "a point must have two coordinates");
  const std::vector<Cover> covers =
      covering(corners_of(quads),
               {reinterpret_cast<const Position*>(points.data()), static_cast<size_t>(points.shape(0))});
  Dense<py::ssize_t> inner(std::ssize(covers)), outer(std::ssize(covers));
  std::ranges::transform(covers, inner.mutable_data(), &Cover::point);
  std::ranges::transform(covers, outer.mutable_data(), &Cover::quad);
  return py::make_tuple(inner, outer);
}

py::tuple quad_sizes(const Numbers& quads) {
  const auto all = corners_of(quads);
  Dense<float> lengths(std::ssize(all)), heights(std::ssize(all));
  float *length = lengths.mutable_data(), *height = heights.mutable_data();
  for (const auto& [a, b, c, d] : all) {
    const auto side = [](const float* from, const float* to, const float* also_from, const float* also_to) {
      const auto mean = [&](int axis) {
        return (to[axis] - from[axis] + also_to[axis] - also_from[axis]) / 2;
      };
      return std::max(std::hypot(mean(0), mean(1)), 1.0f);
    };
    *length++ = side(a, b, d, c), *height++ = side(a, d, b, c);
  }
  return py::make_tuple(lengths, heights);
}

Dense<float> plan(const Numbers& boxes, float overhead) {
  require(extent(boxes, 2, 1) == 5, "expected four sides and a zoom");
  require(is_finite(boxes), "a box must be finite");
  const Look* const first = reinterpret_cast<const Look*>(boxes.data());
  const std::vector<Look> looks =
      without_gil([&] { return plan_looks({first, first + boxes.shape(0)}, overhead); });
  return Dense<float>({std::ssize(looks), py::ssize_t{5}}, reinterpret_cast<const float*>(looks.data()));
}

py::list leaders_of(const ByteArray& pixels, const Numbers& quads, const std::vector<int>& widths,
                    int threads) {
  const PixelView view = pixel_view(pixels);
  const auto lines = lines_of(quads, widths);
  std::vector<Leaders> found(lines.size());
  without_gil([&] {
    parallel_for(static_cast<int>(lines.size()), threads,
                 [&](int at, int) { found[at] = find_leaders(view, lines[at], widths[at]); });
  });
  py::list rows;
  for (size_t at = 0; at < found.size(); ++at) {
    const auto& [leaders, letters] = found[at];
    if (leaders.empty()) continue;
    py::list spans, slopes;
    for (const auto [begin, end, slope] : leaders)
      spans.append(py::make_tuple(begin, end)), slopes.append(slope);
    rows.append(py::make_tuple(at, spans, Dense<int>(std::ssize(letters), letters.data()), slopes));
  }
  return rows;
}

Dense<float> sample_lines(const ByteArray& pixels, const Numbers& quads, const std::vector<int>& widths,
                          int rows, int threads) {
  const PixelView view = pixel_view(pixels);
  const auto lines = lines_of(quads, widths);
  std::vector<py::ssize_t> starts{0};
  for (const int width : widths) starts.push_back(starts.back() + width);
  Dense<float> strips({py::ssize_t{rows}, starts.back()});
  float* const levels = strips.mutable_data();
  without_gil([&] {
    parallel_for(static_cast<int>(lines.size()), threads, [&](int at, int) {
      warp_grey(view, lines[at], rows, widths[at], levels + starts[at], starts.back());
    });
  });
  return strips;
}

Dense<float> summarize(const Dense<float>& probabilities, const std::optional<Dense<bool>>& allowed,
                       int space_class) {
  const int count = extent(probabilities, 2, 0), classes = extent(probabilities, 2, 1);
  require(space_class >= 0 && space_class < classes, "space_class is not a class");
  require(!allowed || extent(*allowed, 1, 0) == classes, "allowed needs one flag per class");
  Dense<float> result({py::ssize_t{count}, kFrameFields});
  Frame* const frames = reinterpret_cast<Frame*>(result.mutable_data());
  without_gil([&] {
    const auto weights =
        allowed ? std::vector<float>(allowed->data(), allowed->data() + classes) : std::vector(classes, 1.0f);
    FLEETOCR_DISPATCH(summarize_frames)(probabilities.data(), weights.data(), classes, space_class, frames,
                                        count);
  });
  return result;
}

// This keeps the GIL, because it takes less time than handing it over would.
}  // namespace

void bind_text(py::module_& module) {
  using namespace py::literals;
  module.attr("BENDS") = kBends;
  module.def("line_boxes", find_lines<float>, "heat"_a, py::kw_only(), "threshold"_a, "min_score"_a,
             "unclip"_a = py::none(), "threads"_a = 1);
  module.def("line_boxes", find_lines<uint8_t>, "heat"_a, py::kw_only(), "threshold"_a, "min_score"_a,
             "unclip"_a = py::none(), "threads"_a = 1);
  module.def("word_boxes", find_words, "heat"_a, py::kw_only(), "threshold"_a, "link_threshold"_a,
             "min_score"_a);
  module.def("covering", cover, "quads"_a, "points"_a);
  module.def("quad_sizes", quad_sizes, "quads"_a);
  module.def("plan_looks", plan, "boxes"_a, "overhead"_a);
  module.attr("LEADER_COLUMNS_PER_HEIGHT") = kLeaderColumnsPerHeight;
  module.def("find_leaders", leaders_of, "pixels"_a.noconvert(), "quads"_a, "widths"_a, "threads"_a);
  module.def("sample_lines", sample_lines, "pixels"_a.noconvert(), "quads"_a, "widths"_a, "rows"_a,
             "threads"_a);
  module.def("summarize_frames", summarize, "probabilities"_a, "allowed"_a, "space_class"_a);
}

}  // namespace fleetocr
