// Many short parallel steps in a row.
#pragma once

#include <functional>
#include <span>

namespace fleetocr {

// Calls task(step, share, slot) for each of shares[step] <= threads shares, and ends a step before it starts
// the next. Slots are as in parallel_for. Each thread takes the same share of every step unless it is late,
// and waits without sleeping.
void in_lockstep(std::span<const int> shares, int threads,
                 const std::function<void(int step, int share, int slot)>& task);

}  // namespace fleetocr
