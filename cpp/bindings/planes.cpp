// The public float kernels. Their arguments are checked here, as in Python that would cost more than a small
// resize does.
#include "image/planes.h"

#include <pybind11/numpy.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace py = pybind11;

namespace fleetocr {
namespace {

// With less to do, a thread takes longer to wake than it saves.
constexpr py::ssize_t kElementsPerThread = 1 << 16;

template <class... Values>
[[noreturn]] void fail(const char* kind, const char* message, const Values&... values) {
  py::set_error(py::module_::import("fleetocr.errors").attr(kind), py::str(message).format(values...));
  throw py::error_already_set();
}

template <class Element>
py::array checked_array(const char* name, py::handle value, int rank, const char* axes) {
  if (!py::isinstance<py::array>(value)) {
    fail("NotATensorError", "{} must be a numpy array; got {}", name, py::type::of(value).attr("__name__"));
  }
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (!py::isinstance<py::array_t<Element, 0>>(array)) {
    fail("ElementTypeError", "{} must be {}; got {}", name, py::dtype::of<Element>(), array.dtype());
  }
  if (array.ndim() != rank)
    fail("TensorError", "{} must have rank {} ({}); got shape {}", name, rank, axes, array.attr("shape"));
  return array;
}

py::array checked_tensor(const char* name, py::handle value) {
  return checked_array<float>(name, value, 4, "NCHW");
}

int64_t checked_size(const char* name, py::handle value) {
  const py::ssize_t size = PyIndex_Check(value.ptr()) ? PyNumber_AsSsize_t(value.ptr(), nullptr) : -1;
  if (size >= 0) return std::min<int64_t>(size, kMaxSide + 1);
  PyErr_Clear();
  fail("TensorError", "{} must be a whole number of 0 or more; got {!r}", name, value);
}

bool overlap(const py::array& a, const py::array& b) {
  const auto bounds = [](const py::array& array) {
    uintptr_t low = reinterpret_cast<uintptr_t>(array.data()), high = low + array.itemsize();
    for (int axis = 0; axis < array.ndim(); ++axis) {
      (array.strides(axis) < 0 ? low : high) += (array.shape(axis) - 1) * array.strides(axis);
    }
    return std::pair(low, high);
  };
  if (a.size() == 0 || b.size() == 0) return false;
  const auto [a_low, a_high] = bounds(a);
  const auto [b_low, b_high] = bounds(b);
  return a_low < b_high && b_low < a_high &&
         py::module_::import("numpy").attr("shares_memory")(a, b).cast<bool>();
}

// `x` is a tensor, or a picture that becomes a batch of one.
py::array checked_output(const py::array& x, int64_t height, int64_t width, py::handle given) {
  const bool is_picture = x.ndim() == 3;
  if (std::max<int64_t>({height, width, x.shape(2), x.shape(is_picture ? 0 : 3), is_picture * x.shape(1)}) >
      kMaxSide) {
    fail("TensorError", "the tensor is too large: a side may be at most {}", kMaxSide);
  }
  const py::ssize_t shape[] = {is_picture ? 1 : x.shape(0), x.shape(is_picture ? 2 : 1),
                               static_cast<int>(height), static_cast<int>(width)};
  const auto printable_shape = [&] { return py::make_tuple(shape[0], shape[1], height, width); };
  if (given.is_none()) {
    double bytes = sizeof(float);
    for (const py::ssize_t size : shape) bytes *= std::max(static_cast<double>(size), 1.0);
    if (bytes > PTRDIFF_MAX / 2) fail("TensorError", "a result of shape {} is too large", printable_shape());
    return py::array_t<float>(shape);
  }
  const py::array out = checked_tensor("out", given);
  if (!std::equal(shape, shape + 4, out.shape())) {
    fail("TensorError", "out must have shape {}; got {}", printable_shape(), out.attr("shape"));
  }
  if (!out.writeable()) fail("TensorError", "out is read-only");
  if (overlap(x, out)) fail("TensorError", "out overlaps {}", is_picture ? "pixels" : "x");
  return out;
}

// How to read a `threads` option. `resolve` turns it into a count or refuses it, but costs more than a small
// kernel does, so it is not called when the answer is plain.
struct ThreadRule {
  int most;
  py::function resolve;

