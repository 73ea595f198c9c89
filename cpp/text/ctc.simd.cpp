#include "text/ctc.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

void summarize_frames(const float* probabilities, const float* allowed, int classes, int space_class,
                      const Frames& frames) {
  for (ptrdiff_t frame = 0; frame < frames.count; ++frame, probabilities += classes) {
    Floats sums = splat(0.0f);
    float highest = 0;
    int best = 0;
    for (int first = 0; first < classes; first += kLanes) {
      const int left = classes - first;
      const Floats kept = mul(load_up_to(probabilities + first, left), load_up_to(allowed + first, left));
      sums = add(sums, kept);
      if (!any_greater(kept, splat(highest))) continue;
      for (int label = first; label < first + lesser(left, kLanes); ++label) {
        if (probabilities[label] * allowed[label] > highest) highest = probabilities[best = label];
      }
    }
    const float total = sum_of_lanes(sums);
    frames.best[frame] = best;
    frames.probability[frame] = total > 0 ? highest / total : 0;
    frames.space[frame] = total > 0 ? probabilities[space_class] * allowed[space_class] / total : 0;
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
