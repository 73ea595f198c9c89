#include "nn/ctc_head.h"

#include <algorithm>
#include <limits>

#include "parallel/pool.h"
#include "require.h"
#include "simd/dispatch.h"

namespace fleetocr {

CtcHead::CtcHead(const Matrix& projection, const bool* allowed, RareClasses rare) : projection_(projection) {
  const Weights& weights = projection.weights();
  require(weights.bytes != nullptr, "the CTC head needs int8 weights");
  require(0 <= rare.first && rare.first <= rare.end && rare.end < weights.outputs,
          "the rare classes are out of range");
  // Only whole panels are skipped, and only if there are enough for a sample.
  rare.first = static_cast<int>(round_up(rare.first, kPanel));
  rare.end -= rare.end % kPanel;
  if (rare.end - rare.first >= kClassBatch) rare_ = rare;
  bias_.assign(weights.width, -std::numeric_limits<float>::infinity());
  for (int n = 0; n < weights.outputs; ++n) {
    if (!allowed || allowed[n]) bias_[n] = weights.bias[n];
  }
}

void CtcHead::run(const float* features, ptrdiff_t frames, int threads, Frame* summaries) const {
  require(threads >= 1, "the thread count is out of range");
  if (frames == 0) return;
  const Weights& weights = projection_.weights();
  ScratchLayout layout;
  layout.make_room(weights.depth, std::max(weights.depth, kClassBatch));
  const ptrdiff_t share = round_up((frames + threads - 1) / threads, kFrameBatch);
  parallel_for(static_cast<int>((frames + share - 1) / share), threads, [&](int index, int) {
    const Span span{index * share, std::min((index + 1) * share, frames)};
    const auto scratch = allocate_aligned(layout.bytes());
    FLEETOCR_DISPATCH(project_frames)(features, weights, bias_.data(), rare_, span, layout.at(scratch.get()),
                                      summaries);
  });
}

}  // namespace fleetocr
