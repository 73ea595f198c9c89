// Projection, mask, arg-max and softmax denominator in one pass, without ever storing all the logits.
#include "nn/products.h"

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

// Stores a register tile in a batch of logits, and keeps the greatest of each frame.
struct KeepLogits {
  float* logits;
  int first_class;
  Floats* most;

  template <int Count>
  FLEETOCR_INLINE void operator()(Floats (&x)[Count], int first, int output) const {
    constexpr int kVectors = Count / kBlockPixels;
    FLEETOCR_UNROLL for (int p = 0; p < kBlockPixels; ++p) {
      Floats greatest = most[first + p];
      FLEETOCR_UNROLL for (int v = 0; v < kVectors; ++v) {
        store(logits + (first + p) * kClassBatch + (output - first_class) + v * kLanes, x[p * kVectors + v]);
        greatest = max(x[p * kVectors + v], greatest);
      }
      most[first + p] = greatest;
    }
  }
};

bool all_barred(const float* bias, int count) {
  for (int i = 0; i < count; i += kLanes) {
    if (any_greater(load(bias + i), splat(kNoLogit))) return false;
  }
  return true;
}

// The softmax of a batch of frames, over the classes that it has taken so far.
struct Batch {
  const Codes& codes;
  const Weights& weights;
  const float* bias;
  Scratch scratch;
  Softmax softmax[kFrameBatch]{};
  Floats most[kFrameBatch]{};

  float* logits(int frame) const { return scratch.hidden[0] + frame * kClassBatch; }

  void take(int first, int end) {
    for (; first < end; first += kClassBatch) {
      const int classes = lesser(kClassBatch, end - first);
      if (all_barred(bias + first, classes)) continue;
      for (Floats& greatest : most) greatest = splat(kNoLogit);
      multiply_codes(codes, weights, bias, first, first + classes, scratch.sums,
                     KeepLogits{logits(0), first, most});
      for (int p = 0; p < codes.count; ++p) {
        softmax[p].take(logits(p), first, classes, max_of_lanes(most[p]));
        if (first + classes == weights.outputs) softmax[p].space_logit = logits(p)[classes - 1];
      }
    }
  }

  bool is_far_ahead_of(RareClasses rare) {
    for (int p = 0; p < codes.count; ++p) {
      if (softmax[p].best >= rare.plain && softmax[p].best != weights.outputs - 1) return false;
    }
    const int step = (rare.end - rare.first) / kClassBatch * kPanel;
    for (int at = 0, first = rare.first; at < kClassBatch; at += kPanel, first += step) {
      multiply_codes(codes, weights, weights.bias, first, first + kPanel, scratch.sums,
                     KeepLogits{logits(0) + at, first, most});
    }
    for (int p = 0; p < codes.count; ++p) {
      Floats sums = splat(0.0f), squares = splat(0.0f);
      for (int i = 0; i < kClassBatch; i += kLanes) {
        const Floats behind = sub(splat(softmax[p].best_logit), load(logits(p) + i));
        sums = add(sums, behind);
        squares = fma(behind, behind, squares);
      }
      const float lead = sum_of_lanes(sums) / kClassBatch;
      const float variance = sum_of_lanes(squares) / kClassBatch - lead * lead;
      if (!(lead > 0 && lead * lead > rare.lead * rare.lead * variance)) return false;
    }
    return true;
  }
};

}  // namespace

void project_frames(const float* features, const Weights& weights, const float* bias, RareClasses rare,
                    Span frames, Scratch scratch, Frame* summaries) {
  for (ptrdiff_t frame = frames.begin; frame < frames.end; frame += kFrameBatch) {
    const int count = static_cast<int>(lesser<ptrdiff_t>(kFrameBatch, frames.end - frame));
    // The caller's array has no slack to read into.
    memcpy(scratch.hidden[0], features + frame * weights.inputs, sizeof(float) * count * weights.inputs);
    Patches patches;
    Ranges ranges{};
    Codes codes{scratch.codes, weights.depth + kSlack, 0, {}, {}};
    point_at_rows(scratch.hidden[0], weights.inputs, count, weights.inputs, patches);
    measure(patches, ranges);
    quantize(patches, ranges, codes);

    Batch batch{codes, weights, bias, scratch};
    batch.take(0, rare.first);
    batch.take(rare.end, weights.outputs);
    if (rare.first < rare.end && !batch.is_far_ahead_of(rare)) batch.take(rare.first, rare.end);
    for (int p = 0; p < count; ++p) {
      const Softmax& done = batch.softmax[p];
      const float probability = 1.0f / greater(done.denominator, 1.0f);
      const float second = done.relative(done.second_logit) * probability;
      summaries[frame + p] = {static_cast<float>(done.best), probability,
                              second > 0 ? static_cast<float>(done.second) : 0, second,
                              done.relative(done.space_logit) * probability};
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
