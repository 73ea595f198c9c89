// Connected components of a mask, held as horizontal runs, so that the work follows outlines and not area.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fleetocr {

// The pixels [begin, end) of row y.
struct Run {
  int y, begin, end;
};

// In raster order.
using Runs = std::vector<Run>;

// Appends the runs of ones in row y, which holds only zeros and ones and starts at column `left`.
void append_runs(const std::vector<uint8_t>& row, int y, Runs& runs, int left = 0);

// The runs of the pixels for which inside(y, x) holds.
template <class Inside>
Runs find_runs(int height, int width, Inside inside) {
  Runs runs;
  std::vector<uint8_t> row(width);
  uint8_t* const flags = row.data();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) flags[x] = inside(y, x);
    append_runs(row, y, runs);
  }
  return runs;
}

// The number of each member's set. Sets are numbered in the order of their first members.
struct Labels {
  std::vector<uint32_t> of;
  uint32_t count;
};

// A union-find forest in which each tree's root is its earliest member.
class DisjointSets {
 public:
  explicit DisjointSets(size_t members);
  void join(uint32_t one, uint32_t other);
  // As `join`, for a later member that is still alone.
  void adopt(uint32_t earlier, uint32_t lone) { parent_[lone] = parent_[earlier]; }
  Labels labels() &&;

 private:
  std::vector<uint32_t> parent_;
};

enum class Touching { kBySide, kBySideOrCorner };

Labels label_runs(const Runs& runs, Touching touching);

// Groups runs into components, which come in the raster order of their first pixels.
std::vector<Runs> connected_components(const Runs& runs, Touching touching);

}  // namespace fleetocr
