#include "nn/multiply.h"

#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// The register tile is kBlockPixels by this many vectors.
constexpr int kBlockVectors = kRegisters / 8;

template <int N>
struct Count {
  static constexpr int value = N;
};

// Calls block(Count<vectors>, first output) for each column of register tiles.
template <int Vectors = kBlockVectors, class Block>
FLEETOCR_INLINE void for_each_column(int first, int last, Block block) {
  for (; last - first > (Vectors - 1) * kLanes; first += Vectors * kLanes) block(Count<Vectors>{}, first);
  if constexpr (Vectors > 1) for_each_column<Vectors - 1>(first, last, block);
}

FLEETOCR_INLINE Ints four_codes(const uint8_t* codes) {
  int32_t four;
  memcpy(&four, codes, sizeof four);
  return splat_int(four);
}

FLEETOCR_INLINE int depth_of(int inputs) { return (inputs + kDepthStep - 1) / kDepthStep * kDepthStep; }

#if defined(FLEETOCR_NARROW_DOT)

// Registers hold the 16-bit sums and memory the 32-bit ones: nine multiplies for 256 products, not sixteen.
template <int Vectors, int Length, bool First, class Offsets>
FLEETOCR_INLINE void narrow_run(const uint8_t* codes, ptrdiff_t code_stride, Offsets offset_of,
                                ptrdiff_t start, const int8_t* weights, float* sums, ptrdiff_t stride) {
  Ints narrow[kBlockPixels][Vectors];
  FLEETOCR_UNROLL for (int k = 0; k < Length; k += 4) {
    Ints w[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) w[v] =
        load_ints(weights + (start + k) * kPanel + 4 * kLanes * v);
    const uint8_t* const four_of_first = codes + offset_of(start + k);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(four_of_first + p * code_stride);
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
        const Ints products = narrow_products(four, w[v]);
        narrow[p][v] = k == 0 ? products : add_narrow(narrow[p][v], products);
        pin(narrow[p][v]);
      }
    }
  }
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
      float* sum = sums + p * stride + v * kLanes;
      store_ints(sum, add_widened(First ? splat_int(0) : load_ints(sum), narrow[p][v]));
    }
  }
}

template <int Vectors, class Offsets>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, Offsets offset_of,
                                const int8_t* weights, int inputs, float* sums, ptrdiff_t stride) {
  const int depth = depth_of(inputs);
  if (depth < kNarrowRun)
    return narrow_run<Vectors, kDepthStep, true>(codes, code_stride, offset_of, 0, weights, sums, stride);
  narrow_run<Vectors, kNarrowRun, true>(codes, code_stride, offset_of, 0, weights, sums, stride);
  ptrdiff_t k = kNarrowRun;
  for (; k + kNarrowRun <= depth; k += kNarrowRun) {
    narrow_run<Vectors, kNarrowRun, false>(codes, code_stride, offset_of, k, weights, sums, stride);
  }
  if (k < depth)
    narrow_run<Vectors, kDepthStep, false>(codes, code_stride, offset_of, k, weights, sums, stride);
}

#else

template <int Vectors, class Offsets>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, Offsets offset_of,
                                const int8_t* weights, int inputs, float* sums, ptrdiff_t stride) {
  const int depth = depth_of(inputs);
  Ints total[kBlockPixels][Vectors];
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) total[p][v] = splat_int(0);
  }
  ptrdiff_t k = 0;
  do {
    Ints w[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
      w[v] = load_ints(weights + k * kPanel + 4 * packed_offset(v * kLanes, depth / 4));
    }
    const uint8_t* const four_of_first = codes + offset_of(k);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(four_of_first + p * code_stride);
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) total[p][v] = dot_bytes(total[p][v], four, w[v]);
    }
  } while ((k += 4) < inputs);
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) store_ints(sums + p * stride + v * kLanes, total[p][v]);
  }
}

#endif

