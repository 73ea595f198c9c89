// Drives the thread pool from many threads at once, for ThreadSanitizer to watch.
#include "parallel/pool.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

using fleetocr::parallel_for;

void expect(bool condition, const char* what) {
  if (condition) return;
  std::printf("FAILED: %s\n", what);
  std::exit(1);
}

// The counters are plain on purpose: a shared slot, or a task still running on return, is then a data race.
void count_tasks(int count, int threads, bool nest) {
  std::vector<int> by_index(count), by_slot(threads);
  parallel_for(count, threads, [&](int index, int slot) {
    ++by_index.at(index);
    ++by_slot.at(slot);
    index % 4 == 0 && nest ? count_tasks(5, 2, false) : std::this_thread::yield();
  });
  expect(std::ranges::count(by_index, 1) == count, "each index runs once");
  expect(std::reduce(by_slot.begin(), by_slot.end()) == count, "no slot is shared");
}

void throw_from_tasks() {
  try {
    parallel_for(20, 4, [](int index, int) {
      std::this_thread::yield();
      if (index % 7 == 3) throw std::domain_error("a task failed");
    });
  } catch (const std::domain_error&) {
    return;
  }
  expect(false, "a task's exception reaches the caller");
}

}  // namespace

int main() {
  std::vector<std::thread> callers;
  for (int caller = 0; caller < 4; ++caller) {
    callers.emplace_back([caller] {
      for (int round = 0; round < 100; ++round) {
        count_tasks(round % 23, 1 + (round + caller) % 5, round % 3 == 0);
        if (round % 10 == caller) throw_from_tasks();
        if (round % 25 == caller) fleetocr::stop_workers();
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  fleetocr::stop_workers();
  std::puts("ok thread pool");
}
