#include "text/shapes.h"

#include <algorithm>
#include <utility>

#include "text/quantile.h"

namespace fleetocr {
namespace {

// The probability that a rival needs, and that at which it needs no clear shape either.
constexpr float kTorn = 0.02f, kEvenlyTorn = 0.2f;
// Between these, a letter may be of either case.
constexpr float kHighestSmall = 0.84f, kLowestCapital = 0.95f;
constexpr float kBetweenCases = (kHighestSmall + kLowestCapital) / 2;
// A capital is at least this much higher than its line's small letters.
constexpr float kOverSmall = 0.09f;
// Of solid ink, in the middle of a ring.
constexpr float kHollow = 0.2f, kMarked = 0.5f;
// Between two hyphens the ink falls to this share.
constexpr float kJoint = 0.8f;
// Of solid ink: the most that a speck or the paper's pattern has.
constexpr float kPale = 0.5f;
// A dot of the paper's pattern is read less surely than this, and floats higher than a point does.
constexpr float kUnsure = 0.8f, kAboveBaseline = 0.15f;
// Digits stand this far apart only with something between them.
constexpr float kRoomForPoint = 0.35f;
// A faded point has this share of solid ink, and this many times the level of the paper over it.
constexpr float kFaintest = 0.08f, kOverPaper = 3;

// What programming fonts draw as one sign, over the cells of all its characters.
constexpr std::pair<char32_t, std::u32string_view> kLigatures[] = {
    {U'≠', U"!="}, {U'≤', U"<="}, {U'≥', U">="},  {U'→', U"->"},  {U'←', U"<-"},
    {U'⇒', U"=>"}, {U'=', U"=="}, {U'≡', U"==="}, {U'≢', U"!=="},
};

bool is_torn(const InkedLetter& glyph, std::u32string_view rivals) {
  return glyph.mark.apart && is_among(glyph.letter.rival, rivals) && glyph.letter.rival_probability > kTorn;
}

// Of the line's sure instances of a character.
template <class Measure>
std::vector<float> measures_of(std::span<const InkedLetter> glyphs, char32_t code, Measure measure) {
  std::vector<float> measures;
  for (const auto& [letter, mark] : glyphs) {
    if (letter.code == code && mark.apart && letter.rival_probability < kTorn)
      measures.push_back(measure(mark.extent));
  }
  return measures;
}

// A 1 has a flag. If the line's sure ones are clearly wider than this one, it is the letter that it might be.
bool lacks_flag(const InkedLetter& one, std::span<const InkedLetter> line) {
  if (one.letter.code != '1' || !is_torn(one, U"Il")) return false;
  auto widths = measures_of(line, '1', [](const Extent& extent) { return extent.width(); });
  return widths.size() >= 2 && one.mark.extent.width() < 0.7f * quantile(widths, 0.4f);
}

// The top of the line's other small letters, or 0 if it has none.
float small_top(const InkedLetter& glyph, std::span<const InkedLetter> line) {
  std::vector<float> tops;
  for (const InkedLetter& other : line) {
    if (&other != &glyph && is_among(other.letter.code, U"acemnorsuvwxz") && other.mark.apart)
      tops.push_back(other.mark.extent.top);
  }
  return tops.empty() ? 0 : quantile(tops, 0.6f);
}

// Some capitals differ from their small letters only in height.
bool is_torn_between_cases(const InkedLetter& glyph, std::u32string_view letters) {
  const char32_t other = glyph.letter.code ^ ('a' - 'A');
  return is_among(glyph.letter.code, letters) && is_torn(glyph, {&other, 1});
}

// A letter that was read small is a capital if it is as tall as one. Some faces have capitals well below
// their ascenders, so if the recogniser could hardly choose, it need only overtop the small letters.
bool is_too_tall_for_small(const InkedLetter& glyph, std::span<const InkedLetter> line) {
  if (!is_torn_between_cases(glyph, U"cosuvwxz")) return false;
  const float top = glyph.mark.extent.top;
  if (glyph.letter.rival_probability <= kEvenlyTorn) return top > kLowestCapital;
  const float small = small_top(glyph, line);
  return top > kBetweenCases || (small && top > small + kOverSmall);
}

// A letter that was read as a capital is small if it is as low as one, and overtops none of its line's.
bool is_too_low_for_capital(const InkedLetter& glyph, std::span<const InkedLetter> line) {
  if (!is_torn_between_cases(glyph, U"COSUVWXZ")) return false;
  const float top = glyph.mark.extent.top, small = small_top(glyph, line);
  if (!small) return top < kHighestSmall;
  const bool evenly = glyph.letter.rival_probability > kEvenlyTorn;
  return top < (evenly ? kBetweenCases : kHighestSmall) && top <= small + kOverSmall;
}

// Where a line's zeros have a dot or a stroke inside, a hollow ring is an O.
bool lacks_dot(const InkedLetter& zero, std::span<const InkedLetter> line, const LineInk& ink) {
  if (zero.letter.code != '0' || !is_torn(zero, U"O")) return false;
  const auto inside = [&](const Extent& ring) {
    return ink.darkest({ring.centre(), ring.centre(), 0.4f, 0.6f});
  };
  const auto others = measures_of(line, '0', inside);
  return !others.empty() && std::ranges::min(others) > kMarked && inside(zero.mark.extent) < kHollow;
}

bool is_two_hyphens(const LineInk& ink, const Extent& dash) {
  if (dash.width() < kLongestHyphen || dash.top - dash.bottom > kLowestLetter) return false;
  const auto level_at = [&](float across) { return ink.darkest({across, across, dash.bottom, dash.top}); };
  const float middle = dash.centre(), half_sample = 0.5f / ink.capital, quarter = dash.width() / 4;
  return std::min(level_at(middle - half_sample), level_at(middle + half_sample)) <
         kJoint * std::min(level_at(middle - quarter), level_at(middle + quarter));
}

}  // namespace

std::vector<size_t> outvoted_by_shape(const LineInk& ink, std::span<const InkedLetter> glyphs) {
  std::vector<size_t> outvoted;
  for (size_t at = 0; at < glyphs.size(); ++at) {
    if (lacks_flag(glyphs[at], glyphs) || is_too_tall_for_small(glyphs[at], glyphs) ||
        is_too_low_for_capital(glyphs[at], glyphs) || lacks_dot(glyphs[at], glyphs, ink))
      outvoted.push_back(at);
  }
  return outvoted;
}

std::u32string_view spelled_out(const LineInk& ink, const InkedLetter& glyph, const Mark* before,
                                const Face& face) {
  const auto& [letter, mark] = glyph;
  if (!mark.apart) return {};
  if (!face.pitch) return letter.code == '-' && is_two_hyphens(ink, mark.extent) ? U"--" : U"";
  // A sign may be narrow, and stand on the border of its two cells.
  const bool straddles =
      before && std::abs(std::remainder((mark.cell - before->cell) / face.pitch, 1.0f)) > 0.38f;
  for (const auto& [sign, spelling] : kLigatures) {
    if (sign != letter.code) continue;
    const bool fills_cells = mark.extent.width() > (spelling.size() - 0.65f) * face.pitch;
    if (fills_cells || (straddles && is_among(sign, U"≤≥"))) return spelling;
  }
  return {};
}

bool is_dirt(const LineInk& ink, const InkedLetter& glyph) {
  const auto& [letter, mark] = glyph;
  return is_among(letter.code, U"'`‘’·°*") && !letter.rival && letter.rival_probability > kEvenlyTorn &&
         mark.apart && ink.darkest(mark.extent) < kPale;
}

bool is_underscore_above(const Letter& letter) {
  return letter.code == U'¯' && letter.rival == ' ' && letter.rival_probability > kTorn;
}

bool is_papers_dot(const LineInk& ink, const InkedLetter& glyph) {
  const auto& [letter, mark] = glyph;
  return (is_among(letter.code, U"·•") || (is_among(letter.code, U"-.") && letter.rival == ' ')) &&
         letter.confidence < kUnsure && mark.apart && mark.extent.bottom > kAboveBaseline &&
         mark.extent.top - mark.extent.bottom > mark.extent.width() / 2 && ink.darkest(mark.extent) < kPale;
}

std::optional<Extent> faded_point(const LineInk& ink, const Extent& before, const Extent& after) {
  // Clear of the digits' fringes.
  const float fringe = 0.1f + 1 / ink.capital, left = before.right + fringe, right = after.left - fringe;
  // A narrow digit brings paper of its own.
  const float room =
      after.centre() - before.centre() - std::max({before.width(), after.width(), usual_width('0')});
  if (room < kRoomForPoint || left > right) return {};
  const float foot = std::max(before.bottom, after.bottom), head = std::min(before.top, after.top);
  const Extent point{left, right, foot, std::lerp(foot, head, 0.2f)};
  const float level = ink.darkest(point),
              paper = ink.darkest({left, right, std::lerp(foot, head, 0.35f), std::lerp(foot, head, 0.9f)});
  // Solid ink there is no faded point, but the foot of a digit in pieces.
  if (level > kFaintest && level < kPale && level > kOverPaper * paper) return point;
  return {};
}

}  // namespace fleetocr
