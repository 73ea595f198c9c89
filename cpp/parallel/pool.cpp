#include "parallel/pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#if !defined(_WIN32)
#include <pthread.h>
#endif

namespace fleetocr {
namespace {

// Layers follow each other within microseconds, and waking a sleeping thread takes tens of them.
constexpr std::chrono::microseconds kSpinBeforeSleep{100};

template <class Condition>
void spin_until(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinBeforeSleep;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

struct Job {
  const std::function<void(int, int)>& task;
  const int count;
  const int slots;
  int slots_taken = 1;
  std::atomic<int> next_index{0};
  std::atomic<int> helpers_at_work{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error{};

  void work(int slot) {
    try {
      for (int index = next_index++; index < count && !failed; index = next_index++) task(index, slot);
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

class Pool {
 public:
  void run(Job& job) {
    {
      const std::lock_guard lock(mutex_);
      start_workers(job.slots - 1);
      open_jobs_.push_back(&job);
      has_open_jobs_ = true;
    }
    for (int slot = 1; slot < job.slots; ++slot) job_opened_.notify_one();
    job.work(0);

    std::unique_lock lock(mutex_);
    close(job);
    const auto finished = [&] { return job.helpers_at_work == 0; };
    lock.unlock();
    spin_until(finished);
    lock.lock();
    helper_finished_.wait(lock, finished);
  }

  void stop() {
    std::vector<std::thread> leaving;
    {
      const std::lock_guard lock(mutex_);
      ++generation_;
      leaving.swap(workers_);
    }
    job_opened_.notify_all();
    for (std::thread& worker : leaving) worker.join();
  }

 private:
  void start_workers(size_t count) {
    try {
      while (workers_.size() < count) workers_.emplace_back(&Pool::serve, this, generation_);
    } catch (const std::system_error&) {
      // The process may have no more threads; the caller does their share.
    }
  }

  void close(Job& job) {
    std::erase(open_jobs_, &job);
    has_open_jobs_ = !open_jobs_.empty();
  }

  void serve(int generation) {
    prepare_to_throw();
    while (true) {
      spin_until([&] { return has_open_jobs_.load(); });
      std::unique_lock lock(mutex_);
      job_opened_.wait(lock, [&] { return has_open_jobs_ || generation != generation_; });
      if (generation != generation_) return;
      Job& job = *open_jobs_.front();
      const int slot = job.slots_taken++;
      if (job.slots_taken == job.slots) close(job);
      ++job.helpers_at_work;
      lock.unlock();

      job.work(slot);

      lock.lock();
      --job.helpers_at_work;
      helper_finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_opened_, helper_finished_;
  std::vector<Job*> open_jobs_;
  std::atomic<bool> has_open_jobs_{false};
  std::vector<std::thread> workers_;
  int generation_ = 0;
};

// Never destroyed: at exit other threads may still use it, and a forked child inherits its locks in any
// state but none of its threads.
Pool* pool = [] {
#if !defined(_WIN32)
  pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
#endif
  return new Pool;
}();

}  // namespace

void parallel_for(int count, int threads, const std::function<void(int, int)>& task) {
  Job job{task, count, std::min(count, threads)};
  job.slots > 1 ? pool->run(job) : job.work(0);
  if (job.error) std::rethrow_exception(job.error);
}

void prepare_to_throw() { [[maybe_unused]] volatile int in_flight = std::uncaught_exceptions(); }

void stop_workers() { pool->stop(); }

}  // namespace fleetocr
