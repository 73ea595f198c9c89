// A 3x3 convolution as F(2x2, 3x3) of Lavin and Gray (2016): 16 products for a square of four pixels, not 36.
//
// The 4x4 inputs of a square are mixed into 16 parts. Each part is rounded in a range of its own, and has its
// own matrix. The results are mixed into the four outputs.
#include "nn/activations.h"
#include "nn/multiply.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Parts of one row of the 4x4, from the sum or the difference of two rows of inputs.
template <bool Sum>
FLEETOCR_INLINE void mix_inputs(const float* const* one, const float* const* other, int channels,
                                ptrdiff_t stride, float* parts, Floats* low, Floats* high) {
  Extremes<4> extremes;
  for_each_vector(channels, [&](ptrdiff_t i, int lanes) FLEETOCR_INLINE_LAMBDA {
    Floats x[4];
    FLEETOCR_UNROLL for (int c = 0; c < 4; ++c) {
      const Floats a = load_up_to(one[c] + i, lanes), b = load_up_to(other[c] + i, lanes);
      x[c] = Sum ? add(a, b) : sub(a, b);
    }
    const Floats mixed[4] = {sub(x[0], x[2]), add(x[1], x[2]), sub(x[2], x[1]), sub(x[1], x[3])};
    FLEETOCR_UNROLL for (int c = 0; c < 4; ++c) {
      store(parts + c * stride + i, mixed[c]);
      extremes.take(c, mixed[c]);
    }
  });
  FLEETOCR_UNROLL for (int c = 0; c < 4; ++c) low[c] = extremes.low[c], high[c] = extremes.high[c];
}

// Makes the square whose first pixel is (y, x) pixel `place` of each part's codes.
void quantize_square(const Winograd& layer, int y, int x, float* parts, int place, Codes* codes) {
  const Map& input = layer.input;
  const float* inputs[4][4];
  for (int r = 0; r < 4; ++r) {
    const float* const row = y + r >= 1 && y + r <= input.height ? pixel(input, y + r - 1, 0) : nullptr;
    for (int c = 0; c < 4; ++c) {
      const bool inside = row && x + c >= 1 && x + c <= input.width;
      inputs[r][c] = inside ? row + ptrdiff_t{x + c - 1} * input.channels : layer.zero_pixel;
    }
  }
  const ptrdiff_t depth = layer.parts[0].depth;
  Floats low[kParts], high[kParts];
  mix_inputs<false>(inputs[0], inputs[2], input.channels, depth, parts, low, high);
  mix_inputs<true>(inputs[1], inputs[2], input.channels, depth, parts + 4 * depth, low + 4, high + 4);
  mix_inputs<false>(inputs[2], inputs[1], input.channels, depth, parts + 8 * depth, low + 8, high + 8);
  mix_inputs<false>(inputs[1], inputs[3], input.channels, depth, parts + 12 * depth, low + 12, high + 12);
  float steps[kParts], inverses[kParts], zeros[kParts];
  for (int part = 0; part < kParts; part += kLanes) {
    const Scale scale(max_of_each<true>(low + part), max_of_each<false>(high + part));
    store(steps + part, scale.step);
    store(inverses + part, scale.inverse);
    store(zeros + part, scale.zero);
  }
  for (int part = 0, channels = input.channels; part < kParts; ++part, parts += depth) {
    Codes& own = codes[part];
    own.step[place] = steps[part];
    own.minus_zero[place] = -zeros[part];
    const Floats inverse = splat(inverses[part]), zero = splat(zeros[part] + kRounder);
    uint8_t* const out = own.data + place * own.stride;
    for (int i = 0; i < channels; i += kLanes) store_low_bytes(out + i, fma(load(parts + i), inverse, zero));
  }
}

// Keeps a register tile as it is.
struct Keep {
  float* results;
  ptrdiff_t stride;

