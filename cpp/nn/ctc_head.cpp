#include "nn/ctc_head.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "parallel/pool.h"
#include "require.h"
#include "simd/dispatch.h"

namespace fleetocr {

void run_ctc_head(const Matrix& projection, const float* features, ptrdiff_t frames, const bool* allowed,
                  int threads, Frame* summaries) {
  const Weights& weights = projection.weights();
  require(weights.bytes != nullptr, "the CTC head needs int8 weights");
  require(threads >= 1, "the thread count is out of range");
  if (frames == 0) return;
  std::vector<float> bias(weights.width, -std::numeric_limits<float>::infinity());
  for (int n = 0; n < weights.outputs; ++n) {
    if (!allowed || allowed[n]) bias[n] = weights.bias[n];
  }
  ScratchLayout layout;
  layout.make_room(weights.depth, std::max(weights.depth, kClassBatch));
  const ptrdiff_t share = round_up((frames + threads - 1) / threads, kBlockPixels);
  parallel_for(static_cast<int>((frames + share - 1) / share), threads, [&](int index, int) {
    const Span span{index * share, std::min((index + 1) * share, frames)};
    const auto scratch = allocate_aligned(layout.bytes());
    FLEETOCR_DISPATCH(project_frames)(features, weights, bias.data(), span, layout.at(scratch.get()),
                                      summaries);
  });
}

}  // namespace fleetocr
