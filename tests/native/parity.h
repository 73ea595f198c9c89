// Runs a seeded trial on every instruction set of this CPU, real or emulated, and compares each with the
// portable one. The Python tests hold that one to numpy and ONNX Runtime.
#pragma once

#include <functional>
#include <initializer_list>
#include <random>
#include <vector>

#include "image/views.h"

namespace fleetocr::test {

using Values = std::vector<float>;

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  float uniform(float low, float high) {
    return low + (high - low) * static_cast<float>(engine_() >> 8) / (1 << 24);
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  Values values(size_t count, float low = -1, float high = 1) {
    Values result(count);
    for (float& value : result) value = uniform(low, high);
    return result;
  }

  // Turns some values into NaN, infinities, and the largest and smallest floats.
  Values spoiled(Values values);

 private:
  std::mt19937 engine_;
};

// Noise in one of several layouts. Its buffer ends at its last byte, so AddressSanitizer sees any reading
// past it.
struct Picture {
  explicit Picture(Random& random) {
    const int height = random.between(1, 90), width = random.between(1, 200),
              channels = random.one_of({1, 3});
    const ptrdiff_t step = channels + random.one_of({0, 0, 1, 3});
    bytes.resize((height * width - 1) * step + channels);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.between(0, 255));
    view = {bytes.data(), height, width, channels, width * step, step, 1};
    if (random.between(0, 3) == 0) view = {bytes.data(), width, height, channels, step, width * step, 1};
  }

  std::vector<uint8_t> bytes;
  PixelView view;
};

// For trials whose results mean nothing. They must only finish, and satisfy the sanitizers.
constexpr float kAnyResult = -1;

// Defining one registers it. `tolerance` is a share of the largest expected magnitude.
struct Trial {
  Trial(const char* name, float tolerance, std::function<Values(Random&)> run);

  const char* name;
  float tolerance;
  std::function<Values(Random&)> run;
};

}  // namespace fleetocr::test
