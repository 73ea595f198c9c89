// The int8 products of one tile of pixels, from weights in the form of pairing.h.
#pragma once

#include "nn/products.h"

namespace fleetocr::FLEETOCR_TARGET {

// For each pixel, minus the sum of x (y - kPairShift) + y kPairShift over its pairs.
FLEETOCR_INLINE void pixel_terms(const Codes& codes, int steps, int32_t* terms) {
  const Ints shifts = splat_fours(-kPairShift, kPairShift);
  Ints sums[kTilePixels];
  for (int first = 0; first < codes.count; first += kBlockPixels) {
    const uint8_t* const block = codes.blocks[first / kBlockPixels];
    Ints some[kBlockPixels] = {};
    for_each_vector(2 * steps, [&](int four, int lanes) FLEETOCR_INLINE_LAMBDA {
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        const Ints pairs = load_ints_up_to(block + p * codes.stride + 4 * four, lanes);
        some[p] = dot_bytes(some[p], pairs, add_bytes(odd_lanes_down(pairs), shifts));
      }
    });
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) sums[first + p] = some[p];
  }
  for (int p = whole_blocks(codes.count); p % kLanes != 0; ++p) sums[p] = splat_int(0);
  for (int p = 0; p < whole_blocks(codes.count); p += kLanes)
    store_ints(terms + p, sub_ints(splat_int(0), sum_of_each(sums + p)));
}

// A row of a column's cells. Reading one moves on to the next.
template <int Vectors>
struct CellRow {
  Ints cells[Vectors];

  FLEETOCR_INLINE explicit CellRow(const int8_t*& from) {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v, from += sizeof(Ints)) cells[v] = load_ints(from);
  }
  FLEETOCR_INLINE void multiply(Ints four, Ints* totals) const {
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) totals[v] = dot_bytes(totals[v], four, cells[v]);
  }
};

template <int Vectors, class Finish>
FLEETOCR_NO_INLINE void paired_column(const Codes& codes, const int32_t* terms, const Weights& weights,
                                      const PairedColumn column, const int8_t* cells, const int32_t* windows,
                                      int output, const Finish finish) {
  using Row = CellRow<Vectors>;
  const ptrdiff_t stride = codes.stride, paired = 8 * weights.pairing->steps, inputs = weights.inputs;
  Ahead ahead(cells, column.bytes);
  for (int first = 0; first < codes.count; first += kBlockPixels) {
    const int8_t* next = cells;
    const uint8_t *const block = codes.blocks[first / kBlockPixels], *pairs = block, *plain = block + paired;
    Ints total[kBlockPixels * Vectors];
    const Row weight_terms(next);
    FLEETOCR_UNROLL for (int i = 0; i < kBlockPixels * Vectors; ++i) total[i] =
        sub_ints(splat_int(terms[first + i / Vectors]), weight_terms.cells[i % Vectors]);
    do {
      ahead.fetch_line();
      ahead.fetch_line();
      const Row raised(next), lowered(next), unpaired(next);
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        const Ints x = four_codes(pairs + p * stride), y = four_codes(pairs + p * stride + 4);
        FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
          Ints& sum = total[p * Vectors + v];
          sum = dot_bytes(sum, add_bytes(x, raised.cells[v]), add_bytes(y, lowered.cells[v]));
        }
        // Another pixel's sums are not waiting for these.
        const int other = (p + kBlockPixels / 2) % kBlockPixels;
        unpaired.multiply(four_codes(plain + other * stride), total + other * Vectors);
      }
      plain += 4;
    } while ((pairs += 8) < block + paired);
    for (; plain < block + inputs; plain += 4) {
      const Row unpaired(next);
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p)
          unpaired.multiply(four_codes(plain + p * stride), total + p * Vectors);
    }
    for (int at = 0; at < column.windows; ++at) {
      const Row places(next), excess(next);
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        const Ints window = load_ints(block + windows[at] + p * stride);
        FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) {
          Ints& sum = total[p * Vectors + v];
          sum = dot_bytes(sum, permute_bytes(window, places.cells[v]), excess.cells[v]);
        }
      }
    }
    finish_sums(total, codes, weights, weights.bias, first, output, finish);
  }
}

// As multiply_codes, for all the outputs. Each pixel's codes must be adjacent.
template <class Finish>
FLEETOCR_INLINE void multiply_pairs(const Codes& codes, const Weights& weights, Finish finish) {
  const Pairing& pairing = *weights.pairing;
  int32_t terms[kTilePixels];
  pixel_terms(codes, pairing.steps, terms);
  const PairedColumn* column = pairing.columns;
  const int8_t* cells = weights.bytes;
  const int32_t* windows = pairing.windows;
  for (int output = 0; output < weights.outputs; ++column) {
    (column->panels == 3 ? paired_column<3, Finish> : paired_column<2, Finish>)(codes, terms, weights,
                                                                                *column, cells, windows,
                                                                                output, finish);
    output += column->panels * kPanel, cells += column->bytes, windows += column->windows;
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
