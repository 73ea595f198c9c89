// Resizing rows of bytes to rows of normalised floats.
#include "image/bilinear.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// In floats. A store across two cache lines costs double.
FLEETOCR_INLINE int misalignment(const float* address) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(address) % sizeof(Floats) / sizeof(float));
}

// Stores vector(at) all along a row of kLanes floats or more.
template <class Vector>
FLEETOCR_INLINE void fill_row(float* out, int count, Vector vector) {
  store(out, vector(0));
  for (ptrdiff_t at = kLanes - misalignment(out); at < count - kLanes; at += kLanes)
    store(out + at, vector(at));
  store(out + count - kLanes, vector(count - kLanes));
}

// `read(i)` gives the word of output i.
template <int kChannels, class Read>
FLEETOCR_INLINE void blend_words(Read read, const ByteSampling& sampling, int begin, int end,
                                 float* __restrict a, float* __restrict b, float* __restrict c,
                                 float* __restrict d) {
  const ByteSampling in = sampling;
  for (ptrdiff_t i = begin; i < end; ++i) {
    const auto word = read(i);
    const auto left = static_cast<uint32_t>(word), right = static_cast<uint32_t>(word >> in.next_pixel);
    const auto blended = [&](int channel) {
      const int from = left >> in.channel[channel] & 255, to = right >> in.channel[channel] & 255;
      return static_cast<float>(from) + static_cast<float>(to - from) * in.across.fraction[i];
    };
    a[i] = blended(0);
    if (kChannels > 1) b[i] = blended(1);
    if (kChannels > 2) c[i] = blended(2);
    if (kChannels > 3) d[i] = blended(3);
  }
}

template <class Word>
FLEETOCR_INLINE Word word_at(const uint8_t* bytes) {
  Word word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

template <int kChannels>
void sample_channels(const uint8_t* row, const ByteSampling& sampling, uint64_t* __restrict pairs,
                     DenseRows to) {
  const auto blend = [&](auto read, int begin, int end) FLEETOCR_INLINE_LAMBDA {
    const auto plane = [&](int c) { return c < kChannels ? to.data + c * to.stride : nullptr; };
    blend_words<kChannels>(read, sampling, begin, end, plane(0), plane(1), plane(2), plane(3));
  };
  const int whole = sampling.whole_words, step = sampling.step;
  // Where words follow each other, as when the width is halved, vectors load them in place.
  int done = whole / kWidestVector * kWidestVector;
  if (kChannels == 1 && step == 2) {
    blend([=](ptrdiff_t i) { return uint32_t{word_at<uint16_t>(row + 2 * i)}; }, 0, done);
  } else if (step == 8) {
    blend([=](ptrdiff_t i) { return word_at<uint64_t>(row + 8 * i); }, 0, done);
  } else {
    done = 0;
  }
  const uint32_t* const starts = sampling.starts;
  if (step) {
    FLEETOCR_UNROLL for (ptrdiff_t i = done; i < whole; ++i) pairs[i] = word_at<uint64_t>(row + step * i);
  } else {
    FLEETOCR_UNROLL for (ptrdiff_t i = done; i < whole; ++i) pairs[i] = word_at<uint64_t>(row + starts[i]);
  }
  blend([=](ptrdiff_t i) { return pairs[i]; }, done, sampling.across.count);
}

}  // namespace

void sample_bytes(const uint8_t* row, const ByteSampling& sampling, uint64_t* pairs, DenseRows to) {
  constexpr decltype(&sample_channels<1>) kVersions[] = {sample_channels<1>, sample_channels<2>,
                                                         sample_channels<3>, sample_channels<4>};
  kVersions[sampling.channels - 1](row, sampling, pairs, to);
}

void convert_bytes(const uint8_t* __restrict bytes, ptrdiff_t stride, float scale, float offset, int count,
                   float* __restrict out) {
  const auto convert = [&](ptrdiff_t step) FLEETOCR_INLINE_LAMBDA {
    for (ptrdiff_t i = 0; i < count; ++i) out[i] = static_cast<float>(bytes[i * step]) * scale + offset;
  };
  if (stride != 1) return stride == 3 ? convert(3) : stride == 4 ? convert(4) : convert(stride);
  fill_row(out, count,
           [=](ptrdiff_t at) { return fma(load_bytes(bytes + at), splat(scale), splat(offset)); });
}

void blend_rows(const float* upper, const float* lower, float fraction, float scale, float offset, int count,
                float* out) {
  fill_row(out, count, [=](ptrdiff_t at) {
    const Floats above = load(upper + at);
    return fma(fma(sub(load(lower + at), above), splat(fraction), above), splat(scale), splat(offset));
  });
}

}  // namespace fleetocr::FLEETOCR_TARGET
