// Plain loops, which the compiler vectorises for each set.
#include "text/edges.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

FLEETOCR_INLINE uint8_t step_at(const uint8_t* row, const uint8_t* below, int stride, ptrdiff_t i) {
  const uint8_t across = greater(row[i], row[i + stride]) - lesser(row[i], row[i + stride]);
  const uint8_t down = greater(row[i], below[i]) - lesser(row[i], below[i]);
  return greater(across, down);
}

}  // namespace

void raise_to_steps(const uint8_t* row, const uint8_t* below, int stride, ptrdiff_t count,
                    uint8_t* __restrict highest) {
  for (ptrdiff_t i = 0; i < count; ++i) highest[i] = greater(highest[i], step_at(row, below, stride, i));
}

void flag_steps(const uint8_t* row, const uint8_t* below, const uint8_t* limits, int stride, ptrdiff_t count,
                uint8_t* __restrict over, uint8_t* __restrict flags) {
  if (stride == 1) {
    for (ptrdiff_t i = 0; i < count; ++i) flags[i] = step_at(row, below, 1, i) > limits[i];
    return;
  }
  for (ptrdiff_t i = 0; i < count; ++i) over[i] = step_at(row, below, stride, i) > limits[i];
  if (stride == 3) {
    for (ptrdiff_t x = 0; x < count / 3; ++x) flags[x] = over[3 * x] | over[3 * x + 1] | over[3 * x + 2];
    return;
  }
  over[count] = 0;
  for (ptrdiff_t x = 0; x < (count + 1) / 4; ++x) {
    uint32_t pixel;
    memcpy(&pixel, over + 4 * x, 4);
    flags[x] = pixel != 0;
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
