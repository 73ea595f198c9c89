// Projection, mask, arg-max and softmax denominator in one pass, without ever storing all the logits.
#include "nn/multiply.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// A class this far below the best has under 1e-7 of its probability, and is left out of the denominator.
constexpr float kNegligible = 16.0f;
constexpr float kNoLogit = -1e30f;

struct Softmax {
  float best_logit = kNoLogit, second_logit = kNoLogit, denominator = 0.0f, space_logit = kNoLogit;
  int best = 0, second = 0;

  float relative(float logit) const {
    return logit < best_logit - kNegligible ? 0.0f : max_of_lanes(exp(splat(logit - best_logit)));
  }

  void rank(const float* logits, int first_class, int count, float floor) {
    for (int i = 0; i < count; i += kLanes) {
      if (!any_greater(load(logits + i), splat(greater(floor, second_logit)))) continue;
      for (int at = i; at < lesser(i + kLanes, count); ++at) {
        if (logits[at] > best_logit) {
          second = best, second_logit = best_logit;
          best = first_class + at, best_logit = logits[at];
        } else if (logits[at] > second_logit) {
          second = first_class + at, second_logit = logits[at];
        }
      }
    }
  }

  void take(const float* logits, int first_class, int count, float most) {
    if (most < best_logit - kNegligible) return;
    if (most > second_logit) {
      const float former = best_logit;
      rank(logits, first_class, count, greater(most, former) - kNegligible);
      if (most > former) denominator *= relative(former);
    }
    Floats sum = splat(0.0f);
    for (int i = 0; i < count; i += kLanes) {
      const Floats behind = sub(load(logits + i), splat(best_logit));
      if (any_greater(behind, splat(-kNegligible))) sum = add(sum, exp(behind));
    }
    denominator += sum_of_lanes(sum);
  }
};

bool all_barred(const float* bias, int count) {
  for (int i = 0; i < count; i += kLanes) {
    if (any_greater(load(bias + i), splat(kNoLogit))) return false;
  }
  return true;
}

}  // namespace

void project_frames(const float* features, const Weights& weights, const float* bias, Span frames,
                    Scratch scratch, Frame* summaries) {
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
      if (all_barred(bias + first, classes)) continue;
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
        if (first + classes == weights.outputs) softmax[p].space_logit = logits[classes - 1];
      }
    }
    for (int p = 0; p < count; ++p) {
      const Softmax& done = softmax[p];
      const float probability = 1.0f / greater(done.denominator, 1.0f);
      const float second = done.relative(done.second_logit) * probability;
      summaries[frame + p] = {static_cast<float>(done.best), probability,
                              second > 0 ? static_cast<float>(done.second) : 0, second,
                              done.relative(done.space_logit) * probability};
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
