#include "text/components.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace fleetocr {

void append_runs(const std::vector<uint8_t>& row, int y, Runs& runs) {
  const int width = static_cast<int>(row.size());
  const auto next = [&](int value, int from) {
    const void* found = from < width ? std::memchr(row.data() + from, value, width - from) : nullptr;
    return found ? static_cast<int>(static_cast<const uint8_t*>(found) - row.data()) : width;
  };
  for (int begin = next(1, 0); begin < width; begin = next(1, runs.back().end)) {
    runs.push_back({y, begin, next(0, begin)});
  }
}

std::vector<Runs> connected_components(const Runs& runs, Touching touching) {
  // A union-find forest in which each tree's root is its earliest run.
  std::vector<size_t> parent(runs.size());
  std::iota(parent.begin(), parent.end(), size_t{0});
  const auto root = [&](size_t run) {
    while (parent[run] != run) run = parent[run] = parent[parent[run]];
    return run;
  };

  const int reach = touching == Touching::kBySideOrCorner;
  size_t first_above = 0;
  for (size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    const auto is_passed = [&](const Run& other) {
      return other.y < run.y - 1 || (other.y < run.y && other.end + reach <= run.begin);
    };
    while (is_passed(runs[first_above])) ++first_above;
    for (size_t above = first_above; runs[above].y < run.y && runs[above].begin < run.end + reach; ++above) {
      const size_t one = root(above), other = root(index);
      parent[std::max(one, other)] = std::min(one, other);
    }
  }

  std::vector<Runs> components;
  std::vector<size_t> component_of(runs.size());
  for (size_t index = 0; index < runs.size(); ++index) {
    if (parent[index] == index) {
      component_of[index] = components.size();
      components.emplace_back();
    }
    components[component_of[root(index)]].push_back(runs[index]);
  }
  return components;
}

}  // namespace fleetocr
