// Greedy CTC decoding in two steps, so that a fused network head can stand in for the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/targets.h"

namespace fleetocr {

struct Candidate {
  int32_t label;
  float probability;
};

// Probabilities are renormalised over the allowed classes. Python sees a row of an array of floats, which
// hold every class exactly.
struct Frame {
  float best;  // The likeliest allowed class; the first, in a tie.
  float probability;
  float runner_up;  // The blank at probability 0, if no other class has a chance.
  float runner_up_probability;
  float space;  // The probability of the space.
};

constexpr ptrdiff_t kFrameFields = sizeof(Frame) / sizeof(float);

// `probabilities` is frames x classes. `allowed` holds 1 or 0 for each class. A frame in which no allowed
// class has any probability becomes a blank of probability 0.
FLEETOCR_PER_ISA(void summarize_frames(const float* probabilities, const float* allowed, int classes,
                                       int space_class, Frame* frames, ptrdiff_t count);)

struct Character {
  Candidate best, runner_up;  // In its surest frame.
  int32_t begin, end;         // Its frames.
  float space_before;       // The highest probability of a space in the blanks since the previous character.
  Candidate missed_before;  // The likeliest character that was not emitted since the previous one.
};

struct Collapsed {
  std::vector<Character> characters;
  Candidate missed_at_end;
};

// Merges repeats and drops blanks, which are class 0.
Collapsed collapse_frames(const Frame* frames, int32_t count);

}  // namespace fleetocr
