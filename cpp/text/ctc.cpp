#include "text/ctc.h"

#include <algorithm>

namespace fleetocr {

std::vector<Character> collapse_frames(const int32_t* best, const float* probability, const float* space,
                                       int32_t count) {
  std::vector<Character> characters;
  float space_before = 0;
  for (int32_t frame = 0; frame < count; ++frame) {
    if (best[frame] == 0) {
      space_before = std::max(space_before, space[frame]);
    } else if (frame > 0 && best[frame] == best[frame - 1]) {
      Character& last = characters.back();
      last.end = frame + 1;
      last.confidence = std::max(last.confidence, probability[frame]);
    } else {
      characters.push_back({best[frame], frame, frame + 1, probability[frame], space_before});
      space_before = 0;
    }
  }
  return characters;
}

}  // namespace fleetocr
