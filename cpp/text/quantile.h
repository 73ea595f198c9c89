#pragma once

#include <algorithm>
#include <vector>

namespace fleetocr {

// The value that this share of them lies under. There must be one, and they are reordered.
template <class T>
T quantile(std::vector<T>& values, float share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(static_cast<double>(share) * values.size());
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace fleetocr