  int count(py::handle option, py::ssize_t elements) const {
    const py::ssize_t useful = std::max<py::ssize_t>(elements / kElementsPerThread, 1);
    if (useful == 1 && option.is_none()) return 1;
    py::ssize_t allowed = PyLong_CheckExact(option.ptr()) ? PyNumber_AsSsize_t(option.ptr(), nullptr) : 0;
    if (allowed < 1 || allowed > most) allowed = resolve(option).cast<int>();
    return static_cast<int>(std::min(useful, allowed));
  }
};

PlaneStack plane_stack(const py::array& x) {
  return {static_cast<std::byte*>(const_cast<void*>(x.data())),
          x.shape(0),
          x.shape(1),
          static_cast<int>(x.shape(2)),
          static_cast<int>(x.shape(3)),
          x.strides(0),
          x.strides(1),
          x.strides(2),
          x.strides(3)};
}

template <class Kernel>
py::array run(const py::array& x, const py::array& out, const ThreadRule& rule, py::handle threads,
              Kernel kernel) {
  const PlaneStack from = plane_stack(x), to = plane_stack(out);
  const int count = rule.count(threads, x.size() + out.size());
  {
    const py::gil_scoped_release released;
    kernel(from, to, count);
  }
  return out;
}

using Value = py::handle;

py::cpp_function pad_kernel(const ThreadRule& rule) {
  return [rule](Value tensor, Value pad_h, Value pad_w, float value, Value out, Value threads) {
    const py::array x = checked_tensor("x", tensor);
    const int64_t height = x.shape(2) + checked_size("pad_h", pad_h),
                  width = x.shape(3) + checked_size("pad_w", pad_w);
    return run(x, checked_output(x, height, width, out), rule, threads,
               [=](auto& from, auto& to, int count) { pad_hw_end(from, to, value, count); });
  };
}

py::cpp_function resize_kernel(const ThreadRule& rule) {
  return [rule](Value tensor, Value out_h, Value out_w, Value given, Value threads) {
    const py::array x = checked_tensor("x", tensor);
    const py::array out =
        checked_output(x, checked_size("out_h", out_h), checked_size("out_w", out_w), given);
    if (out.size() > 0 && x.size() == 0)
      fail("TensorError", "x has no pixels to resize: its shape is {}", x.attr("shape"));
    return run(x, out, rule, threads, resize_bilinear);
  };
}

// A number for each channel. One number, however often it is repeated, serves any count of channels.
std::vector<double> checked_levels(const char* name, Value given, py::ssize_t channels) {
  std::vector<double> values;
  const auto take = [&](Value item) {
    const double value = PyFloat_AsDouble(item.ptr());
    values.push_back(PyErr_Occurred() ? NAN : value);
    PyErr_Clear();
  };
  if (const auto items = py::reinterpret_steal<py::object>(PySequence_Tuple(given.ptr()))) {
    for (const Value item : items) take(item);
  } else {
    PyErr_Clear();
    take(given);
  }
  const auto all = [&](auto test) { return std::all_of(values.begin(), values.end(), test); };
  if (!values.empty() && all([&](double value) { return value == values[0]; }))
    values.resize(channels, +values[0]);
  if (std::ssize(values) != channels || !all([](double value) { return std::isfinite(value); })) {
    fail("TensorError", "{} must be a finite number, or one for each of {} channels; got {!r}", name,
         channels, given);
  }
  return values;
}

std::vector<ChannelSource> channel_sources(int channels, Value mean, Value deviation, bool bgr) {
  const auto means = checked_levels("mean", mean, channels),
             deviations = checked_levels("std", deviation, channels);
  std::vector<ChannelSource> sources(channels);
  for (int c = 0; c < channels; ++c) {
    if (std::abs(deviations[c]) * FLT_MAX <= 1 + std::abs(means[c]))
      fail("TensorError", "std must not be 0, or so near it that the result overflows; got {!r}", deviation);
    sources[c] = {bgr && channels >= 3 && c < 3 ? 2 - c : c, static_cast<float>(1 / (255 * deviations[c])),
                  static_cast<float>(-means[c] / deviations[c])};
  }
  return sources;
}

py::cpp_function prepare_kernel(const ThreadRule& rule) {
  return [rule](Value picture, Value out_h, Value out_w, Value mean, Value deviation, bool bgr, Value pad_h,
                Value pad_w, Value given, Value threads) {
    const py::array x = checked_array<uint8_t>("pixels", picture, 3, "height x width x channels");
    const int64_t height = checked_size("out_h", out_h), width = checked_size("out_w", out_w);
    const py::array out =
        checked_output(x, height + checked_size("pad_h", pad_h), width + checked_size("pad_w", pad_w), given);
    if (x.size() == 0 && (x.shape(2) == 0 || height * width > 0))
      fail("TensorError", "there are no pixels to resize: their shape is {}", x.attr("shape"));
    const auto side = [&](int axis) { return static_cast<int>(x.shape(axis)); };
    const PixelView from{static_cast<const uint8_t*>(x.data()),
                         side(0),
                         side(1),
                         side(2),
                         x.strides(0),
                         x.strides(1),
                         x.strides(2)};
    const std::vector<ChannelSource> sources = channel_sources(from.channels, mean, deviation, bgr);
    const PlaneStack to = plane_stack(out);
    const int count = rule.count(threads, 4 * out.size());
    {
      const py::gil_scoped_release released;
      prepare_image(from, sources.data(), static_cast<int>(height), static_cast<int>(width), to, count);
    }
    return out;
  };
}

}  // namespace

void bind_planes(py::module_& module) {
  // The rule is given once, as two more arguments would slow a small call by a tenth.
  module.def("plane_kernels", [](int most_threads, py::function thread_count) {
    const ThreadRule rule{most_threads, std::move(thread_count)};
    return py::make_tuple(pad_kernel(rule), resize_kernel(rule), prepare_kernel(rule));
  });
}

}  // namespace fleetocr
