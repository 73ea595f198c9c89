#include "nn/activations.h"
#include "nn/multiply.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Turns a register tile into a matrix's outputs. Each list has a place for each pixel, or is null.
struct Finish {
  const Weights& weights;
  float* const* outputs;
  const float* const* addend;
  const float* const* residual;
  // Of a hidden layer.
  Ranges* ranges;

  template <int Count>
  FLEETOCR_INLINE void operator()(Floats (&x)[Count], int first, int output) const {
    constexpr int kVectors = Count / kBlockPixels, kLast = (kVectors - 1) * kLanes;
    const auto add_pixels = [&](const float* const* pixels) FLEETOCR_INLINE_LAMBDA {
      FLEETOCR_UNROLL for (int i = 0; i < Count; ++i) {
        x[i] = add(x[i], load(pixels[first + i / kVectors] + output + i % kVectors * kLanes));
      }
    };
    if (addend) add_pixels(addend);
    activate(x, weights.activation);
    if (residual) add_pixels(residual);
    const int lanes = weights.outputs - output - kLast;
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      float* const pixel = outputs[first + p] + output;
      FLEETOCR_UNROLL for (int v = 0; v < kVectors - 1; ++v) store(pixel + v * kLanes, x[p * kVectors + v]);
      store_up_to(pixel + kLast, x[p * kVectors + kVectors - 1], lanes);
    }
    if (!ranges) return;
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      Floats low = lanes >= kLanes ? x[p * kVectors + kVectors - 1]
                                   : load_first(outputs[first + p] + output + kLast, lanes);
      Floats high = low;
      FLEETOCR_UNROLL for (int v = 0; v < kVectors - 1; ++v) {
        low = min(x[p * kVectors + v], low);
        high = max(x[p * kVectors + v], high);
      }
      ranges->take(first + p, low, high);
    }
  }
};

// The pixels that go through a chain together.
struct Tile {
  Patches patches;
  float* output[kTilePixels];
  const float *addend[kTilePixels], *residual[kTilePixels];
  Groups groups;
};

// Takes as many of the span's first pixels as fit in a tile, and tells how many. A group starts a block,
// and the pixels that fill up a block are written to `unwanted`.
int locate(const Convolution& layer, Span span, float* unwanted, Tile& tile) {
  const Axis down = layer.window.y, across = layer.window.x;
  const ptrdiff_t channels = layer.input.channels, step = across.stride * channels;
  Patches& patches = tile.patches;
  // Adjacent taps of a row are adjacent in memory, and make one run.
  const int runs_per_row = across.dilation == 1 ? 1 : across.size;
  patches.runs = down.size * runs_per_row;
  patches.length = static_cast<int>(across.size / runs_per_row * channels);
  const bool grouped = layer.groups.offsets != nullptr;
  tile.groups.count = 0;
  tile.groups.step = static_cast<int>(step);
  int taken = 0, filled = 0;
  const auto fill_block = [&] {
    for (; filled % kBlockPixels != 0; ++filled) {
      for (int run = 0; run < patches.runs; ++run) patches.start[run][filled] = layer.zero_row;
      tile.addend[filled] = tile.addend[0];
      tile.residual[filled] = tile.residual[0];
      tile.output[filled] = unwanted;
    }
  };
  int y = static_cast<int>(span.begin / span.columns), x = static_cast<int>(span.begin % span.columns);
  for (; filled < kTilePixels && span.begin + taken < span.end; ++y, x = 0) {
    int count = lesser(span.columns - x, kTilePixels - filled);
    if (grouped && x + count < span.columns) count -= count % kGroupPixels;
    if (count == 0) break;
    const int first = span.first_column + x;
    const auto fill = [&](auto* pointers, auto* start, ptrdiff_t stride) {
      for (int p = 0; p < count; ++p) pointers[filled + p] = start + p * stride;
    };
    for (int run = 0; run < patches.runs; ++run) {
      const int row = y * down.stride - down.pad_before + run / runs_per_row * down.dilation;
      const int column = first * across.stride - across.pad_before + run % runs_per_row * across.dilation;
      const bool inside = row >= 0 && row < layer.input.height;
      const float* start = inside ? pixel(layer.input, row, column) : layer.zero_row;
      if (grouped) {
        for (int p = 0; p < count; p += kGroupPixels)
          patches.start[run][filled + p] = start + (inside ? p * step : 0);
      } else {
        fill(patches.start[run], start, inside ? step : 0);
      }
    }
    fill(tile.output, pixel(layer.output, y, first), layer.output.channels);
    if (layer.addend) fill(tile.addend, pixel(*layer.addend, y, first), layer.addend->channels);
    if (layer.residual) fill(tile.residual, pixel(*layer.residual, y, first), layer.residual->channels);
    for (int p = 0; grouped && p < count; p += kGroupPixels) {
      tile.groups.first[tile.groups.count] = filled + p;
      tile.groups.pixels[tile.groups.count++] = lesser(kGroupPixels, count - p);
    }
    taken += count;
    filled += count;
    if (grouped) fill_block();
    if (x + count < span.columns) break;
  }
  fill_block();
  patches.count = filled;
  return taken;
}

}  // namespace

bool takes_pairs() {
#if defined(FLEETOCR_PAIRED_DOT)
  return true;
#else
  return false;
#endif
}

void convolve(const Convolution& layer, Span span, Scratch scratch) {
  Tile tile;
  tile.addend[0] = tile.residual[0] = nullptr;
  Patches& patches = tile.patches;
  Ranges ranges;
  ranges.clear(kTilePixels);
  Codes codes{scratch.codes, 0, 0, {}, {}};
  float* hidden[kTilePixels];
  while (span.begin < span.end) {
    span.begin += locate(layer, span, scratch.unwanted, tile);
    const int count = patches.count;
    for (int link = 0, half = 0; link < layer.chain_length; ++link) {
      const Weights& weights = layer.chain[link];
      if (weights.bytes && link == 0 && tile.groups.count > 0) {
        quantize_groups(patches, tile.groups, layer.groups, codes);
      } else if (weights.bytes) {
        if (link == 0) measure(patches, ranges);
        codes.stride = (weights.depth + kSlack) / kCacheLine * kCacheLine;
        quantize(patches, ranges, codes);
      }
      Finish finish{weights, tile.output, link == 0 && layer.addend ? tile.addend : nullptr, nullptr,
                    nullptr};
      const bool is_last = link + 1 == layer.chain_length;
      // A float matrix still reads its input while it writes.
      if (!weights.bytes) half = 1 - half;
      if (is_last) {
        if (layer.residual) finish.residual = tile.residual;
      } else {
        for (ptrdiff_t p = 0; p < count; ++p) hidden[p] = scratch.hidden[half] + p * weights.width;
        ranges.clear(count);
        finish.outputs = hidden, finish.ranges = &ranges;
      }
      if (weights.bytes) {
        multiply_bytes(codes, weights, scratch.sums, finish);
      } else {
        multiply_floats(patches, weights, finish);
      }
      if (!is_last) point_at_rows(hidden[0], weights.width, count, weights.outputs, patches);
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