template <int Vectors>
FLEETOCR_INLINE void float_block(const Patches& patches, int first_pixel, const float* weights, int depth,
                                 float* sums, ptrdiff_t stride) {
  Floats total[kBlockPixels][Vectors];
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) total[p][v] = splat(0.0f);
  }
  for (int run = 0; run < patches.runs; ++run) {
    const float* const* inputs = patches.start[run] + first_pixel;
    ptrdiff_t k = 0;
    do {
      Floats w[Vectors];
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) w[v] =
          load(weights + packed_offset(v * kLanes, depth));
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        const Floats input = splat(inputs[p][k]);
        FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) total[p][v] = fma(input, w[v], total[p][v]);
      }
      weights += kPanel;
    } while (++k < patches.length);
  }
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) store(sums + p * stride + v * kLanes, total[p][v]);
  }
}

// Lane i of the result is the greatest lane of vectors[i].
template <int Vectors = kLanes>
FLEETOCR_INLINE Floats max_of_each(const Floats* vectors) {
  if constexpr (Vectors == 1) {
    return *vectors;
  } else {
    return max_pairs(max_of_each<Vectors / 2>(vectors), max_of_each<Vectors / 2>(vectors + Vectors / 2));
  }
}

// Adding this rounds a float to an integer, and leaves that in its low bits.
constexpr float kRounder = 3 << 22;

// The codes for a range, lane by lane.
struct Scale {
  Floats step, inverse, zero;

  FLEETOCR_INLINE Scale(Floats below, Floats above) {
    // A hair under kMaxCode steps, and a hair above a tie, keep rounded codes within [0, kMaxCode].
    constexpr float kSteps = kMaxCode - 0.01f, kNudge = 0.005f;
    step = max(mul(add(below, above), splat(1 / kSteps)), splat(1e-20f));
    inverse = div(splat(1.0f), step);
    zero = to_floats(round_to_ints(fma(below, inverse, splat(kNudge))));
  }
};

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
    const Scale scale(max_of_each(ranges.below + p), max_of_each(ranges.above + p));
    store(codes.step + p, scale.step);
    store(inverses + p, scale.inverse);
    store(codes.zero + p, scale.zero);
  }
  const ptrdiff_t length = patches.length, runs = patches.runs, stride = codes.stride;
  for (int first = 0; first < patches.count; first += kBlockPixels) {
    Floats inverse[kBlockPixels], zero[kBlockPixels];
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      inverse[p] = splat(inverses[first + p]);
      zero[p] = add(splat(codes.zero[first + p]), splat(kRounder));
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
        store_up_to(codes.zero + first + p + i, scale.zero, lanes);
      });
    }
  }
  codes.stride = step;
  codes.count = patches.count;
  codes.offsets = layout.offsets;
}

void multiply_codes(const Codes& codes, const Weights& weights, int first, int last, float* sums,
                    ptrdiff_t stride) {
  const int depth = weights.depth, inputs = weights.inputs, count = codes.count;
  const ptrdiff_t code_stride = codes.stride;
  const auto multiply = [&](auto offset_of) {
    for_each_column(first, last, [&](auto vectors, int output) {
      const int8_t* column = weights.bytes + 4 * packed_offset(output, depth / 4);
      for (int p = 0; p < count; p += kBlockPixels) {
        code_block<decltype(vectors)::value>(codes.blocks[p / kBlockPixels], code_stride, offset_of, column,
                                             inputs, sums + p * stride + (output - first), stride);
      }
    });
  };
  if (const int32_t* offsets = codes.offsets)
    return multiply([=](ptrdiff_t k) -> ptrdiff_t { return offsets[k >> 2]; });
  multiply([](ptrdiff_t k) { return k; });
}

void multiply_floats(const Patches& patches, const Weights& weights, float* sums, ptrdiff_t stride) {
  const int inputs = weights.inputs;
  for_each_column(0, weights.outputs, [&](auto vectors, int output) {
    for (int p = 0; p < patches.count; p += kBlockPixels) {
      float_block<decltype(vectors)::value>(patches, p, weights.floats + packed_offset(output, inputs),
                                            inputs, sums + p * stride + output, stride);
    }
  });
}

}  // namespace fleetocr::FLEETOCR_TARGET
