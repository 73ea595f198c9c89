// Which words of a draft must be read again. A page's lines are judged together.
#pragma once

#include <span>
#include <vector>

#include "text/letters.h"

namespace fleetocr {

struct DraftLine {
  std::span<const Letter> letters;
  // For each letter, whether it is Chinese or Japanese, and so a word by itself.
  const bool* is_chinese;
  // Its length in heights, and the probability of a character after its last.
  float aspect, missed_at_end;
};

struct Drafter {
  float frames_per_height;
  // From this probability on, a space that was not emitted may be put back.
  float likely_space;
  // Flags the code points that it knows poorly or not at all.
  std::span<const bool> unfamiliar;
};

// Some neighbouring words of a line.
struct Passage {
  int line, start, stop;
  // Whether they passed every rule, and are read again only to audit the draft.
  bool audited;
};

std::vector<Passage> doubtful_passages(std::span<const DraftLine> lines, const Drafter& drafter);

}  // namespace fleetocr
