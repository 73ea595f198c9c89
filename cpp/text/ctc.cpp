#include "text/ctc.h"

#include <algorithm>

namespace fleetocr {
namespace {

int32_t label_of(float value) { return value >= 0 && value < 0x1p24f ? static_cast<int32_t>(value) : 0; }

void keep_likelier(Candidate& kept, Candidate other) {
  if (other.probability > kept.probability) kept = other;
}

}  // namespace

Collapsed collapse_frames(const Frame* frames, int32_t count) {
  const auto label_at = [&](int32_t at) { return at >= 0 && at < count ? label_of(frames[at].best) : 0; };
  // A runner-up that the next or the last frame emits would only merge with it.
  const auto addition = [&](int32_t at) {
    const Candidate other{label_of(frames[at].runner_up), frames[at].runner_up_probability};
    const bool adds = other.label != 0 && other.label != label_at(at - 1) && other.label != label_at(at + 1);
    return adds ? other : Candidate{};
  };
  std::vector<Character> characters;
  Candidate missed{};
  float space = 0;
  for (int32_t begin = 0, end; begin < count; begin = end) {
    end = begin + 1;
    if (label_at(begin) == 0) {
      space = std::max(space, frames[begin].space);
      keep_likelier(missed, addition(begin));
      continue;
    }
    int32_t peak = begin;
    for (; label_at(end) == label_at(begin); ++end) {
      if (frames[end].probability > frames[peak].probability) peak = end;
    }
    for (int32_t at = begin; at < peak; ++at) keep_likelier(missed, addition(at));
    const Frame& surest = frames[peak];
    characters.push_back({{label_at(peak), surest.probability},
                          {label_of(surest.runner_up), surest.runner_up_probability},
                          begin,
                          end,
                          space,
                          missed});
    missed = {};
    space = 0;
    for (int32_t at = peak + 1; at < end; ++at) keep_likelier(missed, addition(at));
  }
  return {std::move(characters), missed};
}

}  // namespace fleetocr
