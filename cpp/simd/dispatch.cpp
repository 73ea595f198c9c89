#include "simd/dispatch.h"

#include <atomic>
#include <cstdint>
#include <iterator>
#include <stdexcept>

#if defined(FLEETOCR_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(FLEETOCR_X86)
#include <cpuid.h>
#elif defined(FLEETOCR_ARM) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace fleetocr {
namespace {

#if defined(FLEETOCR_X86)

struct Cpuid {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Cpuid cpuid(uint32_t leaf, uint32_t subleaf) {
  Cpuid r;
#if defined(_MSC_VER)
  __cpuidex(reinterpret_cast<int*>(&r), leaf, subleaf);
#else
  __cpuid_count(leaf, subleaf, r.eax, r.ebx, r.ecx, r.edx);
#endif
  return r;
}

// The register files that the operating system saves across a context switch.
uint32_t saved_registers() {
#if defined(_MSC_VER)
  return static_cast<uint32_t>(_xgetbv(0));
#else
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#endif
}

bool all_set(uint32_t word, uint32_t bits) { return (word & bits) == bits; }

bool runs_avx2() {
  constexpr uint32_t kFma = 1u << 12, kOsxsave = 1u << 27, kAvx = 1u << 28, kAvx2 = 1u << 5, kYmm = 0x6;
  return cpuid(0, 0).eax >= 7 && all_set(cpuid(1, 0).ecx, kFma | kOsxsave | kAvx) &&
         all_set(saved_registers(), kYmm) && all_set(cpuid(7, 0).ebx, kAvx2);
}

bool runs_avxvnni() {
  constexpr uint32_t kAvxVnni = 1u << 4;
  return runs_avx2() && cpuid(7, 0).eax >= 1 && all_set(cpuid(7, 1).eax, kAvxVnni);
}

bool runs_avx512vnni() {
  constexpr uint32_t kF = 1u << 16, kDq = 1u << 17, kBw = 1u << 30, kVl = 1u << 31, kVnni = 1u << 11;
  constexpr uint32_t kZmm = 0xe0;
  return runs_avx2() && all_set(saved_registers(), kZmm) && all_set(cpuid(7, 0).ebx, kF | kDq | kBw | kVl) &&
         all_set(cpuid(7, 0).ecx, kVnni);
}

// Its instructions run on others too, but it is faster only with Zen's pipes. "Auth" starts AMD's name.
bool runs_avx512zen() {
  constexpr uint32_t kVbmi = 1u << 1, kAuth = 0x68747541;
  return runs_avx512vnni() && all_set(cpuid(7, 0).ecx, kVbmi) && cpuid(0, 0).ebx == kAuth;
}

#elif defined(FLEETOCR_ARM)

bool runs_neondot() {
#if defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#elif defined(__APPLE__)
  return true;
#else
  return false;
#endif
}

#endif

struct Isa {
  const char* name;
  bool supported;
};

#define FLEETOCR_NEXT_ISA(isa, unused) \
  , { #isa, runs_##isa() }
const Isa kIsas[] = {{"portable", true} FLEETOCR_VECTOR_ISAS(FLEETOCR_NEXT_ISA, )};

int fastest_supported() {
  int index = static_cast<int>(std::size(kIsas)) - 1;
  while (!kIsas[index].supported) --index;
  return index;
}

std::atomic<int> active{fastest_supported()};

}  // namespace

std::vector<std::string> supported_isas() {
  std::vector<std::string> names;
  for (const Isa& isa : kIsas) {
    if (isa.supported) names.emplace_back(isa.name);
  }
  return names;
}

int active_isa_index() { return active.load(std::memory_order_relaxed); }

std::string active_isa() { return kIsas[active_isa_index()].name; }

void use_isa(const std::string& name) {
  for (const Isa& isa : kIsas) {
    if (isa.supported && name == isa.name) {
      active = static_cast<int>(&isa - kIsas);
      return;
    }
  }
  std::string choices;
  for (const std::string& choice : supported_isas()) choices += (choices.empty() ? "" : ", ") + choice;
  throw std::invalid_argument("this CPU has no instruction set '" + name + "'; FLEETOCR_ISA may be " +
                              choices);
}

}  // namespace fleetocr
