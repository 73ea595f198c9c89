#include "image/bilinear.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

static_assert(kLanes <= kWidestVector);
constexpr ptrdiff_t kFloat = sizeof(float);

// In floats. A store across two cache lines costs double.
FLEETOCR_INLINE int misalignment(const float* address) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(address) % sizeof(Floats) / kFloat);
}

// Stores vector(at) all along a row of kLanes floats or more.
template <class Vector>
FLEETOCR_INLINE void fill_row(float* out, int count, Vector vector) {
  store(out, vector(0));
  for (ptrdiff_t at = kLanes - misalignment(out); at < count - kLanes; at += kLanes)
    store(out + at, vector(at));
  store(out + count - kLanes, vector(count - kLanes));
}

// Two products, because a + (b - a) * fraction would turn an infinite region into NaN.
struct Blend {
  Blend() = default;
  FLEETOCR_INLINE explicit Blend(Floats fraction) : second(fraction), first(sub(splat(1), fraction)) {}
  FLEETOCR_INLINE Floats operator()(Floats a, Floats b) const { return fma(b, second, mul(a, first)); }

  Floats second, first;
};

// A sampler gives kLanes outputs, from column `at` on, of any row. This one serves every scale.
struct PairSampler {
  FLEETOCR_INLINE PairSampler(const Interpolation& across, int at)
      : first(across.first + at), blend(load(across.fraction + at)) {}
  FLEETOCR_INLINE Floats operator()(const float* row) const {
    Floats left, right;
    load_pairs(row, first, left, right);
    return blend(left, right);
  }

  const int32_t* first;
  Blend blend;
};

// When enlarging, the left samples lie within one vector. Unless the scale is near 1, the right ones do too.
template <bool kHoldsRight>
struct WindowSampler {
  FLEETOCR_INLINE WindowSampler(const Interpolation& across, int at)
      : start(across.first[at]),
        lanes(sub_ints(load_ints(across.first + at), splat_int(across.first[at]))),
        blend(load(across.fraction + at)) {}
  // `read(x)` gives the source from column x on.
  template <class Read>
  FLEETOCR_INLINE Floats sample(Read read) const {
    const Floats window = read(start);
    const Floats right =
        kHoldsRight ? permute(window, sub_ints(lanes, splat_int(-1))) : permute(read(start + 1), lanes);
    return blend(permute(window, lanes), right);
  }
  FLEETOCR_INLINE Floats operator()(const float* row) const {
    return sample([=](ptrdiff_t x) { return load(row + x); });
  }

  ptrdiff_t start;
  Ints lanes;
  Blend blend;
};

// Down to half the width, the samples lie within two vectors. That pays on the sets with 32 registers, where
// one instruction picks from both.
struct DoubleWindowSampler {
  static bool serves(const Interpolation& across) {
    return kRegisters == 32 && across.pairs && across.source_size >= 2 * kLanes &&
           across.source_size < 2 * across.count;
  }

  FLEETOCR_INLINE DoubleWindowSampler(const Interpolation& across, int at)
      : start(lesser(across.first[at], across.source_size - 2 * kLanes)),
        lanes(sub_ints(load_ints(across.first + at), splat_int(static_cast<int>(start)))),
        blend(load(across.fraction + at)) {}
  template <class Read>
  FLEETOCR_INLINE Floats sample(Read read) const {
    const Floats a = read(start), b = read(start + kLanes);
    return blend(permute_two(a, b, lanes), permute_two(a, b, sub_ints(lanes, splat_int(-1))));
  }
  FLEETOCR_INLINE Floats operator()(const float* row) const {
    return sample([=](ptrdiff_t x) { return load(row + x); });
  }

  ptrdiff_t start;
  Ints lanes;
  Blend blend;
};

// When shrinking, the samples of half a vector of outputs lie within one or two vectors. Between a half and
// a third of the width, the halves can share one of their two.
template <int kVectors, bool kShare = false>
struct HalfSampler {
  static constexpr int kWindow = (kVectors + kShare) * kLanes, kOutputs = kShare ? kLanes : kLanes / 2;

  static bool serves(const Interpolation& across) {
    return across.pairs && across.source_size >= kWindow &&
           (!kShare || across.source_size >= 2 * across.count) &&
           int64_t{across.source_size} * (kOutputs - 1) < int64_t{across.count} * (kWindow - 2);
  }

