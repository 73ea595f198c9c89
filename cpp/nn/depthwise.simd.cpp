#include "nn/activations.h"
#include "nn/rows.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Enough independent sums to hide the latency of a multiply-add.
constexpr int kStripPixels = 8;

// One vector of channels is made for this many rows and pixels at a time, so overlapping windows stay in
// cache.
constexpr int kBatchRows = 4, kBatchPixels = 64;

// An output row, and the rows of its window that lie inside the map, from their left edges.
struct WindowRows {
  float* output;
  const float* start[kMaxRuns];
  int first, last;
};

template <int Size, int Stride, int Pixels>
FLEETOCR_INLINE void strip(const WindowRows& rows, ptrdiff_t x, ptrdiff_t channel, const Weights& weights) {
  const ptrdiff_t channels = weights.outputs;
  const float* taps = weights.floats + packed_offset(channel, weights.inputs);
  Floats total[Pixels];
  FLEETOCR_UNROLL for (int p = 0; p < Pixels; ++p) total[p] = load(weights.bias + channel);
  for (int row = rows.first; row < rows.last; ++row) {
    const float* input = rows.start[row] + x * Stride * channels + channel;
    Floats w[Size];
    FLEETOCR_UNROLL for (int tap = 0; tap < Size; ++tap) w[tap] = load(taps + (row * Size + tap) * kPanel);
    FLEETOCR_UNROLL for (int column = 0; column < (Pixels - 1) * Stride + Size; ++column) {
      Floats value = load(input);
      input += channels;
      FLEETOCR_UNROLL for (int tap = 0; tap < Size; ++tap) {
        const int p = (column - tap) / Stride;
        if (column >= tap && (column - tap) % Stride == 0 && p < Pixels)
          total[p] = fma(value, w[tap], total[p]);
      }
    }
  }
  activate(total, weights.activation);
  float* const output = rows.output + x * channels + channel;
  FLEETOCR_UNROLL for (int p = 0; p < Pixels; ++p)
      store_up_to(output + p * channels, total[p], channels - channel);
}

template <int Size, int Stride>
void depthwise_rows(Map input, Map output, Window window, const Weights weights, Span span) {
  const int end = static_cast<int>(span.end / span.columns), columns = span.columns;
  for (int y = static_cast<int>(span.begin / span.columns); y < end; y += kBatchRows) {
    const int count = lesser(kBatchRows, end - y);
    WindowRows batch[kBatchRows];
    for (int i = 0; i < count; ++i) {
      const int top = (y + i) * window.y.stride - window.y.pad_before;
      WindowRows& rows = batch[i];
      rows.output = pixel(output, y + i, span.first_column);
      rows.first = greater(0, -top);
      rows.last = lesser(window.y.size, input.height - top);
      for (int row = rows.first; row < rows.last; ++row) {
        rows.start[row] = pixel(input, top + row, span.first_column * Stride - window.x.pad_before);
      }
    }
    for (int left = 0; left < columns; left += kBatchPixels) {
      const int right = lesser(left + kBatchPixels, columns);
      for (ptrdiff_t channel = 0; channel < weights.outputs; channel += kLanes) {
        for (int i = 0; i < count; ++i) {
          if (columns < kStripPixels) {
            for (int x = 0; x < columns; ++x) strip<Size, Stride, 1>(batch[i], x, channel, weights);
            continue;
          }
          // A row's last strip overlaps the one before it.
          for (int x = left; x < right; x += kStripPixels) {
            strip<Size, Stride, kStripPixels>(batch[i], lesser(x, columns - kStripPixels), channel, weights);
          }
        }
      }
    }
  }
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
