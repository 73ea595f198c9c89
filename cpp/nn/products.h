// Matrix products of one tile of pixels, in int8 and in float32.
//
// Each hands a register tile to its caller, which finishes it there. The waits for memory that this takes are
// then hidden behind the next tile's multiplies.
#pragma once

#include "nn/quantize.h"
#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {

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

// A network's weights do not fit in a core's own cache, and a short line uses each only a few times. So while
// one column is multiplied, the next is fetched.
struct Ahead {
  uintptr_t address;

  FLEETOCR_INLINE Ahead(const void* column, size_t bytes)
      : address(reinterpret_cast<uintptr_t>(column) + bytes) {}
  FLEETOCR_INLINE void fetch_line() {
    prefetch(address);
    address += 64;
  }
};

#if defined(FLEETOCR_NARROW_DOT)

// Registers hold the 16-bit sums and memory the 32-bit ones: nine multiplies for 256 products, not sixteen.
template <int Vectors, int Length, bool First, class Offsets>
FLEETOCR_INLINE void narrow_run(const uint8_t* const* pixels, Offsets offset_of, ptrdiff_t start,
                                const int8_t* weights, float* sums) {
  conceal(start);
  weights += start * kPanel;
  Ints narrow[kBlockPixels][Vectors];
  FLEETOCR_UNROLL for (int k = 0; k < Length; k += 4) {
    Ints w[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) w[v] = load_ints(weights + k * kPanel + 4 * kLanes * v);
    const ptrdiff_t offset = offset_of(start + k);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(pixels[p] + offset);
      // Zen keeps its multipliers busier if these come before both adds.
      Ints products[Vectors];
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) pin(products[v] = narrow_products(four, w[v]));
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v)
          pin(narrow[p][v] = k == 0 ? products[v] : add_narrow(narrow[p][v], products[v]));
    }
  }
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
      float* sum = sums + (p * Vectors + v) * kLanes;
      store_ints(sum, add_widened(First ? splat_int(0) : load_ints(sum), narrow[p][v]));
    }
  }
  forget_memory();
}

template <int Vectors, class Offsets>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, Offsets offset_of,
                                const int8_t* weights, int inputs, Ahead& ahead, float* sums,
                                Ints (&total)[kBlockPixels * Vectors]) {
  const int depth = depth_of(inputs);
  const uint8_t* pixels[kBlockPixels];
  FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p, codes += code_stride) {
    conceal(codes);
    pixels[p] = codes;
  }
  if (depth < kNarrowRun) {
    narrow_run<Vectors, kDepthStep, true>(pixels, offset_of, 0, weights, sums);
  } else {
    narrow_run<Vectors, kNarrowRun, true>(pixels, offset_of, 0, weights, sums);
    ptrdiff_t k = kNarrowRun;
    for (; k + kNarrowRun <= depth; k += kNarrowRun) {
      ahead.fetch_line();
      ahead.fetch_line();
      narrow_run<Vectors, kNarrowRun, false>(pixels, offset_of, k, weights, sums);
    }
    if (k < depth) narrow_run<Vectors, kDepthStep, false>(pixels, offset_of, k, weights, sums);
  }
  FLEETOCR_UNROLL for (int i = 0; i < kBlockPixels * Vectors; ++i) total[i] = load_ints(sums + i * kLanes);
}

#else

template <int Vectors, class Offsets>
FLEETOCR_INLINE void code_block(const uint8_t* codes, ptrdiff_t code_stride, Offsets offset_of,
                                const int8_t* weights, int inputs, Ahead& ahead, float*,
                                Ints (&total)[kBlockPixels * Vectors]) {
  const int depth = depth_of(inputs);
  FLEETOCR_UNROLL for (int i = 0; i < kBlockPixels * Vectors; ++i) total[i] = splat_int(0);
  ptrdiff_t k = 0;
  do {
    Ints w[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
      w[v] = load_ints(weights + k * kPanel + 4 * packed_offset(v * kLanes, depth / 4));
    }
    ahead.fetch_line();
    const uint8_t* const four_of_first = codes + offset_of(k);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Ints four = four_codes(four_of_first + p * code_stride);
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
        total[p * Vectors + v] = dot_bytes(total[p * Vectors + v], four, w[v]);
      }
    }
  } while ((k += 4) < inputs);
}

