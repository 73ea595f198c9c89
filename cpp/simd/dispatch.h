// The run-time choice among instruction sets.
#pragma once

#include <string>
#include <vector>

#include "simd/targets.h"

namespace fleetocr {

// The sets that this build holds and this CPU runs, slowest first.
std::vector<std::string> supported_isas();

// The set in use: the fastest supported one, until use_isa() names another.
std::string active_isa();
int active_isa_index();

// Throws std::invalid_argument for a set that is not supported.
void use_isa(const std::string& name);

template <class Function, class... Others>
Function* for_active_isa(Function* first, Others*... others) {
  Function* const versions[] = {first, others...};
  return versions[active_isa_index()];
}

}  // namespace fleetocr

#define FLEETOCR_NEXT_VERSION(isa, name) , ::fleetocr::isa::name

// The active set's version of a function that FLEETOCR_PER_ISA declared.
#define FLEETOCR_DISPATCH(name) \
  ::fleetocr::for_active_isa(::fleetocr::portable::name FLEETOCR_VECTOR_ISAS(FLEETOCR_NEXT_VERSION, name))
