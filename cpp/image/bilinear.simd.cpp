// Resizing planes of floats. The order in which they are walked matters more than the arithmetic.
#include "image/bilinear.h"

#include "image/bilinear_samplers.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

static_assert(kLanes <= kWidestVector);

// Where stores are the most of the work, a cache line of columns is taken at a time. Stores that follow each
// other cost little more than aligned ones.
constexpr int kParts = kWidestVector / kLanes;
struct Line {
  Floats parts[kParts];
};

template <class Part>
FLEETOCR_INLINE Line line_of(Part part) {
  Line line;
  FLEETOCR_UNROLL for (int i = 0; i < kParts; ++i) line.parts[i] = part(i);
  return line;
}

FLEETOCR_INLINE Line load_line(const float* from) {
  return line_of([&](int i) FLEETOCR_INLINE_LAMBDA { return load(from + i * kLanes); });
}

FLEETOCR_INLINE void store_line(float* to, const Line& line) {
  FLEETOCR_UNROLL for (int i = 0; i < kParts; ++i) store(to + i * kLanes, line.parts[i]);
}

FLEETOCR_INLINE Line between(const Line& upper, const Line& lower, const Blend& blend) {
  return line_of([&](int i) FLEETOCR_INLINE_LAMBDA { return blend(upper.parts[i], lower.parts[i]); });
}

template <class Sampler>
struct LineSampler {
  FLEETOCR_INLINE LineSampler(const Interpolation& across, ptrdiff_t at) {
    FLEETOCR_UNROLL for (int i = 0; i < kParts; ++i) parts[i] = Sampler(across, at + i * kLanes);
  }
  FLEETOCR_INLINE Line operator()(const float* row) const {
    return line_of([&](int i) FLEETOCR_INLINE_LAMBDA { return sample(parts[i], row); });
  }

  Sampler parts[kParts];
};

// Calls visit(at, slot) for each line of columns. The last may overlap the one before it, but its `slot`,
// the next multiple of a line, does not.
template <class Visit>
FLEETOCR_INLINE void for_each_line(ptrdiff_t count, Visit visit) {
  for (ptrdiff_t slot = 0; slot < count; slot += kWidestVector)
    visit(lesser(slot, count - kWidestVector), slot);
}

template <class Sampler>
void sample_row(const float* row, const Interpolation across, float* slots) {
  for_each_line(across.count, [=](ptrdiff_t at, ptrdiff_t slot) FLEETOCR_INLINE_LAMBDA {
    store_line(slots + slot, LineSampler<Sampler>(across, at)(row));
  });
}

// Takes in the kRows source rows below `top`, which `carried` holds. Writes the output rows from y on that
// they complete, and returns the next. They share the sampler's set-up, and pass from one to the next in
// registers.
template <class Sampler, int kRows>
int advance(const DenseRows from, const DenseRows to, const Interpolation across, const Interpolation down,
            int top, int y, float* carried) {
  const float* const source = from.data + (top - down.first[0] + 1) * from.stride;
  // The output rows between two source rows. Mostly there are one or two, so their blends are kept ready.
  struct {
    Blend first, second;
    float* out;
    const float* fractions;
    int count;
  } gaps[kRows];
  FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) {
    const int start = y;
    while (y < down.count && down.first[y] == top + k) ++y;
    const float* const fractions = down.fraction + start;
    gaps[k] = {Blend(splat(fractions[0])), Blend(splat(fractions[y - start > 1])),
               to.data + start * to.stride, fractions, y - start};
  }
  for_each_line(across.count, [=](ptrdiff_t at, ptrdiff_t slot) FLEETOCR_INLINE_LAMBDA {
    const LineSampler<Sampler> sampler(across, at);
    Line lower = load_line(carried + slot);
    FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) {
      const Line upper = lower;
      lower = sampler(source + k * from.stride);
      float* out = gaps[k].out + at;
      store_line(out, between(upper, lower, gaps[k].first));
      if (gaps[k].count == 1) continue;
      store_line(out += to.stride, between(upper, lower, gaps[k].second));
      for (int i = 2; i < gaps[k].count; ++i) {
        store_line(out += to.stride, between(upper, lower, Blend(splat(gaps[k].fractions[i]))));
      }
    }
    store_line(carried + slot, lower);
  });
  return y;
}

