// Greedy CTC decoding in two steps, so that a fused network head can stand in for the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/targets.h"

namespace fleetocr {

// One entry for each frame. Probabilities are renormalised over the allowed classes.
struct Frames {
  int32_t* best;       // The likeliest allowed class; the first, in a tie.
  float* probability;  // Of that class.
  float* space;        // Of the space.
  ptrdiff_t count;
};

// `probabilities` is frames x classes. `allowed` holds 1 or 0 for each class. A frame in which no allowed
// class has any probability becomes a blank of probability 0.
FLEETOCR_PER_ISA(void summarize_frames(const float* probabilities, const float* allowed, int classes,
                                       int space_class, const Frames& frames);)

struct Character {
  int32_t label;
  int32_t begin, end;  // Its frames.
  float confidence;    // The highest probability among them.
  float space_before;  // The highest probability of a space in the blanks since the previous character.
};

// Merges repeats and drops blanks, which are class 0.
std::vector<Character> collapse_frames(const int32_t* best, const float* probability, const float* space,
                                       int32_t count);

}  // namespace fleetocr
