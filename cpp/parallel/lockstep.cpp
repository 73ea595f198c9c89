#include "parallel/lockstep.h"

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "parallel/pool.h"

namespace fleetocr {
namespace {

// About a microsecond. After that a waiting thread takes unclaimed shares, and gives way to other threads.
constexpr int kSpins = 2000;

struct alignas(64) Claim {
  std::atomic<int> last_step{-1};

  bool take(int step) {
    int last = last_step.load(std::memory_order_relaxed);
    return last < step && last_step.compare_exchange_strong(last, step);
  }
};

}  // namespace

void in_lockstep(std::span<const int> shares, int threads, const std::function<void(int, int, int)>& task) {
  std::vector<Claim> claims(threads);
  alignas(64) std::atomic<int64_t> shares_done{0};
  alignas(64) std::atomic<bool> failed{false};
  parallel_for(threads, threads, [&](int, int slot) {
    int64_t due = 0;
    for (int step = 0; step < std::ssize(shares); ++step) {
      const auto attempt = [&](int share) {
        if (share >= shares[step] || !claims[share].take(step)) return;
        try {
          task(step, share, slot);
        } catch (...) {
          failed = true;
          throw;
        }
        ++shares_done;
      };
      due += shares[step];
      attempt(slot);
      for (int spins = 0; shares_done < due; ++spins) {
        if (spins < kSpins) continue;
        if (failed) return;
        for (int share = 0; share < shares[step]; ++share) attempt(share);
        if (shares_done < due) std::this_thread::yield();
        spins = kSpins;
      }
    }
  });
}

}  // namespace fleetocr
