#include "text/components.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace fleetocr {
namespace {

// Up to 64 flags as bits, the first lowest.
uint64_t pack_flags(const uint8_t* flags, int count) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t words[8] = {}, bits = 0;
  count >= 64 ? std::memcpy(words, flags, 64) : std::memcpy(words, flags, count);
  for (int i = 0; i < 8; ++i) bits |= (words[i] * 0x0102040810204080 >> 56) << 8 * i;
  return bits;
}

}  // namespace

void append_runs(const std::vector<uint8_t>& row, int y, Runs& runs, int left) {
  const int width = static_cast<int>(row.size());
  bool inside = false;
  for (int first = 0; first < width; first += 64) {
    const uint64_t bits = pack_flags(row.data() + first, width - first);
    for (uint64_t changes = bits ^ (bits << 1 | inside); changes; changes &= changes - 1, inside = !inside) {
      const int x = left + first + std::countr_zero(changes);
      if (inside) {
        runs.back().end = x;
      } else {
        runs.push_back({y, x, left + width});
      }
    }
  }
}

DisjointSets::DisjointSets(size_t members) : parent_(members) {
  std::iota(parent_.begin(), parent_.end(), 0u);
}

void DisjointSets::join(uint32_t one, uint32_t other) {
  for (uint32_t* member : {&one, &other}) {
    while (parent_[*member] != *member) *member = parent_[*member] = parent_[parent_[*member]];
  }
  parent_[std::max(one, other)] = std::min(one, other);
}

Labels DisjointSets::labels() && {
  uint32_t count = 0;
  // A parent comes before its children, so it has its label by then.
  for (size_t i = 0; i < parent_.size(); ++i) parent_[i] = parent_[i] == i ? count++ : parent_[parent_[i]];
  return {std::move(parent_), count};
}

Labels label_runs(const Runs& runs, Touching touching) {
  DisjointSets sets(runs.size());
  const int reach = touching == Touching::kBySideOrCorner;
  uint32_t first_above = 0;
  for (uint32_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    const auto is_passed = [&](const Run& other) {
      return other.y < run.y - 1 || (other.y < run.y && other.end + reach <= run.begin);
    };
    while (is_passed(runs[first_above])) ++first_above;
    for (uint32_t above = first_above; runs[above].y < run.y && runs[above].begin < run.end + reach;
         ++above) {
      above == first_above ? sets.adopt(above, index) : sets.join(above, index);
    }
  }
  return std::move(sets).labels();
}

std::vector<Runs> connected_components(const Runs& runs, Touching touching) {
  const Labels labels = label_runs(runs, touching);
  std::vector<Runs> components(labels.count);
  for (size_t index = 0; index < runs.size(); ++index) components[labels.of[index]].push_back(runs[index]);
  return components;
}

}  // namespace fleetocr
