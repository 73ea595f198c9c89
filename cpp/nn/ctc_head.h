#pragma once

#include <vector>

#include "nn/matrix.h"

namespace fleetocr {

// Summarises softmax(projection * features). The last class is the space.
class CtcHead {
 public:
  // `allowed` has a flag for each class, or is null.
  CtcHead(const Matrix& projection, const bool* allowed, RareClasses rare);

  int inputs() const { return projection_.weights().inputs; }
  // For each of `frames` dense rows of features.
  void run(const float* features, ptrdiff_t frames, int threads, Frame* summaries) const;

 private:
  Matrix projection_;
  std::vector<float> bias_;
  RareClasses rare_;
};

}  // namespace fleetocr
