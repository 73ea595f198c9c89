#include "text/spacing.h"

#include <algorithm>
#include <cmath>

#include "text/quantile.h"

namespace fleetocr {
namespace {

// What a proportional face leaves between letters, what a space adds to that, and its underscore.
constexpr float kUsualGap = 0.16f, kUsualSpace = 0.36f, kUnderscore = 0.76f;
// Small print runs together, and then shows less of a gap than it has.
constexpr float kLeastGap = 0.11f;

// How a gap's extra width, in spaces, adds to the recogniser's log odds of a space.
struct Evidence {
  // This much speaks neither for a space nor against.
  float undecided;
  // For each whole space less, and more, on an even line.
  float narrower, wider;
};
// A recogniser knows words, but nothing tells it where one figure ends and the next begins, and it sets
// spaces around punctuation as prose does. Tight print has true spaces that are hardly wider than other gaps.
constexpr Evidence kBetweenLetters{0.25f, 0, 4}, kBetweenFigures{0.45f, 0, 20}, kElsewhere{0.5f, 20, 20};
constexpr Evidence kAfterClause{0.5f, 5, 20};
// A number that is cut in two does more harm than two that run together.
constexpr Evidence kBesideDecimalPoint{0.55f, 20, 4}, kBetweenDigits{0.45f, 1, 20};
// A still wider gap may be a letter that is too faint to see.
constexpr float kMostExcess = 1.05f;
// Only a typewriter's cells, and a line's other spaces, are trusted over a space with these log odds.
constexpr float kSureSpace = 3;
// Hinting moves a screen's letters a pixel apart, and a recogniser is sure of a space there. But a line's
// true spaces are alike. If it has some and they are clear, a gap between small letters needs this share of
// theirs to be given a space, and a larger share to keep one beyond doubt.
constexpr int kSomeSpaces = 3;
constexpr float kClearSpace = 0.75f, kLeastOfOwnSpace = 0.6f, kMostOfOwnSpace = 0.75f;
// The gaps between an even line's letters differ by no more than this.
constexpr float kEven = 0.06f;
// In cells: how far from its place a typewriter's letter usually seems to be.
constexpr float kMostStray = 0.12f, kMostStrayOfSpace = 0.27f;
// In cells: the most that one of its letters seems to stand from the last.
constexpr float kWidestStep = 1.2f;
// In cells. A longer step leads to another column, and may end anywhere.
constexpr float kTab = 2.5f;
// In letters: how far a word is followed each way.
constexpr size_t kLongestWord = 12;
// Letters that stand this far apart are spaced out.
constexpr float kSpacedOut = 0.3f;

float log_odds(float probability) { return std::log((probability + 1e-6f) / (1 - probability + 1e-6f)); }

bool is_bracket(char32_t code) { return is_among(code, U"()[]"); }
bool is_narrow(char32_t code) { return usual_width(code) < 0.3f || is_bracket(code); }

// The paper that a character brings with it, beyond the usual. A 1 is given the room of the other digits.
float bearing(const Sort& sort, const Sort& neighbour) {
  if (sort.code == '1') {
    const float digit = is_digit(neighbour.code) && neighbour.apart ? neighbour.extent.width() : 0;
    return std::clamp((std::max(0.62f, digit) - sort.extent.width()) / 2, 0.0f, 0.17f);
  }
  if (is_among(sort.code, U".,:;![]|@")) return 0.06f;
  if (sort.code == '_') return -0.08f;
  if (is_among(sort.code, U"/\\=")) return 0.035f;
  return is_among(sort.code, U"fvwyATVWXY") ? -0.04f : 0;
}

float step_to(std::span<const Sort> sorts, size_t at) { return sorts[at].cell - sorts[at - 1].cell; }

float gap_before(std::span<const Sort> sorts, size_t at) {
  const Sort &before = sorts[at - 1], &after = sorts[at];
  return after.extent.left - before.extent.right - bearing(after, before) - bearing(before, after);
}

template <class Value, class Wanted>
std::vector<float> collect(std::span<const Sort> sorts, Value value, Wanted wanted) {
  std::vector<float> values;
  for (size_t at = 1; at < sorts.size(); ++at) {
    if (sorts[at].measured && wanted(at)) values.push_back(value(sorts, at));
  }
  return values;
}

bool are_wide(std::span<const Sort> sorts, size_t at) {
  return !is_narrow(sorts[at - 1].code) && !is_narrow(sorts[at].code);
}

bool always(size_t) { return true; }

// Recognisers break a spaced-out word at random. A row of single letters differs from it in that all its
// gaps are alike, and all were read as spaces.
bool is_spaced_out(std::span<const Sort> sorts) {
  const auto letters = std::ranges::count_if(sorts, is_letter, &Sort::code);
  auto gaps = collect(sorts, gap_before, always);
  if (gaps.size() < 3 || letters < 0.7f * sorts.size() || quantile(gaps, 0.2f) < kSpacedOut) return false;
  const float usual = quantile(gaps, 0.5f);
  const auto closed = collect(sorts, gap_before, [&](size_t at) { return sorts[at].space < 0.5f; });
  const bool has_words = gaps.size() > 6 && std::ranges::max(gaps) > usual + std::max(kUsualSpace, usual / 2);
  return 5 * closed.size() >= gaps.size() || has_words;
}

// The mean step to a character's neighbours in its word, or 0 if it has none.
float room_of(std::span<const Sort> sorts, size_t at, float pitch) {
  // One that touches a neighbour has no cell to itself.
  if (!sorts[at].apart) return sorts[at].extent.width();
  float sum = 0, sides = 0;
  for (const size_t to : {at, at + 1}) {
    if (to == 0 || to == sorts.size()) continue;
    const float step = step_to(sorts, to), empty_cells = std::floor(std::max(0.0f, step / pitch - 0.65f));
    if (empty_cells > 0 || sorts[to].space < 0.3f) sum += step - empty_cells * pitch, ++sides;
  }
  return sides ? sum / sides : 0;
}

// Of narrow characters and hyphens. Those that touch a neighbour count only for want of others.
std::vector<float> rooms_of_narrow(std::span<const Sort> sorts, float pitch) {
  const bool some_stand_free =
      std::ranges::count_if(sorts, [](const Sort& sort) { return is_narrow(sort.code) && sort.apart; }) >= 3;
  std::vector<float> rooms;
  for (size_t at = 0; at < sorts.size(); ++at) {
    const Sort& sort = sorts[at];
    const bool counts = is_narrow(sort.code)
                            ? sort.apart || !some_stand_free
                            : sort.code == '-' && sort.apart && sort.extent.width() < kLongestHyphen;
    if (const float room = counts ? room_of(sorts, at, pitch) : 0) rooms.push_back(room);
  }
  return rooms;
}

struct Cells {
  float pitch = 0;
  // Digits stand in cells in most faces. Only a typewriter gives a whole one to a point, or to a space.
  bool typewritten = false;
};

// In cells: how far the wanted steps usually are from whole ones.
template <class Wanted>
float usual_stray(std::span<const Sort> sorts, float pitch, Wanted wanted) {
  auto strays = collect(
      sorts, [&](auto, size_t at) { return std::abs(std::remainder(step_to(sorts, at) / pitch, 1.0f)); },
      wanted);
  return strays.empty() ? 0 : quantile(strays, 0.5f);
}

// Digits stand in cells in most faces, so on a line of figures it is the other characters that must.
bool letters_keep_pitch(std::span<const Sort> sorts, float pitch) {
  const auto beside_letter = [&](size_t at) {
    return !is_digit(sorts[at].code) || !is_digit(sorts[at - 1].code);
  };
  const auto overflows = [&](const Sort& sort) {
    // A typewriter squeezes its m and w into a cell, though their ink may spread a little.
    const float most = is_capital(sort.code) ? 1.04f : 1.25f;
    return (is_capital(sort.code) || is_among(sort.code, U"mw")) && sort.apart &&
           sort.extent.width() > most * pitch;
  };
  return std::ranges::none_of(sorts, overflows) && usual_stray(sorts, pitch, beside_letter) < kMostStray;
}

// A proportional face can keep a pitch by chance, but its spaces take half a cell or less.
bool spaces_keep_pitch(std::span<const Sort> sorts, float pitch) {
  // Brackets and commas stand to one side of their cells, and a ligature takes two.
  const auto is_centred = [&](const Sort& sort) {
    return !is_bracket(sort.code) && !is_among(sort.code, U",;") && sort.extent.width() < 1.3f * pitch;
  };
  const auto is_space = [&](size_t at) {
    return sorts[at].space > 0.5f && step_to(sorts, at) < kTab * pitch && is_centred(sorts[at - 1]) &&
           is_centred(sorts[at]);
  };
  // A typewriter's false spaces fall between letters in neighbouring cells.
  const auto sure = collect(sorts, step_to, [&](size_t at) {
    return is_space(at) &&
           (log_odds(sorts[at].space) > kSureSpace || step_to(sorts, at) > kWidestStep * pitch);
  });
  if (sure.size() > 1 && std::ranges::max(sure) < (2 - kMostStrayOfSpace) * pitch) return false;
  return usual_stray(sorts, pitch, is_space) < kMostStrayOfSpace;
}

Cells find_cells(std::span<const Sort> sorts, bool spaced_out) {
  auto wide = collect(sorts, step_to, [&](size_t at) {
    return (spaced_out || sorts[at].space < 0.5f) && are_wide(sorts, at);
  });
  if (wide.size() < 2) return {};
  const float pitch = quantile(wide, 0.45f);
  if (pitch < 0.3f) return {};
  // A bracket stands to one side of its cell.
  const auto steps = collect(sorts, step_to, [&](size_t at) {
    return !is_bracket(sorts[at].code) && !is_bracket(sorts[at - 1].code);
  });
  const auto in_step = std::ranges::count_if(steps, [&](float step) {
    return step > kTab * pitch || std::abs(step / pitch - std::round(step / pitch)) < 0.22f;
  });
  if (in_step < 0.8f * steps.size()) return {};
  auto narrow = rooms_of_narrow(sorts, pitch);
  if (!narrow.empty()) {
    const bool typewritten = quantile(narrow, 0.5f) > 0.86f * pitch && letters_keep_pitch(sorts, pitch) &&
                             spaces_keep_pitch(sorts, pitch);
    return typewritten ? Cells{pitch, true} : Cells{};
  }
  const bool exact = std::ranges::all_of(wide, [&](float step) {
    return step > 0.85f * pitch && (step < 1.15f * pitch || step > 1.85f * pitch);
  });
  return exact ? Cells{pitch, false} : Cells{};
}

// Code among prose is set in a fixed pitch, which leaves wide gaps beside its narrow characters.
bool is_in_typewritten_word(std::span<const Sort> sorts, size_t at) {
  size_t first = at, end = at;
  while (first > 0 && sorts[first].space < 0.5f && at - first < kLongestWord) --first;
  while (end < sorts.size() && sorts[end].space < 0.5f && end - at < kLongestWord) ++end;
  const auto word = sorts.subspan(first, end - first);
  // Figures and underscores keep a pitch in any face.
  if (std::ranges::any_of(word, [](const Sort& one) { return is_digit(one.code) || one.code == '_'; }))
    return false;
  const Cells cells = find_cells(word, false);
  return cells.typewritten && step_to(sorts, at) < 1.5f * cells.pitch;
}

Evidence evidence_before(std::span<const Sort> sorts, size_t at) {
  const auto is_point = [&](size_t middle) {
    return middle > 0 && middle + 1 < sorts.size() && is_among(sorts[middle].code, U".,") &&
           is_digit(sorts[middle - 1].code) && is_digit(sorts[middle + 1].code);
  };
  if (is_point(at) || is_point(at - 1)) return kBesideDecimalPoint;
  const char32_t before = sorts[at - 1].code, after = sorts[at].code;
  if (is_among(before, U",;:") && !is_among(after, U".,;:")) return kAfterClause;
  if (!is_alphanumeric(before) || !is_alphanumeric(after)) return kElsewhere;
  if (is_digit(before) && is_digit(after)) return kBetweenDigits;
  const bool as_in_a_word = is_letter(before) && is_letter(after) && !(is_small(before) && is_capital(after));
  return as_in_a_word ? kBetweenLetters : kBetweenFigures;
}

// A letter that is wider than usual may have joined a speck, which then hides a true gap.
bool is_clean_small(const Sort& sort) {
  return is_small(sort.code) && sort.extent.width() < usual_width(sort.code) + 0.1f;
}

// A letter with an arm narrows a true space.
bool may_be_hinted(std::span<const Sort> sorts, size_t at) {
  return sorts[at].space > 0.5f && !is_among(sorts[at - 1].code, U"rtwy");
}

// What the line's other spaces ask of a gap between small letters, or 0 if they say nothing of it.
float least_space_before(std::span<const Sort> sorts, size_t at, float own_space, bool hinted) {
  if (own_space <= kClearSpace || !is_clean_small(sorts[at - 1]) || !is_clean_small(sorts[at])) return 0;
  // The hook of an f can reach across a whole space.
  if (sorts[at - 1].code == 'f' && sorts[at].space > 0.5f) return 0;
  return own_space * (hinted ? kMostOfOwnSpace : kLeastOfOwnSpace);
}

}  // namespace

Face face_of(std::span<const Sort> sorts) {
  if (const Cells cells = find_cells(sorts, false); cells.pitch)
    return {std::max(cells.pitch, kUnderscore), cells.typewritten ? cells.pitch : 0};
  // A wide face has wide underscores.
  const auto stretch = [](std::span<const Sort> all, size_t at) {
    return step_to(all, at) / ((usual_width(all[at].code) + usual_width(all[at - 1].code)) / 2 + kUsualGap);
  };
  auto stretches =
      collect(sorts, stretch, [&](size_t at) { return sorts[at].space < 0.5f && are_wide(sorts, at); });
  return {kUnderscore * (stretches.size() < 4 ? 1 : std::clamp(quantile(stretches, 0.5f), 0.9f, 1.4f)), 0};
}

void weigh_spaces(std::span<Sort> sorts, bool small_type) {
  const bool spaced_out = is_spaced_out(sorts);
  const Cells cells = find_cells(sorts, spaced_out);
  const auto width = cells.pitch ? step_to : gap_before;
  auto closed = collect(sorts, width, [&](size_t at) { return spaced_out || sorts[at].space < 0.5f; });
  if (closed.empty()) return;
  if (closed.size() < 4 && !cells.pitch && !spaced_out) closed.push_back(kUsualGap);
  const float usual = cells.pitch ? cells.pitch : quantile(closed, 0.5f);
  // A loose setting has wide spaces too.
  const float looseness = spaced_out ? usual / 3 : cells.pitch ? 0 : std::max(0.0f, usual - kUsualGap);
  const float space = cells.typewritten ? std::min(cells.pitch, 0.85f) : kUsualSpace + looseness;
  // Handwriting and broken type have uneven gaps, which then say less.
  for (float& one : closed) one = std::abs(one - usual);
  const float unevenness = quantile(closed, 0.6f) * kUsualSpace / space;
  const float trust = kEven / std::max(kEven, unevenness);
  const auto excess_at = [&](std::span<const Sort>, size_t at) {
    return std::clamp((width(sorts, at) - std::max(usual, kLeastGap)) / space, 0.0f, kMostExcess);
  };
  auto spaces = collect(sorts, excess_at, [&](size_t at) { return sorts[at].space > 0.5f; });
  const bool is_prose = std::ssize(spaces) >= kSomeSpaces && !cells.pitch && !spaced_out;
  const float own_space = is_prose ? quantile(spaces, 0.6f) : 0;
  for (size_t at = 1; at < sorts.size(); ++at) {
    const float read = spaced_out ? std::min(0.0f, log_odds(sorts[at].space)) : log_odds(sorts[at].space);
    // The strokes of an address lean away from its colon, and leave a gap like a space.
    const bool in_address = sorts[at - 1].code == ':' && sorts[at].code == '/' && at + 1 < sorts.size() &&
                            sorts[at + 1].code == '/';
    if (in_address && !cells.typewritten) sorts[at].space = 0;
    if (!sorts[at].measured || (in_address && !cells.typewritten)) continue;
    const float excess = excess_at(sorts, at);
    Evidence evidence = spaced_out ? kElsewhere : evidence_before(sorts, at);
    // A letter may stand a quarter of a cell off its place, and a typewriter has no narrow spaces.
    if (cells.typewritten) evidence.undecided = std::max(evidence.undecided, kElsewhere.undecided);
    const bool hinted = small_type && may_be_hinted(sorts, at);
    const float shortfall = excess - least_space_before(sorts, at, own_space, hinted),
                lead = excess - evidence.undecided;
    const float weight = lead > 0            ? evidence.wider
                         : cells.typewritten ? kElsewhere.narrower
                                             : evidence.narrower;
    float odds = read;
    if (shortfall < 0) {
      // The hinting that opened this gap also made the line uneven.
      odds += (hinted ? 1 : trust) * kElsewhere.narrower * shortfall;
    } else if (read <= kSureSpace || cells.typewritten) {
      odds += trust * weight * lead;
    } else {
      continue;
    }
    if (read < 0 && odds > 0 && !cells.pitch && !spaced_out && is_in_typewritten_word(sorts, at)) continue;
    sorts[at].space = 1 / (1 + std::exp(-odds));
  }
}

}  // namespace fleetocr
