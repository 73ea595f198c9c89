#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Enough independent sums to hide the latency of a multiply-add.
constexpr int kStripPixels = 8;

// The rows of a window that lie inside the map, at the window's left edge.
struct WindowRows {
  const float* start[kMaxRuns];
  int first, last;
};

template <int Size, int Stride, int Pixels>
FLEETOCR_INLINE void strip(const WindowRows& rows, ptrdiff_t x, const Weights& weights, float* output) {
  const ptrdiff_t channels = weights.outputs;
  for (ptrdiff_t channel = 0; channel < channels; channel += kLanes) {
    const float* taps = weights.floats + packed_offset(channel, weights.inputs);
    Floats total[Pixels];
    FLEETOCR_UNROLL for (int p = 0; p < Pixels; ++p) total[p] = load(weights.bias + channel);
    for (int row = rows.first; row < rows.last; ++row) {
      const float* input = rows.start[row] + x * Stride * channels + channel;
      Floats w[Size];
      FLEETOCR_UNROLL for (int tap = 0; tap < Size; ++tap) w[tap] = load(taps + (row * Size + tap) * kPanel);
      FLEETOCR_UNROLL for (int column = 0; column < (Pixels - 1) * Stride + Size; ++column) {
        const Floats value = load(input);
        input += channels;
        FLEETOCR_UNROLL for (int tap = 0; tap < Size; ++tap) {
          const int p = (column - tap) / Stride;
          if (column >= tap && (column - tap) % Stride == 0 && p < Pixels)
            total[p] = fma(value, w[tap], total[p]);
        }
      }
    }
    FLEETOCR_UNROLL for (int p = 0; p < Pixels; ++p) {
      store_up_to(output + p * channels + channel, total[p], channels - channel);
    }
  }
}

template <int Size, int Stride>
void depthwise_rows(Map input, Map output, Window window, const Weights weights, Span span) {
  for_each_row(span, [&](int y, int x, int count) {
    const int top = y * window.y.stride - window.y.pad_before;
    WindowRows rows{{}, greater(0, -top), lesser(window.y.size, input.height - top)};
    for (int row = rows.first; row < rows.last; ++row) {
      rows.start[row] = pixel(input, top + row, x * Stride - window.x.pad_before);
    }
    float* out = pixel(output, y, x);
    ptrdiff_t p = 0;
    for (; p + kStripPixels <= count; p += kStripPixels) {
      strip<Size, Stride, kStripPixels>(rows, p, weights, out + p * output.channels);
    }
    for (; p < count; ++p) strip<Size, Stride, 1>(rows, p, weights, out + p * output.channels);
  });
}

}  // namespace

void depthwise(Map input, Map output, Window window, const Weights& weights, Span span) {
  const auto rows = window.x.stride == 2 ? depthwise_rows<3, 2>
                    : window.x.size == 3 ? depthwise_rows<3, 1>
                    : window.x.size == 5 ? depthwise_rows<5, 1>
                                         : depthwise_rows<7, 1>;
  rows(input, output, window, weights, span);
}

}  // namespace fleetocr::FLEETOCR_TARGET
