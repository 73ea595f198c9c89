#pragma once

#include "nn/matrix.h"

namespace fleetocr {

// Summarises softmax(projection * features) for each of `frames` dense rows of features.
// `allowed` has a flag for each class, or is null. The last class is the space.
void run_ctc_head(const Matrix& projection, const float* features, ptrdiff_t frames, const bool* allowed,
                  RareClasses rare, int threads, Frame* summaries);

}  // namespace fleetocr
