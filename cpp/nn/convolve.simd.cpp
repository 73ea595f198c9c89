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

// Where a tile's results go.
struct Targets {
  float* output[kTilePixels];
  const float* residual[kTilePixels];
};

// Turns a tile's sums into its outputs. A hidden layer is stored in whole vectors, with its ranges.
template <Activation Kind, bool Quantized, bool Hidden>
void finish(const Weights weights, const Codes& codes, const float* sums, int count, const Targets& targets,
            Ranges& ranges) {
  for (int p = 0; p < count; ++p, sums += weights.width) {
    const Floats step = splat(codes.step[p]), minus_zero = splat(-codes.zero[p]);
    const float* residual = targets.residual[p];
    float* output = targets.output[p];
    Floats low = splat(0.0f), high = low;
    for_each_vector(weights.outputs, [&](int i, int lanes) {
      Floats x = Quantized ? dequantize(sums + i, step, minus_zero, weights.scales + i, weights.byte_sums + i,
                                        weights.bias + i)
                           : add(load(sums + i), load(weights.bias + i));
      x = activate<Kind>(x, weights.low, weights.high);
      if constexpr (Hidden) {
        store(output + i, x);
        if (lanes < kLanes) x = load_first(output + i, lanes);
        low = min(x, low);
        high = max(x, high);
      } else {
        store_up_to(output + i, residual ? add(x, load(residual + i)) : x, lanes);
      }
    });
    if constexpr (Hidden) {
      ranges.below[p] = max_of_lanes(sub(splat(0.0f), low));
      ranges.above[p] = max_of_lanes(high);
    }
  }
}

template <bool Quantized, bool Hidden>
auto finish_for(Activation kind) {
  return kind == Activation::gelu      ? finish<Activation::gelu, Quantized, Hidden>
         : kind == Activation::clamp   ? finish<Activation::clamp, Quantized, Hidden>
         : kind == Activation::sigmoid ? finish<Activation::sigmoid, Quantized, Hidden>
                                       : finish<Activation::none, Quantized, Hidden>;
}

void locate(const Convolution& layer, Span tile, Patches& patches, Targets& targets) {
  const Axis down = layer.window.y, across = layer.window.x;
  const ptrdiff_t channels = layer.input.channels;
  // Adjacent taps of a row are adjacent in memory, and make one run.
  const int runs_per_row = across.dilation == 1 ? 1 : across.size;
  patches.runs = down.size * runs_per_row;
  patches.length = static_cast<int>(across.size / runs_per_row * channels);
  int filled = 0;
  for_each_row(tile, [&](int y, int x, int count) {
    const auto fill = [&](auto* pointers, auto* first, ptrdiff_t step) {
      for (int p = 0; p < count; ++p) pointers[filled + p] = first + p * step;
    };
    for (int run = 0; run < patches.runs; ++run) {
      const int row = y * down.stride - down.pad_before + run / runs_per_row * down.dilation;
      const int column = x * across.stride - across.pad_before + run % runs_per_row * across.dilation;
      const bool inside = row >= 0 && row < layer.input.height;
      fill(patches.start[run], inside ? pixel(layer.input, row, column) : layer.zero_row,
           inside ? across.stride * channels : 0);
    }
    fill(targets.output, pixel(layer.output, y, x), layer.output.channels);
    if (layer.residual) fill(targets.residual, pixel(*layer.residual, y, x), layer.output.channels);
    filled += count;
  });
  patches.count = filled;
  for (int p = filled; p % kBlockPixels != 0; ++p) {
    for (int run = 0; run < patches.runs; ++run) patches.start[run][p] = layer.zero_row;
  }
}

}  // namespace

void convolve(const Convolution& layer, Span span, Scratch scratch) {
  Patches patches;
  Ranges ranges{};
  Codes codes{scratch.codes, 0, 0, {}, {}};
  Targets targets{}, hidden{};
  for (ptrdiff_t at = span.begin; at < span.end; at += kTilePixels) {
    locate(layer, {at, lesser(at + kTilePixels, span.end), span.first_column, span.columns}, patches,
           targets);
    const int count = patches.count;
    for (int link = 0; link < layer.chain_length; ++link) {
      const Weights& weights = layer.chain[link];
      if (weights.bytes) {
        if (link == 0) measure(patches, ranges);
        codes.stride = weights.depth + kSlack;
        quantize(patches, ranges, codes);
        multiply_codes(codes, weights, 0, weights.outputs, scratch.sums, weights.width);
      } else {
        multiply_floats(patches, weights, scratch.sums, weights.width);
      }
      if (link + 1 == layer.chain_length) {
        const auto write = weights.bytes ? finish_for<true, false> : finish_for<false, false>;
        write(weights.activation)(weights, codes, scratch.sums, count, targets, ranges);
      } else {
        // In place where the next matrix is done with its input before it writes its sums.
        float* rows = layer.chain[link + 1].bytes ? scratch.sums : scratch.hidden;
        for (ptrdiff_t p = 0; p < count; ++p) hidden.output[p] = rows + p * weights.width;
        const auto write = weights.bytes ? finish_for<true, true> : finish_for<false, true>;
        write(weights.activation)(weights, codes, scratch.sums, count, hidden, ranges);
        point_at_rows(rows, weights.width, count, weights.outputs, patches);
      }
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
