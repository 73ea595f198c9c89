#include "nn/multiply.h"
#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Within 1.1e-3 of x * (1 + erf(x / sqrt 2)) / 2: a minimax fit that reaches 0 and 1 at the clamp.
FLEETOCR_INLINE Floats gelu(Floats x) {
  const Floats t = clamp(x, -3.42f, 3.42f), square = mul(t, t);
  Floats series = fma(square, splat(1.03082298e-05f), splat(-0.000408942295f));
  series = fma(series, square, splat(0.00665955617f));
  series = fma(series, square, splat(-0.0596375197f));
  series = fma(series, square, splat(0.394113315f));
  return mul(x, fma(series, t, splat(0.5f)));
}

template <Activation Kind>
FLEETOCR_INLINE Floats activate(Floats x, float low, float high) {
  if constexpr (Kind == Activation::clamp) return clamp(x, low, high);
  if constexpr (Kind == Activation::gelu) return gelu(x);
  if constexpr (Kind == Activation::sigmoid)
    return div(splat(1.0f), add(splat(1.0f), exp(sub(splat(0.0f), x))));
  return x;
}

// Where a matrix's results for a tile go, and what is added to them. Each is a list with a place for each
// pixel, or null.
struct Targets {
  float* const* output;
  const float* const* addend;
  const float* const* residual;
};

// Turns a tile's sums into its outputs. A hidden layer is stored in whole vectors, with its ranges.
template <Activation Kind, bool Quantized, bool Hidden>
void finish(const Weights weights, const Codes& codes, const float* sums, int count, const Targets targets,
            Ranges& ranges) {
  const ptrdiff_t width = weights.width;
  for (int first = 0; first < count; first += kBlockPixels, sums += kBlockPixels * width) {
    Floats step[kBlockPixels], minus_zero[kBlockPixels];
    float* output[kBlockPixels];
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      step[p] = splat(codes.step[first + p]);
      minus_zero[p] = sub(splat(0.0f), splat(codes.zero[first + p]));
      output[p] = targets.output[first + p];
    }
    Extremes<kBlockPixels> block;
    for_each_vector(weights.outputs, [&](ptrdiff_t i, int lanes) FLEETOCR_INLINE_LAMBDA {
      Floats x[kBlockPixels];
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        const float* sum = sums + p * width + i;
        x[p] = Quantized ? dequantize(sum, step[p], minus_zero[p], weights.scales + i, weights.byte_sums + i,
                                      weights.bias + i)
                         : add(load(sum), load(weights.bias + i));
      }
      const auto add_pixels = [&](const float* const* pixels) FLEETOCR_INLINE_LAMBDA {
        FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) x[p] = add(x[p], load(pixels[first + p] + i));
      };
      if (targets.addend) add_pixels(targets.addend);
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) x[p] =
          activate<Kind>(x[p], weights.low, weights.high);
      if (!Hidden && targets.residual) add_pixels(targets.residual);
      FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
        store_up_to(output[p] + i, x[p], Hidden ? kLanes : lanes);
        if constexpr (Hidden) block.take(p, lanes < kLanes ? load_first(output[p] + i, lanes) : x[p]);
      }
    });
    if constexpr (Hidden) block.write(ranges, first);
  }
}

template <bool Quantized, bool Hidden>
auto finish_for(Activation kind) {
  return kind == Activation::gelu      ? finish<Activation::gelu, Quantized, Hidden>
         : kind == Activation::clamp   ? finish<Activation::clamp, Quantized, Hidden>
         : kind == Activation::sigmoid ? finish<Activation::sigmoid, Quantized, Hidden>
                                       : finish<Activation::none, Quantized, Hidden>;
}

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

void convolve(const Convolution& layer, Span span, Scratch scratch) {
  Tile tile{};
  Patches& patches = tile.patches;
  Ranges ranges{};
  Codes codes{scratch.codes, 0, 0, {}, {}};
  float* hidden[kTilePixels];
  while (span.begin < span.end) {
    span.begin += locate(layer, span, scratch.hidden, tile);
    const int count = patches.count;
    for (int link = 0; link < layer.chain_length; ++link) {
      const Weights& weights = layer.chain[link];
      if (weights.bytes) {
        if (link == 0 && tile.groups.count > 0) {
          quantize_groups(patches, tile.groups, layer.groups, codes);
        } else {
          if (link == 0) measure(patches, ranges);
          codes.stride = weights.depth + kSlack;
          quantize(patches, ranges, codes);
        }
        multiply_codes(codes, weights, 0, weights.outputs, scratch.sums, weights.width);
      } else {
        multiply_floats(patches, weights, scratch.sums, weights.width);
      }
      const float* const* addend = link == 0 && layer.addend ? tile.addend : nullptr;
      if (link + 1 == layer.chain_length) {
        const auto write = weights.bytes ? finish_for<true, false> : finish_for<false, false>;
        write(weights.activation)(weights, codes, scratch.sums, count,
                                  {tile.output, addend, layer.residual ? tile.residual : nullptr}, ranges);
      } else {
        // In place where the next matrix is done with its input before it writes its sums.
        float* rows = layer.chain[link + 1].bytes ? scratch.sums : scratch.hidden;
        for (ptrdiff_t p = 0; p < count; ++p) hidden[p] = rows + p * weights.width;
        const auto write = weights.bytes ? finish_for<true, true> : finish_for<false, true>;
        write(weights.activation)(weights, codes, scratch.sums, count, {hidden, addend, nullptr}, ranges);
        point_at_rows(rows, weights.width, count, weights.outputs, patches);
      }
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
