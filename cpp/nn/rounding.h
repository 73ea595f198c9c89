// Weights to int8, one narrow run at a time, so that AVX2's 16-bit sums cannot overflow.
#pragma once

#include "nn/kernels.h"

namespace fleetocr {

// Pairs of a run's inputs take turns between the two sums. In each, the weights of one sign may add up to
// this.
constexpr int kWeightBudget = 32767 / kMaxCode;

// `weights`, `owed` and `rounded` have a row of `outputs` for each of the run's `inputs`. Before a weight is
// rounded it takes on what it is owed, and `spread[its input, i]` of the error of each earlier input i.
void round_run(const float* weights, const float* owed, const float* spread, int inputs, int outputs,
               float* rounded);

}  // namespace fleetocr
