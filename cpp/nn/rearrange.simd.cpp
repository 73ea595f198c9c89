// Layers without weights.
#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// One row of a pool's window.
template <bool Average>
struct PoolRow {
  const float* in;
  float* out;
  ptrdiff_t columns, channels;
  Floats share;
  bool is_first;

  FLEETOCR_INLINE static Floats combine(Floats a, Floats b) { return Average ? add(a, b) : max(a, b); }

  template <int Vectors>
  FLEETOCR_INLINE void take(ptrdiff_t at, ptrdiff_t lanes) const {
    Floats x[Vectors];
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) x[v] = load(in + at + v * kLanes);
    for (ptrdiff_t column = 1; column < columns; ++column) {
      const float* const next = in + column * channels + at;
      FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v) x[v] = combine(x[v], load(next + v * kLanes));
    }
    FLEETOCR_UNROLL for (int v = 0; v < Vectors; ++v, at += kLanes) {
      if (Average) x[v] = mul(x[v], share);
      store_up_to(out + at, is_first ? x[v] : combine(x[v], load_up_to(out + at, lanes)), lanes);
    }
  }
};

template <bool Average>
void pool_rows(Map input, Map output, Window window, Span span) {
  constexpr int kVectors = 8;
  const int channels = input.channels;
  for_each_row(span, [&](int y, int first_x, int count) {
    const int top = y * window.y.stride - window.y.pad_before;
    const int first_row = greater(top, 0), last_row = lesser(top + window.y.size, input.height);
    // Windows that lie wholly in their rows, one pixel apart, make one long pixel together.
    const int unclipped_end =
        window.x.stride == 1 ? input.width + window.x.pad_before - window.x.size + 1 : 0;
    for (int x = first_x, pixels; x < first_x + count; x += pixels) {
      const int left = x * window.x.stride - window.x.pad_before;
      const int columns = lesser(left + window.x.size, input.width) - greater(left, 0);
      pixels = left < 0 ? 1 : greater(1, lesser(first_x + count, unclipped_end) - x);
      const Floats share = splat(Average ? 1.0f / columns / (last_row - first_row) : 1.0f);
      const ptrdiff_t floats = ptrdiff_t{pixels} * channels;
      for (int row = first_row; row < last_row; ++row) {
        const float* const in = pixel(input, row, greater(left, 0));
        const PoolRow<Average> part{in, pixel(output, y, x), columns, channels, share, row == first_row};
        ptrdiff_t at = 0;
        for (; at + kVectors * kLanes <= floats; at += kVectors * kLanes)
          part.template take<kVectors>(at, kLanes);
        for (; at < floats; at += kLanes) part.template take<1>(at, floats - at);
      }
    }
  });
}

template <bool Gated, bool Accumulate>
void place_rows(const Placement placement, Map output, Span span) {
  const int channels = placement.input.channels, zoom = placement.zoom;
  for_each_row(span, [&](int y, int x, int count) {
    const float* in = pixel(placement.input, y / zoom, x / zoom);
    float* out = pixel(output, y, x) + placement.first_channel;
    if (!Gated && !Accumulate && zoom == 1 && channels == output.channels) {
      memcpy(out, in, sizeof(float) * count * channels);
      return;
    }
    for (int repeat = x % zoom; count > 0; --count, out += output.channels) {
      for_each_vector(channels, [&](int channel, int lanes) {
        Floats value = load_up_to(in + channel, lanes);
        if (Gated) value = mul(value, load(placement.gate + channel));
        if (Accumulate) value = add(value, load_up_to(out + channel, lanes));
        store_up_to(out + channel, value, lanes);
      });
      if (++repeat == zoom) {
        repeat = 0;
        in += channels;
      }
    }
  });
}

}  // namespace

void pool(Map input, Map output, Window window, bool average, Span span) {
  (average ? pool_rows<true> : pool_rows<false>)(input, output, window, span);
}

void average_rows(Map input, Map output, Span rows) {
  constexpr int kBatch = 16;
  const ptrdiff_t channels = input.channels;
  const Floats share = splat(1.0f / input.width);
  for (int y = static_cast<int>(rows.begin); y < rows.end; ++y) {
    const float* in = pixel(input, y, 0);
    float* out = pixel(output, y, 0);
    memset(out, 0, sizeof(float) * channels);
    for (int x = 0; x < input.width; x += kBatch, in += kBatch * channels) {
      const int count = lesser(kBatch, input.width - x);
      for_each_vector(input.channels, [&](int channel, int lanes) {
        Floats sum = load(in + channel);
        for (int p = 1; p < count; ++p) sum = add(sum, load(in + p * channels + channel));
        store_up_to(out + channel, fma(sum, share, load_up_to(out + channel, lanes)), lanes);
      });
    }
  }
}

void place(const Placement& placement, Map output, Span span) {
  const auto gated = placement.accumulate ? place_rows<true, true> : place_rows<true, false>;
  const auto plain = placement.accumulate ? place_rows<false, true> : place_rows<false, false>;
  (placement.gate ? gated : plain)(placement, output, span);
}

// Bilinear with half-pixel centres: each output lies a quarter of the way to a neighbour on both axes.
void enlarge_twice(Map input, Map output, Span span) {
  const auto neighbour = [](int at, int size) {
    return greater(0, lesser(at / 2 + at % 2 * 2 - 1, size - 1));
  };
  const auto blend = [](Floats own, Floats other) { return fma(sub(other, own), splat(0.25f), own); };
  const ptrdiff_t channels = input.channels;
  for_each_row(span, [&](int y, int first_x, int count) {
    const float *own_row = pixel(input, y / 2, 0), *other_row = pixel(input, neighbour(y, input.height), 0);
    float* out = pixel(output, y, first_x);
    for (int x = first_x; x < first_x + count; ++x, out += channels) {
      const ptrdiff_t own = x / 2 * channels, other = neighbour(x, input.width) * channels;
      for_each_vector(input.channels, [&](int channel, int lanes) {
        const auto along = [&](const float* row) {
          return blend(load(row + own + channel), load(row + other + channel));
        };
        store_up_to(out + channel, blend(along(own_row), along(other_row)), lanes);
      });
    }
  });
}

void depth_to_space(Map input, Map output, int zoom, int trim, Span span) {
  const ptrdiff_t channels = output.channels, whole = zoom * channels, step = input.channels;
  const auto copy = [](const float* from, float* to, ptrdiff_t floats) {
    for_each_vector(static_cast<int>(floats),
                    [&](int i, int lanes) { store_up_to(to + i, load(from + i), lanes); });
  };
  for_each_row(span, [&](int y, int x, int count) {
    const float* in = pixel(input, (y + trim) / zoom, (x + trim) / zoom) + (y + trim) % zoom * whole;
    float *out = pixel(output, y, x), *const end = out + count * channels;
    const ptrdiff_t skipped = (x + trim) % zoom * channels, first = lesser(whole - skipped, end - out);
    copy(in + skipped, out, first);
    in += step, out += first;
    // A detector's heat, for which masked stores are slow.
    if (whole == 4) {
      for (; end - out >= 4; in += step, out += 4) store(out, load_four(in));
    }
    for (; out < end; in += step, out += lesser(whole, end - out)) copy(in, out, lesser(whole, end - out));
  });
}

}  // namespace fleetocr::FLEETOCR_TARGET