template <class Sampler, int kRows>
void in_bands(DenseRows from, DenseRows to, Interpolation across, Interpolation down, float* carried) {
  sample_row<Sampler>(from.data, across, carried);
  const int last = down.first[down.count - 1];
  int y = 0, top = down.first[0];
  for (; top + kRows - 1 <= last; top += kRows)
    y = advance<Sampler, kRows>(from, to, across, down, top, y, carried);
  for (; top <= last; ++top) y = advance<Sampler, 1>(from, to, across, down, top, y, carried);
}

// Samples each source row that is needed once, and reads and writes one stream at a time.
template <class Sampler>
void row_by_row(DenseRows from, DenseRows to, Interpolation across, Interpolation down, float* scratch) {
  const ptrdiff_t slots = (across.count + kWidestVector - 1) / kWidestVector * kWidestVector;
  const auto held = [=](int row) { return scratch + row % 2 * slots; };
  for (int y = 0, next = 0; y < down.count; ++y) {
    const int top = down.first[y] - down.first[0];
    for (next = greater(next, top); next < top + 2; ++next)
      sample_row<Sampler>(from.data + next * from.stride, across, held(next));
    const float *const upper = held(top), *const lower = held(top + 1);
    const Blend blend(splat(down.fraction[y]));
    float* const out = to.data + y * to.stride;
    for_each_line(across.count, [=](ptrdiff_t at, ptrdiff_t slot) FLEETOCR_INLINE_LAMBDA {
      // One stream of stores draws too little from memory.
      prefetch(reinterpret_cast<uintptr_t>(out + at) + sizeof(float) * to.stride);
      store_line(out + at, between(load_line(upper + slot), load_line(lower + slot), blend));
    });
  }
}

template <class Sampler>
constexpr int kRowsSideBySide = 4;
// Halving has no set-up to share.
template <>
constexpr int kRowsSideBySide<HalvingSampler> = 2;

// Several rows share a sampler's set-up, and memory gives more to distant rows that are made together.
template <class Sampler>
void side_by_side(const DenseRows from, const DenseRows to, const Interpolation across,
                  const Interpolation down) {
  constexpr int kRows = kRowsSideBySide<Sampler>;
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
    for (ptrdiff_t slot = 0; slot < across.count; slot += kLanes) {
      const ptrdiff_t at = lesser<ptrdiff_t>(slot, across.count - kLanes);
      const Sampler sampler(across, at);
      Floats made[kRows];
      FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) made[k] =
          sample_between(sampler, rows[k].upper, rows[k].lower, rows[k].blend);
      FLEETOCR_UNROLL for (int k = 0; k < kRows; ++k) store(rows[k].out + at, made[k]);
    }
  }
}

}  // namespace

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
  const auto interpolate = [&]<class Sampler>(Sampler) {
    (fits(4)   ? in_bands<Sampler, 4>
     : fits(2) ? in_bands<Sampler, 2>
               : row_by_row<Sampler>)(from, to, across, down, scratch);
  };
  if (!with_shuffling_sampler(across, interpolate)) row_by_row<PairSampler>(from, to, across, down, scratch);
}

void interpolate_fewer_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                            float* scratch) {
  const auto interpolate = [&]<class Sampler>(Sampler) { side_by_side<Sampler>(from, to, across, down); };
  if (with_shuffling_sampler(across, interpolate)) return;
  // Picking costs too much to repeat, where many source rows serve two outputs.
  const bool shares_rows = down.first[down.count - 1] - down.first[0] < 1.6 * down.count;
  shares_rows ? row_by_row<PairSampler>(from, to, across, down, scratch) : interpolate(PairSampler());
}

}  // namespace fleetocr::FLEETOCR_TARGET