#endif

// From a register tile of integer sums to floats.
template <int Count, class Finish>
FLEETOCR_INLINE void finish_sums(const Ints (&total)[Count], const Codes& codes, const Weights& weights,
                                 const float* bias, int first, int output, const Finish& finish) {
  constexpr int kVectors = Count / kBlockPixels;
  Floats x[Count];
  FLEETOCR_UNROLL for (int v = 0; v < kVectors; ++v) {
    forget_memory();
    const int at = output + v * kLanes;
    const Floats byte_sums = load(weights.byte_sums + at), scales = load(weights.scales + at);
    const Floats shift = load(bias + at);
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      const Floats centred =
          fma(splat(codes.minus_zero[first + p]), byte_sums, to_floats(total[p * kVectors + v]));
      x[p * kVectors + v] = fma(centred, mul(splat(codes.step[first + p]), scales), shift);
    }
  }
  finish(x, first, output);
}

// One column of register tiles. Not inlined, as GCC then keeps each tile in registers.
template <int Vectors, class Offsets, class Finish>
FLEETOCR_NO_INLINE void code_column(const Codes& codes, Offsets offset_of, const Weights& weights,
                                    const float* bias, int output, float* sums, const Finish finish) {
  const int8_t* const column = weights.bytes + 4 * packed_offset(output, weights.depth / 4);
  Ahead ahead(column, Vectors * kLanes * weights.depth);
  for (int first = 0; first < codes.count; first += kBlockPixels) {
    Ints total[kBlockPixels * Vectors];
    code_block<Vectors>(codes.blocks[first / kBlockPixels], codes.stride, offset_of, column, weights.inputs,
                        ahead, sums, total);
    finish_sums(total, codes, weights, bias, first, output, finish);
  }
}

template <int Vectors, class Finish>
FLEETOCR_NO_INLINE void float_column(const Patches& patches, const Weights& weights, int output,
                                     const Finish finish) {
  const int depth = weights.inputs;
  for (int first = 0; first < patches.count; first += kBlockPixels) {
    Floats x[kBlockPixels * Vectors];
    FLEETOCR_UNROLL for (int i = 0; i < kBlockPixels * Vectors; ++i) {
      x[i] = load(weights.bias + output + i % Vectors * kLanes);
    }
    const float* column = weights.floats + packed_offset(output, depth);
    for (int run = 0; run < patches.runs; ++run) {
      const float* const* inputs = patches.start[run] + first;
      ptrdiff_t k = 0;
      do {
        Floats w[Vectors];
        FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) w[v] =
            load(column + packed_offset(v * kLanes, depth));
        FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
          const Floats input = splat(inputs[p][k]);
          FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) x[p * Vectors + v] =
              fma(input, w[v], x[p * Vectors + v]);
        }
        column += kPanel;
      } while (++k < patches.length);
    }
    finish(x, first, output);
  }
}

// Both call finish(x, first pixel, first output) for each register tile. `x` holds its results with the bias
// added, a pixel's vectors after another's. `sums` is room for one.
template <class Finish>
FLEETOCR_INLINE void multiply_codes(const Codes& codes, const Weights& weights, const float* bias, int first,
                                    int last, float* sums, Finish finish) {
  for_each_column(first, last, [&](auto vectors, int output) {
    constexpr int kVectors = decltype(vectors)::value;
    if (const int32_t* offsets = codes.offsets) {
      code_column<kVectors>(
          codes, [=](ptrdiff_t k) -> ptrdiff_t { return offsets[k >> 2]; }, weights, bias, output, sums,
          finish);
    } else {
      code_column<kVectors>(codes, [](ptrdiff_t k) { return k; }, weights, bias, output, sums, finish);
    }
  });
}

template <class Finish>
FLEETOCR_INLINE void multiply_floats(const Patches& patches, const Weights& weights, Finish finish) {
  for_each_column(0, weights.outputs, [&](auto vectors, int output) {
    float_column<decltype(vectors)::value>(patches, weights, output, finish);
  });
}

}  // namespace fleetocr::FLEETOCR_TARGET
