// Undoing the filters of a PNG's rows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/targets.h"

namespace fleetocr {

constexpr int kPngFilters = 5;

// `filtered` is the number of a filter, and then `width` pixels of 1, 3 or 4 bytes. In `above` and `out` a
// pixel of three takes four, as it does in Pillow's memory.
FLEETOCR_PER_ISA(void unfilter_row(const uint8_t* filtered, const uint8_t* above, int channels,
                                   ptrdiff_t width, uint8_t* out);)

}  // namespace fleetocr
