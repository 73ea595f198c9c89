cmake_minimum_required(VERSION 3.20)
project(fleetocr LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# pybind11 would turn on link-time optimisation, which may move code between instruction sets.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Threads REQUIRED)
include_directories(cpp)
if(NOT MSVC)
  # Contraction would let a result depend on which unrolled copy of a loop computed it.
  add_compile_options(-Wall -Wextra -ffp-contract=off)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS cpp/*.simd.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM core_sources ${kernel_sources} ${binding_sources})

add_library(fleetocr_core STATIC ${core_sources})
target_link_libraries(fleetocr_core PUBLIC Threads::Threads)

# Compiles every *.simd.cpp once more, into the namespace fleetocr::<name>.
function(add_instruction_set name)
  cmake_parse_arguments(flags "" "" "GNU;MSVC" ${ARGN})
  add_library(kernels_${name} OBJECT ${kernel_sources})
  target_compile_definitions(kernels_${name} PRIVATE FLEETOCR_TARGET=${name} FLEETOCR_TARGET_${name})
  if(MSVC)
    target_compile_options(kernels_${name} PRIVATE ${flags_MSVC})
  else()
    target_compile_options(kernels_${name} PRIVATE ${flags_GNU})
  endif()
  target_sources(fleetocr_core PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 GNU -mavx2 -mfma MSVC /arch:AVX2)
  add_instruction_set(avxvnni GNU -mavx2 -mfma -mavxvnni MSVC /arch:AVX2)
  set(avx512 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
  add_instruction_set(avx512vnni GNU ${avx512} MSVC /arch:AVX512)
  add_instruction_set(avx512zen GNU ${avx512} -mavx512vbmi MSVC /arch:AVX512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  add_instruction_set(neondot GNU -march=armv8.2-a+dotprod)
endif()

if(FLEETOCR_NATIVE_TESTS)
  add_subdirectory(tests/native)
  return()
endif()

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_native ${binding_sources})
target_link_libraries(_native PRIVATE fleetocr_core)
install(TARGETS _native LIBRARY DESTINATION fleetocr)