  FLEETOCR_INLINE HalfSampler(const Interpolation& across, ptrdiff_t at) {
    FLEETOCR_UNROLL for (int half = 0; half < 2; ++half) {
      const ptrdiff_t pair = 2 * at + half * kLanes;
      const ptrdiff_t start = kShare && half ? halves[0].start + kLanes
                                             : lesser(across.pairs[pair], across.source_size - kWindow);
      halves[half] = {start, sub_ints(load_ints(across.pairs + pair), splat_int(static_cast<int>(start))),
                      load(across.weights + pair)};
    }
  }
  template <class Read>
  FLEETOCR_INLINE Floats sample(Read read) const {
    const auto products = [&](const Half& half) FLEETOCR_INLINE_LAMBDA {
      const Floats first = read(half.start);
      return mul(kVectors == 1 ? permute(first, half.lanes)
                               : permute_two(first, read(half.start + kLanes), half.lanes),
                 half.weights);
    };
    return add_pairs(products(halves[0]), products(halves[1]));
  }
  FLEETOCR_INLINE Floats operator()(const float* row) const {
    return sample([=](ptrdiff_t x) { return load(row + x); });
  }

  struct Half {
    ptrdiff_t start;
    Ints lanes;
    Floats weights;
  } halves[2];
};

// Halving the width reads whole rows, with nothing to look up.
struct HalvingSampler {
  FLEETOCR_INLINE HalvingSampler(const Interpolation&, ptrdiff_t at) : start(2 * at) {}
  template <class Read>
  FLEETOCR_INLINE Floats sample(Read read) const {
    return mul(add_pairs(read(start), read(start + kLanes)), splat(0.5f));
  }

  ptrdiff_t start;
};

// Where a sampler can take rows that are blended already, that halves its shuffles.
template <class Sampler>
FLEETOCR_INLINE Floats between_rows(const Sampler& sampler, const Blend& blend, const float* upper,
                                    const float* lower) {
  const auto blended = [&](ptrdiff_t x)
                           FLEETOCR_INLINE_LAMBDA { return blend(load(upper + x), load(lower + x)); };
  if constexpr (requires { sampler.sample(blended); }) {
    return sampler.sample(blended);
  } else {
    return blend(sampler(upper), sampler(lower));
  }
}

template <class Sampler, class Visit>
FLEETOCR_INLINE void visit_from(int slot, const Interpolation across, Visit visit) {
  for (; slot < across.count; slot += kLanes) {
    const int at = lesser(slot, across.count - kLanes);
    visit(Sampler(across, at), at, slot);
  }
}

// Calls visit(sampler, at, slot) for each vector of columns. The last may overlap the one before it, but
// its `slot`, the next multiple of kLanes, does not.
template <class Visit>
FLEETOCR_INLINE void for_each_vector(const Interpolation across, Visit visit) {
  const int last = across.count - kLanes;
  int slot = 0;
  const auto window_fits = [&] { return slot <= last && across.first[slot] + kLanes < across.source_size; };
  // At the least count, padded entries could make a shrinking row look like a growing one.
  if (across.count >= across.source_size && across.count > kWidestVector) {
    if (int64_t{across.source_size} * (kLanes - 1) < int64_t{across.count} * (kLanes - 2)) {
      for (; window_fits(); slot += kLanes) visit(WindowSampler<true>(across, slot), slot, slot);
    } else {
      for (; window_fits(); slot += kLanes) visit(WindowSampler<false>(across, slot), slot, slot);
    }
  }
  if (DoubleWindowSampler::serves(across)) return visit_from<DoubleWindowSampler>(slot, across, visit);
  if (HalfSampler<1>::serves(across)) return visit_from<HalfSampler<1>>(slot, across, visit);
  if (HalfSampler<2, true>::serves(across)) return visit_from<HalfSampler<2, true>>(slot, across, visit);
  if (HalfSampler<2>::serves(across)) return visit_from<HalfSampler<2>>(slot, across, visit);
  visit_from<PairSampler>(slot, across, visit);
}

