#include "nn/pairing.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "nn/matrix.h"

namespace fleetocr {
namespace {

// With fewer inputs or outputs, the terms and outliers cost more than pairing saves.
constexpr int kLeastSide = 80;

// Four inputs of each of a panel's outputs.
constexpr int kCellBytes = 4 * kPanel;
struct alignas(kCellBytes) Cell {
  int8_t bytes[kCellBytes];
};

int8_t clamped(int8_t weight) { return std::clamp<int8_t>(weight, -kPairShift, kPairShift); }

// Writes the cells of one column.
struct ColumnBuilder {
  const int panels, steps, quads;
  std::vector<Cell> cells = std::vector<Cell>(panels * (1 + quads));
  std::vector<int32_t> windows{};

  int8_t* cell(int row, int panel) { return cells[row * panels + panel].bytes; }

  void pair(const int8_t* plain, int panel) {
    int32_t products[kCellBytes] = {}, terms[kPanel] = {};
    for (int step = 0; step < steps; ++step) {
      const int8_t *const w = plain + 2 * step * kCellBytes, *const v = w + kCellBytes;
      uint8_t raised[kCellBytes];
      int8_t lowered[kCellBytes];
      for (int i = 0; i < kCellBytes; ++i) {
        raised[i] = static_cast<uint8_t>(clamped(v[i]) + kPairShift);
        lowered[i] = static_cast<int8_t>(clamped(w[i]) - kPairShift);
        products[i] += static_cast<int16_t>(raised[i] * lowered[i]);
      }
      memcpy(cell(1 + 3 * step, panel), raised, kCellBytes);
      memcpy(cell(2 + 3 * step, panel), lowered, kCellBytes);
      memcpy(cell(3 + 3 * step, panel), plain + (2 * steps + step) * kCellBytes, kCellBytes);
    }
    for (int quad = 3 * steps; quad < quads; ++quad)
      memcpy(cell(1 + quad, panel), plain + quad * kCellBytes, kCellBytes);
    for (int i = 0; i < kCellBytes; ++i) terms[i / 4] += products[i];
    memcpy(cell(0, panel), terms, kCellBytes);
  }

  // Of the window that starts at input `begin`. It is listed once for every four outliers of an output.
  void add_outliers(const int8_t* plain, int panel, int begin) {
    const int first = static_cast<int>(std::ranges::lower_bound(windows, begin) - windows.begin());
    int counts[kPanel] = {};
    for (int at = begin * kPanel; at < std::min(begin + kOutlierWindow, 8 * steps) * kPanel; ++at) {
      const int excess = plain[at] - clamped(plain[at]);
      if (excess == 0) continue;
      const int output = at % kCellBytes / 4, count = counts[output]++, window = first + count / 4;
      if (window == std::ssize(windows)) {
        windows.push_back(begin);
        cells.resize(cells.size() + 2 * panels);
      }
      const int row = 1 + quads + 2 * window, byte = 4 * output + count % 4;
      cell(row, panel)[byte] = static_cast<int8_t>(at / kCellBytes * 4 + at % 4 - begin);
      cell(row + 1, panel)[byte] = static_cast<int8_t>(excess);
    }
  }
};

// The memory behind a Pairing.
struct PairedWeights {
  std::vector<Cell> cells;
  std::vector<int32_t> windows;
  std::vector<PairedColumn> columns;
  Pairing pairing;

  explicit PairedWeights(const Weights& plain) {
    const int quads = (plain.inputs + 3) / 4, steps = quads / 3;
    for (int output = 0, panels; output < plain.width; output += panels * kPanel) {
      // A column of one panel would be slow.
      const int left = (plain.width - output) / kPanel;
      panels = left == 2 || left == 4 ? 2 : 3;
      const auto source = [&](ptrdiff_t panel) {
        return plain.bytes + (output + panel * kPanel) * plain.depth;
      };
      ColumnBuilder built{panels, steps, quads};
      for (int panel = 0; panel < panels; ++panel) built.pair(source(panel), panel);
      for (int begin = 0; begin < 8 * steps; begin += kOutlierWindow) {
        for (int panel = 0; panel < panels; ++panel) built.add_outliers(source(panel), panel, begin);
      }
      cells.insert(cells.end(), built.cells.begin(), built.cells.end());
      windows.insert(windows.end(), built.windows.begin(), built.windows.end());
      columns.push_back({panels, static_cast<int>(built.cells.size()) * kCellBytes,
                         static_cast<int>(built.windows.size())});
    }
    cells.shrink_to_fit();
    pairing = {steps, columns.data(), windows.data()};
  }
};

}  // namespace

Matrix Matrix::paired() const {
  if (!weights_.bytes || weights_.inputs < kLeastSide || weights_.outputs < kLeastSide) return *this;
  const auto owner = std::make_shared<const PairedWeights>(weights_);
  // Bias, scales and byte sums lie first. They are copied, so that the plain bytes can be freed.
  const size_t width = weights_.width;
  Matrix copy = *this;
  copy.memory_ = allocate_aligned(3 * width * sizeof(float));
  float* const vectors = reinterpret_cast<float*>(copy.memory_.get());
  std::copy_n(weights_.bias, 3 * width, vectors);
  copy.pairing_ = {owner, &owner->pairing};
  copy.weights_.bias = vectors;
  copy.weights_.scales = vectors + width;
  copy.weights_.byte_sums = vectors + 2 * width;
  copy.weights_.bytes = owner->cells[0].bytes;
  copy.weights_.pairing = copy.pairing_.get();
  return copy;
}

}  // namespace fleetocr
