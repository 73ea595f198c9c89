// Usage: parity SEEDS [ISA]. It fails unless ISA, if given, is the set that this CPU chooses.
#include "parity.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>

#include "simd/dispatch.h"

namespace fleetocr::test {
namespace {

std::vector<const Trial*>& trials() {
  static std::vector<const Trial*> all;
  return all;
}

float relative_error(const Values& expected, const Values& actual) {
  if (expected.size() != actual.size()) return INFINITY;
  float largest = 1e-3f, error = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!std::isfinite(expected[i] - actual[i])) return INFINITY;
    largest = std::max(largest, std::abs(expected[i]));
    error = std::max(error, std::abs(expected[i] - actual[i]));
  }
  return error / largest;
}

bool passes(const Trial& trial, int seeds) {
  float worst = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    Values expected;
    for (const std::string& isa : supported_isas()) {
      use_isa(isa);
      Random random(seed);
      const Values actual = trial.run(random);
      if (trial.tolerance == kAnyResult) continue;
      if (isa == "portable") expected = actual;
      worst = std::max(worst, relative_error(expected, actual));
      if (worst > trial.tolerance) {
        std::printf("FAILED %s on %s, seed %d: off by %g\n", trial.name, isa.c_str(), seed, worst);
        return false;
      }
    }
  }
  std::printf("ok %s (%.1g)\n", trial.name, worst);
  return true;
}

}  // namespace

Values Random::spoiled(Values values) {
  using Limits = std::numeric_limits<float>;
  for (float& value : values) {
    if (between(0, 15) == 0)
      value = one_of({NAN, INFINITY, -INFINITY, Limits::max(), Limits::lowest(), Limits::denorm_min()});
  }
  return values;
}

Trial::Trial(const char* name, float tolerance, std::function<Values(Random&)> run)
    : name(name), tolerance(tolerance), run(run) {
  trials().push_back(this);
}

}  // namespace fleetocr::test

int main(int count, char** arguments) {
  using namespace fleetocr;
  for (const std::string& isa : supported_isas()) std::printf("[%s] ", isa.c_str());
  std::puts("");
  if (count < 2 || (count > 2 && active_isa() != arguments[2])) {
    std::puts("FAILED: expected a number of seeds, and perhaps the last of those sets");
    return 1;
  }
  bool passed = true;
  for (const test::Trial* trial : test::trials()) passed &= test::passes(*trial, std::stoi(arguments[1]));
  return passed ? 0 : 1;
}
