// Projection, mask, arg-max and softmax denominator in one pass, without ever storing all the logits.
#include "nn/multiply.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// A class this far below the best has under 1e-7 of its probability, and is left out of the denominator.
constexpr float kNegligible = 16.0f;
constexpr float kNoLogit = -1e30f;

struct Softmax {
  float best_logit = kNoLogit, denominator = 0.0f, space_logit = kNoLogit;
  int best = 0;

  float relative(float logit) const {
    return logit < best_logit - kNegligible ? 0.0f : max_of_lanes(exp(splat(logit - best_logit)));
  }

  void take(const float* logits, int first_class, int count, float most) {
    if (most < best_logit - kNegligible) return;
    if (most > best_logit) {
      const float former = best_logit;
      int index = 0;
      while (index + 1 < count && logits[index] != most) ++index;
      best = first_class + index;
      best_logit = most;
      denominator *= relative(former);
    }
    Floats sum = splat(0.0f);
    for (int i = 0; i < count; i += kLanes) {
      const Floats behind = sub(load(logits + i), splat(best_logit));
      if (any_greater(behind, splat(-kNegligible))) sum = add(sum, exp(behind));
    }
    denominator += sum_of_lanes(sum);
  }
};

}  // namespace

void summarize_frames(const float* features, const Weights& weights, const float* bias, Span frames,
                      Scratch scratch, FrameSummaries summaries) {
  for (ptrdiff_t frame = frames.begin; frame < frames.end; frame += kTilePixels) {
    const int count = static_cast<int>(lesser<ptrdiff_t>(kTilePixels, frames.end - frame));
    // The caller's array has no slack to read into.
    memcpy(scratch.hidden, features + frame * weights.inputs, sizeof(float) * count * weights.inputs);
    Patches patches;
    Ranges ranges{};
    Codes codes{scratch.codes, weights.depth + kSlack, 0, {}, {}};
    point_at_rows(scratch.hidden, weights.inputs, count, weights.inputs, patches);
    measure(patches, ranges);
    quantize(patches, ranges, codes);

    Softmax softmax[kTilePixels];
    for (int first = 0; first < weights.outputs; first += kClassBatch) {
      const int classes = lesser(kClassBatch, weights.outputs - first);
      const float *scales = weights.scales + first, *byte_sums = weights.byte_sums + first;
      multiply_codes(codes, weights, first, first + classes, scratch.sums, kClassBatch);
      for (int p = 0; p < count; ++p) {
        float* logits = scratch.sums + p * kClassBatch;
        const Floats step = splat(codes.step[p]), minus_zero = splat(-codes.zero[p]);
        Floats most = splat(kNoLogit);
        for (int i = 0; i < classes; i += kLanes) {
          const Floats logit =
              dequantize(logits + i, step, minus_zero, scales + i, byte_sums + i, bias + first + i);
          store(logits + i, logit);
          most = max(logit, most);
        }
        softmax[p].take(logits, first, classes, max_of_lanes(most));
        softmax[p].space_logit = logits[classes - 1];
      }
    }
    for (int p = 0; p < count; ++p) {
      const float probability = 1.0f / greater(softmax[p].denominator, 1.0f);
      summaries.best[frame + p] = softmax[p].best;
      summaries.best_probability[frame + p] = probability;
      summaries.space_probability[frame + p] = softmax[p].relative(softmax[p].space_logit) * probability;
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
