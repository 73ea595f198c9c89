// Padding and resizing into float tensors. `from` and `to` agree in batch and channels, and share no memory.
#pragma once

#include "image/views.h"

namespace fleetocr {

// Copies each plane to the top left of one that is no smaller, and fills the rest with `value`.
void pad_hw_end(const PlaneStack& from, const PlaneStack& to, float value, int threads);

// ONNX Resize in its linear, half_pixel mode. The planes of `from` must not be empty unless `to` is.
void resize_bilinear(const PlaneStack& from, const PlaneStack& to, int threads);

// What one plane of a tensor takes from a picture: level * scale + offset.
struct ChannelSource {
  int channel;
  float scale, offset;
};

// Resizes a picture of any number of channels in the same way, to the top left `height` by `width` of a batch
// of one, and fills the rest with zeros. There is a source for each plane.
void prepare_image(const PixelView& from, const ChannelSource* sources, int height, int width,
                   const PlaneStack& to, int threads);

}  // namespace fleetocr
