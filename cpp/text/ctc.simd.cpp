#include "text/ctc.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

void summarize_frames(const float* probabilities, const float* allowed, int classes, int space_class,
                      Frame* frames, ptrdiff_t count) {
  for (ptrdiff_t frame = 0; frame < count; ++frame, probabilities += classes) {
    Floats sums = splat(0.0f);
    Candidate best{0, 0}, runner_up{0, 0};
    for (int first = 0; first < classes; first += kLanes) {
      const int left = classes - first;
      const Floats kept = mul(load_up_to(probabilities + first, left), load_up_to(allowed + first, left));
      sums = add(sums, kept);
      if (!any_greater(kept, splat(runner_up.probability))) continue;
      for (int label = first; label < first + lesser(left, kLanes); ++label) {
        const Candidate candidate{label, probabilities[label] * allowed[label]};
        if (candidate.probability > best.probability) {
          runner_up = best;
          best = candidate;
        } else if (candidate.probability > runner_up.probability) {
          runner_up = candidate;
        }
      }
    }
    const float total = sum_of_lanes(sums);
    const auto share = [&](float part) { return total > 0 ? part / total : 0; };
    frames[frame] = {static_cast<float>(best.label), share(best.probability),
                     static_cast<float>(runner_up.label), share(runner_up.probability),
                     share(probabilities[space_class] * allowed[space_class])};
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