// Takes in kRows more source rows, writes the output rows from y on that they complete, and returns the next.
// Several at once share the sampler's set-up, and pass from one to the next in registers.
template <int kRows>
int advance(const DenseRows from, const DenseRows to, const Interpolation across, const Interpolation down,
            int y, float* carried) {
  const float* const source = from.data + (down.first[y] - down.first[0] + 1) * from.stride;
  // The output rows between two source rows. Mostly there are one or two, so their blends are kept ready.
  struct {
    Blend first, second;
    float* out;
    const float* fractions;
    int count;
  } gaps[kRows];
  FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) {
    const int start = y;
    while (y < down.count && down.first[y] == down.first[start]) ++y;
    const float* const fractions = down.fraction + start;
    gaps[k] = {Blend(splat(fractions[0])), Blend(splat(fractions[y - start > 1])),
               to.data + start * to.stride, fractions, y - start};
  }
  for_each_vector(across, [=](const auto& sample, ptrdiff_t at, ptrdiff_t slot) {
    Floats rows[kRows + 1];
    rows[0] = load(carried + slot);
    FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) rows[k + 1] = sample(source + k * from.stride);
    store(carried + slot, rows[kRows]);
    FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) {
      float* out = gaps[k].out + at;
      store(out, gaps[k].first(rows[k], rows[k + 1]));
      if (gaps[k].count == 1) continue;
      store(out += to.stride, gaps[k].second(rows[k], rows[k + 1]));
      for (int i = 2; i < gaps[k].count; ++i) {
        store(out += to.stride, Blend(splat(gaps[k].fractions[i]))(rows[k], rows[k + 1]));
      }
    }
  });
  return y;
}

template <int kRows>
void enlarge_in_bands(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                      float* scratch) {
  float* const carried = scratch + (kLanes - misalignment(scratch));
  for_each_vector(across,
                  [&](const auto& sample, int, int slot) { store(carried + slot, sample(from.data)); });
  for (int y = 0; y < down.count;) {
    const bool plenty = down.first[y] + kRows - 1 <= down.first[down.count - 1];
    y = (plenty ? advance<kRows> : advance<1>)(from, to, across, down, y, carried);
  }
}

void enlarge_row_by_row(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                        float* scratch) {
  // Both lie in their cache lines as the first output row does.
  float* upper = scratch + (kLanes - misalignment(scratch) + misalignment(to.data));
  float* lower = upper + (across.count + kLanes - 1) / kLanes * kLanes;
  for (int y = 0, sampled = 0; y < down.count; ++y) {
    for (; sampled < down.first[y] - down.first[0] + 2; ++sampled) {
      float* const spare = upper;
      const float* const row = from.data + sampled * from.stride;
      for_each_vector(across, [=](const auto& sample, int at, int) { store(spare + at, sample(row)); });
      upper = lower, lower = spare;
    }
    const Blend blend(splat(down.fraction[y]));
    float* const out = to.data + y * to.stride;
    fill_row(out, across.count, [=](ptrdiff_t at) {
      // One stream of stores draws too little from memory.
      prefetch(reinterpret_cast<uintptr_t>(out + at) + kFloat * to.stride);
      return blend(load(upper + at), load(lower + at));
    });
  }
}

// Several rows share a sampler's set-up, and memory gives more to distant rows that are made together.
template <int kRows, class Sweep>
void side_by_side(const DenseRows from, const DenseRows to, const Interpolation down, Sweep sweep) {
  const int part = (down.count + kRows - 1) / kRows;
  for (int y = 0; y < part; ++y) {
    struct {
      Blend blend;
      const float *upper, *lower;
      float* out;
    } rows[kRows];
    FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) {
      const int row = lesser(y + k * part, down.count - 1);
      const float* const upper = from.data + (down.first[row] - down.first[0]) * from.stride;
      rows[k] = {Blend(splat(down.fraction[row])), upper, upper + from.stride, to.data + row * to.stride};
    }
    const auto visit = [=](const auto& sample, ptrdiff_t at, ptrdiff_t) FLEETOCR_INLINE_LAMBDA {
      Floats made[kRows];
      FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) made[k] =
          between_rows(sample, rows[k].blend, rows[k].upper, rows[k].lower);
      FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) store(rows[k].out + at, made[k]);
    };
    sweep(visit);
  }
}

