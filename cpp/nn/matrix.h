// A layer's weights, packed for the kernels.
#pragma once

#include <memory>
#include <span>

#include "nn/kernels.h"

namespace fleetocr {

constexpr size_t round_up(size_t count, size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Zeroed bytes that start on a cache line.
std::shared_ptr<std::byte> allocate_aligned(size_t bytes);

// Copies share one immutable set of weights.
class Matrix {
 public:
  // `values` is [outputs][inputs], and `bias` has an element for each output.
  Matrix(std::span<const float> values, std::span<const float> bias);
  // The weights are values * scales, with a scale for each output.
  Matrix(std::span<const int8_t> values, std::span<const float> scales, std::span<const float> bias);

  void set_activation(Activation activation) { weights_.activation = activation; }
  const Weights& weights() const { return weights_; }
  // The same weights in the form of pairing.h, if they are int8 and enough for that to pay.
  Matrix paired() const;

 private:
  // Gives the zeroed room for the packed values.
  std::byte* allocate(size_t values, size_t value_bytes, std::span<const float> bias);

  std::shared_ptr<std::byte> memory_;
  std::shared_ptr<const Pairing> pairing_;
  Weights weights_{};
};

// The size of one thread's Scratch, and its place in a block of memory.
class ScratchLayout {
 public:
  void make_room(int depth, int width);
  size_t bytes() const { return code_bytes_ + (2 * kTilePixels + 1 + kBlockPixels) * pixel_bytes_; }
  Scratch at(std::byte* memory) const;

 private:
  size_t code_bytes_ = 0, pixel_bytes_ = 0;
};

}  // namespace fleetocr
