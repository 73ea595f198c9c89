// The process's native worker threads.
#pragma once

#include <functional>

namespace fleetocr {

// Calls task(index, slot) for each index in [0, count), on the calling thread and up to threads - 1 others.
// No two calls that run at once share a slot, and slot < threads, so it can select scratch memory.
// The first exception that a task throws is rethrown here. Safe from many threads, and in a forked child.
void parallel_for(int count, int threads, const std::function<void(int index, int slot)>& task);

// Has the C++ runtime allocate this thread's exception state now. Otherwise it does so at the first throw,
// and if that is for lack of memory, glibc ends the process.
void prepare_to_throw();

// Ends the worker threads; the next parallel_for starts new ones. Calls in flight still finish.
void stop_workers();

}  // namespace fleetocr
