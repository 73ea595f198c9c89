// The instruction sets that each *.simd.cpp is compiled for. CMakeLists.txt holds their compiler flags.
#pragma once

#if defined(__x86_64__) || defined(_M_X64)
#define FLEETOCR_X86 1
#define FLEETOCR_VECTOR_ISAS(X, ...) \
  X(avx2, __VA_ARGS__) X(avxvnni, __VA_ARGS__) X(avx512vnni, __VA_ARGS__) X(avx512zen, __VA_ARGS__)
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FLEETOCR_ARM 1
#define FLEETOCR_VECTOR_ISAS(X, ...) X(neondot, __VA_ARGS__)
#else
#define FLEETOCR_VECTOR_ISAS(X, ...)
#endif

#define FLEETOCR_DECLARE_IN(isa, ...) \
  namespace isa {                     \
  __VA_ARGS__                         \
  }

// Declares functions once in each set's namespace. Use it directly inside namespace fleetocr.
#define FLEETOCR_PER_ISA(...) \
  FLEETOCR_DECLARE_IN(portable, __VA_ARGS__) FLEETOCR_VECTOR_ISAS(FLEETOCR_DECLARE_IN, __VA_ARGS__)
