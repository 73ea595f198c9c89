// Memory that passes between numpy, ONNX Runtime and the kernels.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <vector>

namespace py = pybind11;

namespace fleetocr {

void bind_buffers(py::module_& module) {
  using namespace py::literals;
  module.def(
      "view_memory",
      [](uintptr_t address, const std::vector<py::ssize_t>& shape, const py::dtype& dtype,
         const py::object& owner, bool writable) {
        // An empty tensor has no address, for which pybind11 allocates an empty array.
        py::array view(dtype, shape, reinterpret_cast<void*>(address), owner);
        if (!writable) view.attr("setflags")(false);
        return view;
      },
      "address"_a, "shape"_a, "dtype"_a, "owner"_a, "writable"_a);
  module.def("never_free", [](py::handle object) { object.inc_ref(); });
}

}  // namespace fleetocr
