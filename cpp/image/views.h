// Borrowed arrays. Strides are in bytes, and may be negative or zero.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fleetocr {

// The longest side, which leaves the kernels' index arithmetic room in an int.
constexpr int kMaxSide = 1 << 28;

// Height x width x channels bytes. There are 1 or 3 channels, unless a function says otherwise.
struct PixelView {
  const uint8_t* data;
  int height, width, channels;
  ptrdiff_t row_stride, pixel_stride, channel_stride;
};

// Height x width x 1 or 3 floats for a network, to hold level * scale + offset for each channel.
struct NetworkInput {
  std::byte* data;
  int height, width, channels;
  ptrdiff_t row_stride, pixel_stride, channel_stride;
  float scale[3], offset[3];
  bool bgr;
};

// Batch x channels x height x width floats, at any alignment.
struct PlaneStack {
  std::byte* data;
  ptrdiff_t batch, channels;
  int height, width;
  ptrdiff_t batch_stride, channel_stride, row_stride, column_stride;
};

}  // namespace fleetocr
