// The public float kernels. Their arguments are checked here, as in Python that would cost more than a small
// resize does.
#include "image/planes.h"

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace py = pybind11;

namespace fleetocr {
namespace {

// With less to do, a thread takes longer to wake than it saves.
constexpr py::ssize_t kElementsPerThread = 1 << 18;

template <class... Values>
[[noreturn]] void fail(const char* kind, const char* message, const Values&... values) {
  py::set_error(py::module_::import("fleetocr.errors").attr(kind), py::str(message).format(values...));
  throw py::error_already_set();
}

py::array checked_tensor(const char* name, py::handle value) {
  if (!py::isinstance<py::array>(value)) {
    fail("NotATensorError", "{} must be a numpy array; got {}", name, py::type::of(value).attr("__name__"));
  }
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (!py::isinstance<py::array_t<float, 0>>(array)) {
    fail("ElementTypeError", "{} must be float32; got {}", name, array.dtype());
  }
  if (array.ndim() != 4)
    fail("TensorError", "{} must have rank 4 (NCHW); got shape {}", name, array.attr("shape"));
  return array;
}

int64_t checked_size(const char* name, py::handle value) {
  const py::ssize_t size = PyIndex_Check(value.ptr()) ? PyNumber_AsSsize_t(value.ptr(), nullptr) : -1;
  if (size >= 0) return std::min<int64_t>(size, kMaxSide + 1);
  PyErr_Clear();
  fail("TensorError", "{} must be a whole number of 0 or more; got {!r}", name, value);
}

bool overlap(const py::array& a, const py::array& b) {
  const auto bounds = [](const py::array& array) {
    uintptr_t low = reinterpret_cast<uintptr_t>(array.data()), high = low + sizeof(float);
    for (int axis = 0; axis < 4; ++axis) {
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

py::array checked_output(const py::array& x, int64_t height, int64_t width, py::handle given) {
  if (std::max<int64_t>({height, width, x.shape(2), x.shape(3)}) > kMaxSide) {
    fail("TensorError", "the tensor is too large: a side may be at most {}", kMaxSide);
  }
  const py::ssize_t shape[] = {x.shape(0), x.shape(1), static_cast<int>(height), static_cast<int>(width)};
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
  if (overlap(x, out)) fail("TensorError", "out overlaps x");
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

}  // namespace

void bind_planes(py::module_& module) {
  // The rule is given once, as two more arguments would slow a small call by a tenth.
  module.def("plane_kernels", [](int most_threads, py::function thread_count) {
    const ThreadRule rule{most_threads, std::move(thread_count)};
    return py::make_tuple(pad_kernel(rule), resize_kernel(rule));
  });
}

}  // namespace fleetocr