  template <int Count>
  FLEETOCR_INLINE void operator()(Floats (&x)[Count], int first, int output) const {
    constexpr int kVectors = Count / kBlockPixels;
    FLEETOCR_UNROLL for (int i = 0; i < Count; ++i) {
      store(results + (first + i / kVectors) * stride + output + i % kVectors * kLanes, x[i]);
    }
  }
};

void finish_square(const Winograd& layer, int y, int x, const float* results, float* unwanted) {
  const Map& output = layer.output;
  float* outputs[4];
  for (int p = 0; p < 4; ++p) {
    const bool inside = y + p / 2 < output.height && x + p % 2 < output.width;
    outputs[p] = inside ? pixel(output, y + p / 2, x + p % 2) : unwanted;
  }
  const ptrdiff_t width = layer.parts[0].width;
  const Activation activation = layer.parts[0].activation;
  for_each_vector(output.channels, [&](ptrdiff_t i, int lanes) FLEETOCR_INLINE_LAMBDA {
    Floats upper[4], lower[4];
    FLEETOCR_UNROLL for (int c = 0; c < 4; ++c) {
      const auto row = [&](int r) FLEETOCR_INLINE_LAMBDA { return load(results + (4 * r + c) * width + i); };
      upper[c] = add(row(0), add(row(1), row(2)));
      lower[c] = sub(sub(row(1), row(2)), row(3));
    }
    Floats mixed[4] = {add(upper[0], add(upper[1], upper[2])), sub(sub(upper[1], upper[2]), upper[3]),
                       add(lower[0], add(lower[1], lower[2])), sub(sub(lower[1], lower[2]), lower[3])};
    activate(mixed, activation);
    FLEETOCR_UNROLL for (int p = 0; p < 4; ++p) store_up_to(outputs[p] + i, mixed[p], lanes);
  });
}

}  // namespace

void winograd(const Winograd& layer, Span span, Scratch scratch) {
  const int top = static_cast<int>(span.begin / span.columns), across = (span.columns + 1) / 2;
  const ptrdiff_t squares = (span.end / span.columns - top + 1) / 2 * across;
  const auto y_of = [&](ptrdiff_t square) { return top + 2 * static_cast<int>(square / across); };
  const auto x_of = [&](ptrdiff_t square) {
    return span.first_column + 2 * static_cast<int>(square % across);
  };
  const ptrdiff_t stride = layer.parts[0].depth, width = layer.parts[0].width;
  // The odd cache line, here and between the codes, spreads the streams over the cache's sets.
  const ptrdiff_t results_stride = kParts * width + kCacheLine / 4;
  // Passes of about one size, as each reads all the weights.
  const ptrdiff_t passes = (squares + kTilePixels - 1) / kTilePixels;
  const int per_pass = whole_blocks(static_cast<int>((squares + passes - 1) / passes));
  Codes codes[kParts]{};
  for (int part = 0; part < kParts; ++part) {
    codes[part].data = scratch.codes + part * (per_pass * stride + kCacheLine);
    codes[part].stride = stride;
    for (int p = 0; p < per_pass; p += kBlockPixels)
      codes[part].blocks[p / kBlockPixels] = codes[part].data + p * stride;
  }
  for (ptrdiff_t first = 0; first < squares; first += per_pass) {
    const int count = static_cast<int>(lesser<ptrdiff_t>(per_pass, squares - first));
    for (int p = 0; p < count; ++p)
      quantize_square(layer, y_of(first + p), x_of(first + p), scratch.hidden[0], p, codes);
    for (int part = 0; part < kParts; ++part) {
      codes[part].count = count;
      multiply_bytes(codes[part], layer.parts[part], scratch.sums,
                     Keep{scratch.hidden[1] + part * width, results_stride});
    }
    for (int p = 0; p < count; ++p)
      finish_square(layer, y_of(first + p), x_of(first + p), scratch.hidden[1] + p * results_stride,
                    scratch.unwanted);
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