// Four rows side by side draw more from memory, and share the cache lines of a transposed plane.
FLEETOCR_INLINE void copy_four_rows(const std::byte* __restrict from, ptrdiff_t from_row,
                                    ptrdiff_t from_column, std::byte* __restrict a, std::byte* __restrict b,
                                    std::byte* __restrict c, std::byte* __restrict d, ptrdiff_t to_column,
                                    int width) {
  for (ptrdiff_t x = 0; x < width; ++x) {
    memcpy(a + x * to_column, from + x * from_column, kFloat);
    memcpy(b + x * to_column, from + x * from_column + from_row, kFloat);
    memcpy(c + x * to_column, from + x * from_column + 2 * from_row, kFloat);
    memcpy(d + x * to_column, from + x * from_column + 3 * from_row, kFloat);
  }
}

FLEETOCR_INLINE void copy_at(const Plane from, ptrdiff_t from_column, const Plane to, ptrdiff_t to_column,
                             int height, int width) {
  for (ptrdiff_t y = 0; y < height;) {
    const std::byte* const __restrict source = from.data + y * from.row_stride;
    std::byte* const __restrict target = to.data + y * to.row_stride;
    if (const ptrdiff_t row = to.row_stride; y + 4 <= height) {
      copy_four_rows(source, from.row_stride, from_column, target, target + row, target + 2 * row,
                     target + 3 * row, to_column, width);
      y += 3;
    } else {
      for (ptrdiff_t x = 0; x < width; ++x) memcpy(target + x * to_column, source + x * from_column, kFloat);
    }
    ++y;
  }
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
  if (kChannels == 1 && step == 2 && sampling.next_pixel == 8) {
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

void copy_plane(const Plane from, const Plane to, int height, int width) {
  // Constant strides let the compiler vectorise the common views.
  if (to.column_stride != kFloat)
    return copy_at(from, from.column_stride, to, to.column_stride, height, width);
  switch (from.column_stride) {
    case kFloat:
      return copy_at(from, kFloat, to, kFloat, height, width);
    case 0:
      return copy_at(from, 0, to, kFloat, height, width);
    case -kFloat:
      return copy_at(from, -kFloat, to, kFloat, height, width);
    case 2 * kFloat:
      return copy_at(from, 2 * kFloat, to, kFloat, height, width);
    case 3 * kFloat:
      return copy_at(from, 3 * kFloat, to, kFloat, height, width);
    default:
      return copy_at(from, from.column_stride, to, kFloat, height, width);
  }
}

void place_samples(int source_size, double step, int count, int32_t* first, float* fraction) {
  for (int i = 0; i < count; ++i) {
    const double position = lesser(greater((i + 0.5) * step - 0.5, 0.0), source_size - 1.0);
    first[i] = lesser(static_cast<int>(position), source_size - 2);
    fraction[i] = static_cast<float>(position - first[i]);
  }
}

void place_pairs(Interpolation across, int32_t* __restrict pairs, float* __restrict weights) {
  for (ptrdiff_t i = 0; i < across.count; ++i) {
    pairs[2 * i] = across.first[i], pairs[2 * i + 1] = across.first[i] + 1;
    weights[2 * i] = 1 - across.fraction[i], weights[2 * i + 1] = across.fraction[i];
  }
}

void interpolate_more_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                           float* scratch) {
  // The first-level cache has 64 sets of eight lines or more. Rows 4 KB apart all use the same sets, so fewer
  // of those can be written side by side.
  constexpr int kSets = 64, kWays = 8, kLineFloats = 16;
  const ptrdiff_t lines = (greater(to.stride, -to.stride) + kLineFloats / 2) / kLineFloats | kSets;
  const int64_t room = kWays * (kSets / (lines & -lines)), gaps = down.first[down.count - 1] - down.first[0];
  const auto fits = [&](int64_t source_rows) { return source_rows * down.count < room * gaps; };
  (fits(4)   ? enlarge_in_bands<4>
   : fits(2) ? enlarge_in_bands<2>
             : enlarge_row_by_row)(from, to, across, down, scratch);
}

void interpolate_fewer_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down, float*) {
  if (across.source_size == 2 * across.count && across.count > kWidestVector) {
    return side_by_side<2>(from, to, down, [=](auto visit) { visit_from<HalvingSampler>(0, across, visit); });
  }
  side_by_side<4>(from, to, down, [=](auto visit) { for_each_vector(across, visit); });
}

}  // namespace fleetocr::FLEETOCR_TARGET
