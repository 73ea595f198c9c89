// The order in which a network's rows are made for one input size, and where they lie in memory.
//
// Rows are made a few at a time, when a later layer asks for them, and a map holds only the rows that are
// still to be read. So a chain of layers works in cache, and only a map that is read again after a global
// average is ever whole. Results depend neither on this order nor on the thread count.
#pragma once

#include <vector>

#include "nn/network.h"

namespace fleetocr {

class Schedule {
 public:
  // The network must outlive the schedule.
  Schedule(const Network& network, int height, int width, int threads);

  // Only the sizes are set.
  Map input() const { return plans_.front().map; }
  Map output() const { return plans_.back().map; }
  size_t workspace_bytes() const;

  // Input and output are dense. The workspace may hold anything. In a long run the calling thread calls
  // `poll` now and then, which may throw.
  void run(const float* input, float* output, std::byte* workspace,
           const std::function<void()>& poll = {}) const;

 private:
  struct Plan {
    Map map{};
    size_t margin = 0;  // zero floats before each row, and after the last
    size_t offset = 0, floats = 0;
    int rows_made = 0, first_step = -1, last_step = -1;
  };
  struct Step {
    int layer, first_row, end_row;
    int shares;  // how many threads can usefully work on it
  };

  void size_maps(int height, int width);
  void make_rows(int layer, int end_row);
  void place_maps();
  std::vector<Map> maps_in(const float* input, float* output, float* memory) const;
  void run_share(Step step, int share, const std::vector<Map>& maps, std::vector<Map>& operands,
                 Scratch scratch) const;

  const Network& network_;
  const int threads_;
  std::vector<Plan> plans_;
  std::vector<Step> steps_;
  size_t map_floats_ = 0;
};

}  // namespace fleetocr
