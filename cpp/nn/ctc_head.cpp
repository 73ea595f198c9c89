#include "nn/ctc_head.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "parallel/pool.h"
#include "require.h"
#include "simd/dispatch.h"

namespace fleetocr {

void run_ctc_head(const Matrix& projection, const float* features, ptrdiff_t frames, const bool* allowed,
                  RareClasses rare, int threads, Frame* summaries) {
  const Weights& weights = projection.weights();
  require(weights.bytes != nullptr, "the CTC head needs int8 weights");
  require(threads >= 1, "the thread count is out of range");
  require(0 <= rare.first && rare.first <= rare.end && rare.end < weights.outputs,
          "the rare classes are out of range");
  if (frames == 0) return;
  // Only whole panels are skipped, and only if there are enough for a sample.
  rare.first = static_cast<int>(round_up(rare.first, kPanel));
  rare.end -= rare.end % kPanel;
  if (rare.end - rare.first < kClassBatch) rare = {};
  constexpr float kBarred = -std::numeric_limits<float>::infinity();
  std::vector<float> bias(weights.bias, weights.bias + weights.width);
  std::fill(bias.begin() + weights.outputs, bias.end(), kBarred);
  for (int n = 0; allowed && n < weights.outputs; ++n) bias[n] = allowed[n] ? bias[n] : kBarred;
  ScratchLayout layout;
  layout.make_room(weights.depth, std::max(weights.depth, kClassBatch));
  const ptrdiff_t share = round_up((frames + threads - 1) / threads, kFrameBatch);
  parallel_for(static_cast<int>((frames + share - 1) / share), threads, [&](int index, int) {
    const Span span{index * share, std::min((index + 1) * share, frames)};
    const auto scratch = allocate_aligned(layout.bytes());
    FLEETOCR_DISPATCH(project_frames)(features, weights, bias.data(), rare, span, layout.at(scratch.get()),
                                      summaries);
  });
}

}  // namespace fleetocr
