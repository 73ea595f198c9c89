#include "nn/quantize.h"

#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

constexpr int kStretchVectors = 4;

// The scale for `length` floats from the start of each of a pixel's runs.
FLEETOCR_INLINE Scale measure_stretches(const Patches& patches, int pixel, ptrdiff_t length) {
  Extremes<kStretchVectors> some;
  for (int run = 0; run < patches.runs; ++run) {
    const float* inputs = patches.start[run][pixel];
    ptrdiff_t i = 0;
    for (; i + kStretchVectors * kLanes <= length; i += kStretchVectors * kLanes) {
      FLEETOCR_UNROLL for (int v = 0; v < kStretchVectors; ++v) some.take(v, load(inputs + i + v * kLanes));
    }
    for (; i < length; i += kLanes) some.take(0, load_up_to(inputs + i, length - i));
  }
  const Floats low = min(min(some.low[0], some.low[1]), min(some.low[2], some.low[3]));
  const Floats high = max(max(some.high[0], some.high[1]), max(some.high[2], some.high[3]));
  return {splat(max_of_lanes(sub(splat(0.0f), low))), splat(max_of_lanes(high))};
}

}  // namespace

void point_at_rows(const float* rows, ptrdiff_t stride, int count, int length, Patches& patches) {
  patches.count = count;
  patches.runs = 1;
  patches.length = length;
  for (int p = 0; p < kTilePixels; ++p) patches.start[0][p] = rows + lesser(p, count - 1) * stride;
}

void measure(const Patches& patches, Ranges& ranges) {
  for (int first = 0; first < patches.count; first += kBlockPixels) {
    Extremes<kBlockPixels> block;
    for (int run = 0; run < patches.runs; ++run) {
      const float* const* inputs = patches.start[run] + first;
      for_each_vector(patches.length, [&](ptrdiff_t i, int lanes) FLEETOCR_INLINE_LAMBDA {
        FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p)
            block.take(p, load_up_to(inputs[p] + i, lanes));
      });
    }
    block.write(ranges, first);
  }
}

void quantize(const Patches& patches, const Ranges& ranges, Codes& codes) {
  float inverses[kTilePixels];
  codes.count = patches.count;
  codes.offsets = nullptr;
  for (int p = 0; p < whole_blocks(patches.count); p += kLanes) {
    const Scale scale(max_of_each<true>(ranges.low + p), max_of_each<false>(ranges.high + p));
    store(codes.step + p, scale.step);
    store(inverses + p, scale.inverse);
    store(codes.minus_zero + p, sub(splat(0.0f), scale.zero));
  }
  const ptrdiff_t length = patches.length, runs = patches.runs, stride = codes.stride;
  for (int first = 0; first < patches.count; first += kBlockPixels) {
    Floats inverse[kBlockPixels], zero[kBlockPixels];
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      inverse[p] = splat(inverses[first + p]);
      zero[p] = sub(splat(kRounder), splat(codes.minus_zero[first + p]));
    }
    uint8_t* out = codes.data + first * stride;
    codes.blocks[first / kBlockPixels] = out;
    for (int run = 0; run < runs; ++run, out += length) {
      const float* inputs[kBlockPixels];
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) inputs[p] = patches.start[run][first + p];
      // Codes past a run's end are overwritten by the next run, or meet weights of zero.
      for (ptrdiff_t i = 0; i < length; i += kLanes) {
        FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
          store_low_bytes(out + p * stride + i, fma(load(inputs[p] + i), inverse[p], zero[p]));
        }
      }
    }
  }
}

void quantize_groups(const Patches& patches, const Groups& groups, GroupLayout layout, Codes& codes) {
  const ptrdiff_t runs = patches.runs, step = groups.step;
  const auto length_of = [&](int group) { return (groups.pixels[group] - 1) * step + patches.length; };
  // Each group is measured one turn early, which hides the time that its scale takes to work out.
  Scale next = measure_stretches(patches, 0, length_of(0));
  for (int group = 0; group < groups.count; ++group) {
    const int first = groups.first[group];
    const Scale scale = next;
    if (group + 1 < groups.count)
      next = measure_stretches(patches, groups.first[group + 1], length_of(group + 1));
    const Floats zero = add(scale.zero, splat(kRounder));
    uint8_t* const out = codes.data + first / kBlockPixels * runs * layout.run_bytes;
    for (ptrdiff_t run = 0, length = length_of(group); run < runs; ++run) {
      const float *from = patches.start[run][first], *const end = from + length;
      for (uint8_t* to = out + run * layout.run_bytes; from < end;
           from += kStretchVectors * kLanes, to += kStretchVectors * kLanes) {
        FLEETOCR_UNROLL for (int v = 0; v < kStretchVectors; ++v) {
          store_low_bytes(to + v * kLanes, fma(load(from + v * kLanes), scale.inverse, zero));
        }
      }
    }
    for (int p = 0; p < groups.pixels[group]; p += kBlockPixels) {
      codes.blocks[(first + p) / kBlockPixels] = out + p * step;
      for_each_vector(kBlockPixels, [&](int i, int lanes) FLEETOCR_INLINE_LAMBDA {
        store_up_to(codes.step + first + p + i, scale.step, lanes);
        store_up_to(codes.minus_zero + first + p + i, sub(splat(0.0f), scale.zero), lanes);
      });
    }
  }
  codes.stride = step;
  codes.count = patches.count;
  codes.offsets = layout.offsets;
}

}  // namespace fleetocr::FLEETOCR_TARGET
