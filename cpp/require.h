// The check on what comes from outside: a caller's arguments, or layers from a file that may be damaged.
#pragma once

#include <stdexcept>

namespace fleetocr {

// Python sees a ValueError.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace fleetocr
