#include "nn/network.h"

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>

#include "bindings/pixels.h"
#include "bindings/quads.h"
#include "nn/lines.h"
#include "nn/rounding.h"
#include "nn/schedule.h"
#include "require.h"

namespace py = pybind11;
using namespace py::literals;

namespace fleetocr {
namespace {

template <class T>
using Dense = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> elements(const Dense<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

Matrix make_matrix(const py::array& values, const std::optional<Dense<float>>& scales,
                   const Dense<float>& bias, const std::string& activation, float low, float high, float gain,
                   float offset) {
  Matrix matrix = scales ? Matrix(elements(Dense<int8_t>(values)), elements(*scales), elements(bias))
                         : Matrix(elements(Dense<float>(values)), elements(bias));
  constexpr std::array kNames{"none", "clamp", "gelu", "sigmoid", "swish", "hard_swish"};
  const auto name = std::ranges::find(kNames, activation);
  require(name != kNames.end(), "unknown activation");
  matrix.set_activation({static_cast<Activation::Kind>(name - kNames.begin()), low, high, gain, offset});
  return matrix;
}

Dense<float> rounded_run(const Dense<float>& weights, const Dense<float>& owed, const Dense<float>& spread) {
  require(weights.ndim() == 2 && weights.shape(0) <= kNarrowRun, "the weights are not one run");
  const py::ssize_t inputs = weights.shape(0), outputs = weights.shape(1);
  require(owed.size() == weights.size() && spread.size() == inputs * inputs, "the sizes do not fit the run");
  Dense<float> rounded({inputs, outputs});
  round_run(weights.data(), owed.data(), spread.data(), inputs, outputs, rounded.mutable_data());
  return rounded;
}

Window make_window(std::array<int, 2> size, std::array<int, 2> stride, std::array<int, 2> dilation,
                   std::array<int, 4> pads) {
  return {{size[0], stride[0], dilation[0], pads[0], pads[2]},
          {size[1], stride[1], dilation[1], pads[1], pads[3]}};
}

Schedule make_schedule(const Network& network, int height, int width, int threads) {
  const py::gil_scoped_release unlocked;
  return {network, height, width, threads};
}

Dense<float> run_schedule(const Schedule& schedule, const Dense<float>& input, Dense<uint8_t> workspace,
                          const py::function& poll) {
  const Map in = schedule.input(), out = schedule.output();
  require(input.ndim() == 3 && input.shape(0) == in.height && input.shape(1) == in.width &&
              input.shape(2) == in.channels,
          "the input is not of the scheduled size");
  require(static_cast<size_t>(workspace.size()) >= schedule.workspace_bytes(), "the workspace is too small");
  Dense<float> output({out.height, out.width, out.channels});
  float* const result = output.mutable_data();
  std::byte* const memory = reinterpret_cast<std::byte*>(workspace.mutable_data());
  {
    const py::gil_scoped_release unlocked;
    schedule.run(input.data(), result, memory, [&] {
      const py::gil_scoped_acquire locked;
      poll();
    });
  }
  return output;
}

CtcHead make_head(const Matrix& projection, const std::optional<Dense<bool>>& allowed,
                  std::tuple<int, int, int, float> rare) {
  require(!allowed || allowed->size() == projection.weights().outputs, "allowed needs a flag for each class");
  const py::gil_scoped_release unlocked;
  return {projection,
          allowed ? allowed->data() : nullptr,
          {get<0>(rare), get<1>(rare), get<2>(rare), get<3>(rare)}};
}

Dense<float> run_head(const CtcHead& head, const Dense<float>& features, int threads) {
  require(features.ndim() == 2 && features.shape(1) == head.inputs(), "the features do not fit the head");
  const py::ssize_t frames = features.shape(0);
  Dense<float> result({frames, kFrameFields});
  Frame* const summaries = reinterpret_cast<Frame*>(result.mutable_data());
  {
    const py::gil_scoped_release unlocked;
    head.run(features.data(), frames, threads, summaries);
  }
  return result;
}

py::list frames_of_crops(const Network& network, const CtcHead& head, const ByteArray& pixels,
                         const Numbers& quads, const std::vector<int>& widths,
                         std::tuple<int, int, float, float> form, int threads) {
  const PixelView view = pixel_view(pixels);
  std::vector<Crop> crops;
  for (const Corners& corners : lines_of(quads, widths)) {
    const int width = widths[crops.size()];
    copy_quad(corners[0], crops.emplace_back(Crop{{}, width}).quad);
  }
  std::vector<std::vector<Frame>> lines;
  {
    const py::gil_scoped_release unlocked;
    lines = read_crops(network, head, view, crops, {get<0>(form), get<1>(form), get<2>(form), get<3>(form)},
                       threads);
  }
  py::list result;
  for (const auto& frames : lines) {
    result.append(
        Dense<float>({std::ssize(frames), kFrameFields}, reinterpret_cast<const float*>(frames.data())));
  }
  return result;
}

}  // namespace

void bind_network(py::module_& module) {
  module.attr("NARROW_RUN") = kNarrowRun;
  module.attr("WEIGHT_BUDGET") = kWeightBudget;
  module.def("round_run", rounded_run, "weights"_a, "owed"_a, "spread"_a);
  py::class_<Matrix>(module, "Matrix")
      .def(py::init(&make_matrix), "values"_a, "scales"_a, "bias"_a, "activation"_a, "low"_a, "high"_a,
           "gain"_a, "offset"_a);
  py::class_<Window>(module, "Window")
      .def(py::init(&make_window), "size"_a, "stride"_a, "dilation"_a, "pads"_a);
  py::class_<Network>(module, "Network")
      .def(py::init<int>(), "input_channels"_a)
      .def_readonly_static("INPUT", &Network::kInput)
      .def("add_convolution", &Network::add_convolution, "source"_a, "window"_a, "chain"_a, "residual"_a,
           "addend"_a)
      .def("add_winograd", &Network::add_winograd, "source"_a, "parts"_a)
      .def("add_depthwise", &Network::add_depthwise, "source"_a, "window"_a, "taps"_a)
      .def("add_normalize", &Network::add_normalize, "source"_a, "gains"_a, "epsilon"_a)
      .def("add_attention", &Network::add_attention, "source"_a, "heads"_a)
      .def("add_pool", &Network::add_pool, "source"_a, "window"_a, "average"_a)
      .def("add_global_average", &Network::add_global_average, "source"_a)
      .def("add_merge", &Network::add_merge, "terms"_a)
      .def("add_enlarge_twice", &Network::add_enlarge_twice, "source"_a)
      .def("add_depth_to_space", &Network::add_depth_to_space, "source"_a, "zoom"_a, "trim"_a);
  py::class_<Schedule>(module, "Schedule")
      .def(py::init(&make_schedule), "network"_a, "height"_a, "width"_a, "threads"_a, py::keep_alive<1, 2>())
      .def_property_readonly("workspace_bytes", &Schedule::workspace_bytes)
      .def("run", run_schedule, "input"_a, "workspace"_a.noconvert(), "poll"_a);
  py::class_<CtcHead>(module, "CtcHead")
      .def(py::init(&make_head), "projection"_a, "allowed"_a, "rare"_a = std::tuple(0, 0, 0, 0.0f))
      .def("run", run_head, "features"_a, "threads"_a);
  module.def("read_crops", frames_of_crops, "network"_a, "head"_a, "pixels"_a.noconvert(), "quads"_a,
             "widths"_a, "form"_a, "threads"_a);
}

}  // namespace fleetocr
