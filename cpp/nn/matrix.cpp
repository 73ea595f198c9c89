#include "nn/matrix.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "require.h"

namespace fleetocr {
namespace {

// Keeps a sum of products within int32.
constexpr size_t kMaxInputs = 1 << 16;
constexpr size_t kMaxOutputs = 1 << 20;

// Whether any codes at all keep both of AVX2's 16-bit sums over this run in range.
bool fits_narrow_sums(const int8_t* run) {
  // Whole arrays at a time, which compilers vectorise: this runs on every weight at each start.
  int16_t positive[8] = {}, total[8] = {};
  for (int first = 0; first < kNarrowRun; first += 8) {
    int16_t weights[8];
    for (int k = 0; k < 8; ++k) weights[k] = run[first + k];
    for (int k = 0; k < 8; ++k) positive[k] += std::max<int16_t>(weights[k], 0), total[k] += weights[k];
  }
  int largest = 0;
  for (const int k : {0, 2}) {
    const auto sum = [k](const int16_t* terms) {
      return terms[k] + terms[k + 1] + terms[k + 4] + terms[k + 5];
    };
    largest = std::max({largest, sum(positive), sum(positive) - sum(total)});
  }
  return largest * kMaxCode <= INT16_MAX;
}

}  // namespace

std::shared_ptr<std::byte> allocate_aligned(size_t bytes) {
  const std::shared_ptr<std::byte[]> block(new std::byte[bytes + kCacheLine]());
  return {block, block.get() + (kCacheLine - reinterpret_cast<uintptr_t>(block.get()) % kCacheLine)};
}

std::byte* Matrix::allocate(size_t values, size_t value_bytes, std::span<const float> bias) {
  require(!bias.empty() && bias.size() <= kMaxOutputs && values > 0 && values % bias.size() == 0 &&
              values / bias.size() <= kMaxInputs,
          "a matrix needs a row of weights for each bias");
  const size_t inputs = values / bias.size(), depth = round_up(inputs, kDepthStep);
  const size_t width = round_up(bias.size(), kPanel);
  memory_ = allocate_aligned(width * (3 * sizeof(float) + depth * value_bytes));
  float* vectors = reinterpret_cast<float*>(memory_.get());
  std::ranges::copy(bias, vectors);
  weights_.inputs = static_cast<int>(inputs);
  weights_.outputs = static_cast<int>(bias.size());
  weights_.depth = static_cast<int>(depth);
  weights_.width = static_cast<int>(width);
  weights_.bias = vectors;
  return reinterpret_cast<std::byte*>(vectors + 3 * width);
}

Matrix::Matrix(std::span<const float> values, std::span<const float> bias) {
  float* packed = reinterpret_cast<float*>(allocate(values.size(), sizeof(float), bias));
  const size_t inputs = weights_.inputs;
  for (size_t n = 0; n < bias.size(); ++n) {
    float* column = packed + n / kPanel * kPanel * inputs + n % kPanel;
    for (size_t k = 0; k < inputs; ++k) column[k * kPanel] = values[n * inputs + k];
  }
  weights_.floats = packed;
}

Matrix::Matrix(std::span<const int8_t> values, std::span<const float> scales, std::span<const float> bias) {
  require(scales.size() == bias.size(), "a matrix needs a scale for each bias");
  int8_t* packed = reinterpret_cast<int8_t*>(allocate(values.size(), 1, bias));
  float* own_scales = reinterpret_cast<float*>(memory_.get()) + weights_.width;
  float* byte_sums = own_scales + weights_.width;
  std::ranges::copy(scales, own_scales);
  const size_t inputs = weights_.inputs, depth = weights_.depth;
  std::vector<int8_t> row(round_up(depth, kNarrowRun));
  for (size_t n = 0; n < bias.size(); ++n) {
    std::ranges::copy(values.subspan(n * inputs, inputs), row.begin());
    int8_t* column = packed + n / kPanel * kPanel * depth + n % kPanel * 4;
    for (size_t k = 0; k < depth; k += 4) memcpy(column + k * kPanel, &row[k], 4);
    for (size_t k = 0; k < depth; k += kNarrowRun) {
      require(fits_narrow_sums(&row[k]), "int8 weights would overflow a 16-bit sum");
    }
    int sum = 0;
    for (int8_t value : row) sum += value;
    byte_sums[n] = static_cast<float>(sum);
  }
  weights_.bytes = packed;
  weights_.scales = own_scales;
  weights_.byte_sums = byte_sums;
}

void ScratchLayout::make_room(int depth, int width) {
  code_bytes_ = std::max(code_bytes_, round_up(size_t{kTilePixels} * (depth + kSlack), kCacheLine));
  pixel_bytes_ = std::max(pixel_bytes_, round_up((width + kSlack) * sizeof(float), kCacheLine));
}

Scratch ScratchLayout::at(std::byte* memory) const {
  const auto pixel = [&](int index) {
    return reinterpret_cast<float*>(memory + code_bytes_ + index * pixel_bytes_);
  };
  return {reinterpret_cast<uint8_t*>(memory),
          {pixel(0), pixel(kTilePixels)},
          pixel(2 * kTilePixels),
          pixel(2 * kTilePixels + 1)};
}

}  // namespace fleetocr
