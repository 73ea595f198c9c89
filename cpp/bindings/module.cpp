#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdlib>

#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace py = pybind11;

namespace fleetocr {
void bind_buffers(py::module_& module);
void bind_image(py::module_& module);
void bind_planes(py::module_& module);
void bind_network(py::module_& module);
void bind_pdf(py::module_& module);
void bind_proof(py::module_& module);
void bind_text(py::module_& module);
}  // namespace fleetocr

PYBIND11_MODULE(_native, module) {
  using namespace fleetocr;
  if (const char* forced = std::getenv("FLEETOCR_ISA"); forced && *forced) use_isa(forced);
  module.def("supported_isas", supported_isas);
  module.def("active_isa", active_isa);
  module.def("use_isa", use_isa, py::arg("name"));
  module.def("prepare_to_throw", prepare_to_throw);
  module.def("stop_workers", stop_workers, py::call_guard<py::gil_scoped_release>());
  bind_buffers(module);
  bind_image(module);
  bind_planes(module);
  bind_network(module);
  bind_pdf(module);
  bind_proof(module);
  bind_text(module);
}
