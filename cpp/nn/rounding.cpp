#include "nn/rounding.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fleetocr {

void round_run(const float* weights, const float* owed, const float* spread, int inputs, int outputs,
               float* rounded) {
  const size_t row = outputs;
  std::vector<float> wanted(row), lowest(2 * row, -kWeightBudget), highest(2 * row, kWeightBudget);
  for (int input = 0; input < inputs; ++input) {
    for (size_t at = 0; at < row; ++at) wanted[at] = weights[input * row + at] + owed[input * row + at];
    for (int earlier = 0; earlier < input; ++earlier) {
      const float share = spread[input * inputs + earlier];
      if (share == 0) continue;
      for (size_t at = 0; at < row; ++at) {
        wanted[at] += share * (weights[earlier * row + at] - rounded[earlier * row + at]);
      }
    }
    const size_t sum = input / 2 % 2 * row;
    for (size_t at = 0; at < row; ++at) {
      float &low = lowest[sum + at], &high = highest[sum + at];
      const float value = std::clamp(std::rint(wanted[at]), std::max(low, -127.0f), std::min(high, 127.0f));
      low -= std::min(value, 0.0f);
      high -= std::max(value, 0.0f);
      rounded[input * row + at] = value;
    }
  }
}

}  // namespace fleetocr
