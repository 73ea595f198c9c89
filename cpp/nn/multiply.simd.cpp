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

#if defined(FLEETOCR_NARROW_DOT)

// Registers hold the 16-bit sums and memory the 32-bit ones: nine multiplies for 256 products, not sixteen.
template <int Vectors, int Length, bool First>
FLEETOCR_INLINE void narrow_run(const uint8_t* codes, ptrdiff_t code_stride, const int8_t* weights,
                                float* sums, ptrdiff_t stride) {
  Ints narrow[kBlockPixels][Vectors];
  FLEETOCR_UNROLL for (int k = 0; k < Length; k += 4) {
    Ints w[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) w[v] = load_ints(weights + k * kPanel + 4 * kLanes * v);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(codes + p * code_stride + k);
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

template <int Vectors>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, const int8_t* weights, int depth,
                                float* sums, ptrdiff_t stride) {
  if (depth < kNarrowRun)
    return narrow_run<Vectors, kDepthStep, true>(codes, code_stride, weights, sums, stride);
  narrow_run<Vectors, kNarrowRun, true>(codes, code_stride, weights, sums, stride);
  ptrdiff_t k = kNarrowRun;
  for (; k + kNarrowRun <= depth; k += kNarrowRun) {
    narrow_run<Vectors, kNarrowRun, false>(codes + k, code_stride, weights + k * kPanel, sums, stride);
  }
  if (k < depth)
    narrow_run<Vectors, kDepthStep, false>(codes + k, code_stride, weights + k * kPanel, sums, stride);
}

#else

template <int Vectors>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, const int8_t* weights, int depth,
                                float* sums, ptrdiff_t stride) {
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
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(codes + p * code_stride + k);
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) total[p][v] = dot_bytes(total[p][v], four, w[v]);
    }
  } while ((k += 4) < depth);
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

}  // namespace

void point_at_rows(const float* rows, ptrdiff_t stride, int count, int length, Patches& patches) {
  patches.count = count;
  patches.runs = 1;
  patches.length = length;
  for (int p = 0; p < kTilePixels; ++p) patches.start[0][p] = rows + lesser(p, count - 1) * stride;
}

void measure(const Patches& patches, Ranges& ranges) {
  const int length = patches.length, runs = patches.runs;
  for (int p = 0; p < patches.count; ++p) {
    Floats low = splat(0.0f), high = low;
    for (int run = 0; run < runs; ++run) {
      const float* inputs = patches.start[run][p];
      for_each_vector(length, [&](int i, int count) {
        const Floats x = load_up_to(inputs + i, count);
        low = min(x, low);
        high = max(x, high);
      });
    }
    ranges.below[p] = max_of_lanes(sub(splat(0.0f), low));
    ranges.above[p] = max_of_lanes(high);
  }
}

void quantize(const Patches& patches, const Ranges& ranges, Codes& codes) {
  // A hair under kMaxCode steps, and a hair above a tie, keep rounded codes within [0, kMaxCode].
  constexpr float kSteps = kMaxCode - 0.01f, kNudge = 0.005f;
  float inverse_step[kTilePixels];
  codes.count = patches.count;
  for (int p = 0; p < patches.count; p += kLanes) {
    const Floats below = load(ranges.below + p);
    const Floats step = max(mul(add(below, load(ranges.above + p)), splat(1 / kSteps)), splat(1e-20f));
    const Floats inverse = div(splat(1.0f), step);
    store(codes.step + p, step);
    store(inverse_step + p, inverse);
    store(codes.zero + p, to_floats(round_to_ints(fma(below, inverse, splat(kNudge)))));
  }
  const int length = patches.length, runs = patches.runs;
  for (int p = 0; p < patches.count; ++p) {
    const Floats inverse = splat(inverse_step[p]), zero = splat(codes.zero[p]);
    uint8_t* out = codes.data + p * codes.stride;
    for (int run = 0; run < runs; ++run, out += length) {
      const float* inputs = patches.start[run][p];
      // Codes past a run's end are overwritten by the next run, or meet weights of zero.
      for (ptrdiff_t i = 0; i < length; i += 4 * kLanes) {
        const auto code = [&](int v) {
          return round_to_ints(fma(load(inputs + i + v * kLanes), inverse, zero));
        };
        store_bytes(out + i, code(0), code(1), code(2), code(3));
      }
    }
  }
}

void multiply_codes(const Codes& codes, const Weights& weights, int first, int last, float* sums,
                    ptrdiff_t stride) {
  const int depth = weights.depth, count = codes.count;
  const ptrdiff_t code_stride = codes.stride;
  for_each_column(first, last, [&](auto vectors, int output) {
    const int8_t* column = weights.bytes + 4 * packed_offset(output, depth / 4);
    for (int p = 0; p < count; p += kBlockPixels) {
      code_block<decltype(vectors)::value>(codes.data + p * code_stride, code_stride, column, depth,
                                           sums + p * stride + (output - first), stride);
    }
  });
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
