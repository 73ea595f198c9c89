// The layers of a transformer, over the pixels of each row.
#include <math.h>

#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Scores are kept for this many keys at a time.
constexpr int kKeyBatch = 64;

// One head's attention for a query in each lane. Both pointers are at the head's channels of a pixel.
void attend_head(const float* queries, int count, const float* keys, int key_count, ptrdiff_t channels,
                 int size, float* output) {
  const ptrdiff_t step = 3 * channels;
  float across[kMaxHeadSize][kLanes] = {};
  for (int query = 0; query < count; ++query) {
    for (int c = 0; c < size; ++c) across[c][query] = queries[query * step + c];
  }
  Floats most = splat(-1e30f), total = splat(0.0f), mixed[kMaxHeadSize];
  FLEETOCR_UNROLL for (int c = 0; c < kMaxHeadSize; ++c) mixed[c] = splat(0.0f);
  for (int first = 0; first < key_count; first += kKeyBatch, keys += kKeyBatch * step) {
    const int batch = lesser(kKeyBatch, key_count - first);
    const Floats former = most;
    Floats scores[kKeyBatch];
    for (int key = 0; key < batch; ++key) {
      // Past the head's size, zeros meet the next channels of the same pixel.
      Floats halves[2] = {splat(0.0f), splat(0.0f)};
      FLEETOCR_UNROLL for (int c = 0; c < kMaxHeadSize; ++c) {
        halves[c % 2] = fma(load(across[c]), splat(keys[key * step + c]), halves[c % 2]);
      }
      most = max(scores[key] = add(halves[0], halves[1]), most);
    }
    const Floats kept = exp(sub(former, most));
    total = mul(total, kept);
    FLEETOCR_UNROLL for (int c = 0; c < kMaxHeadSize; ++c) mixed[c] = mul(mixed[c], kept);
    for (int key = 0; key < batch; ++key) {
      // The floor keeps products clear of denormal numbers, which are slow.
      const Floats weight = exp(max(sub(scores[key], most), splat(-30.0f)));
      const float* values = keys + key * step + channels;
      total = add(total, weight);
      FLEETOCR_UNROLL for (int c = 0; c < kMaxHeadSize; ++c) mixed[c] =
          fma(weight, splat(values[c]), mixed[c]);
    }
  }
  const Floats share = div(splat(1.0f), total);
  FLEETOCR_UNROLL for (int c = 0; c < kMaxHeadSize; ++c) store(across[c], mul(mixed[c], share));
  for (int query = 0; query < count; ++query) {
    for (int c = 0; c < size; ++c) output[query * channels + c] = across[c][query];
  }
}

}  // namespace

void attend(Map input, Map output, int heads, Span span) {
  const int channels = output.channels, size = channels / heads;
  for_each_row(span, [&](int y, int x, int count) {
    for (int first = 0; first < channels; first += size) {
      for (int at = x; at < x + count; at += kLanes) {
        attend_head(pixel(input, y, at) + first, lesser(kLanes, x + count - at),
                    pixel(input, y, 0) + channels + first, input.width, channels, size,
                    pixel(output, y, at) + first);
      }
    }
  });
}

void normalize(Map input, Map output, const Weights& weights, float epsilon, Span span) {
  const int channels = input.channels;
  for_each_row(span, [&](int y, int x, int count) {
    const float* in = pixel(input, y, x);
    for (float* out = pixel(output, y, x); count > 0; --count, in += channels, out += channels) {
      Floats sums = splat(0.0f), squares = splat(0.0f);
      for_each_vector(channels, [&](int c, int lanes) { sums = add(sums, load_up_to(in + c, lanes)); });
      const Floats mean = splat(sum_of_lanes(sums) / channels);
      for_each_vector(channels, [&](int c, int lanes) {
        store_up_to(out + c, sub(load(in + c), mean), lanes);
        const Floats centred = load_up_to(out + c, lanes);
        squares = fma(centred, centred, squares);
      });
      const Floats inverse = splat(1 / sqrtf(sum_of_lanes(squares) / channels + epsilon));
      for_each_vector(channels, [&](int c, int lanes) {
        const Floats unit = mul(sub(load(in + c), mean), inverse);
        store_up_to(out + c, fma(unit, load(weights.floats + c), load(weights.bias + c)), lanes);
      });
    }
  });
}

}  // namespace fleetocr::FLEETOCR_TARGET
