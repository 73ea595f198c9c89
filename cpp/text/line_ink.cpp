#include "text/line_ink.h"

#include <algorithm>
#include <cmath>

#include "text/quantile.h"

namespace fleetocr {
namespace {

// In heights of the quad. A longer level stroke is a rule.
constexpr float kLongestStroke = 2.5f;
// Columns for each row.
constexpr float kItalic = 0.22f;
// In heights of a capital: how far type reaches from its baseline.
constexpr float kAscent = 1, kAccentedAscent = 1.3f, kDescent = 0.22f;
// In pixels. Lower capitals have a fringe that is too faint to count as ink, yet is a good part of them.
constexpr float kSmallType = 13;

class Measure {
 public:
  explicit Measure(Strip strip) : strip_(std::move(strip)), threshold_(strip_.threshold) {}

  LineInk run(std::span<const Letter> letters) {
    if (threshold_ == 255) return {std::move(strip_)};
    erase_rules();
    find_band(letters);
    const float length = strip_.length / capital_, height = strip_.height / capital_;
    std::vector<Extent> pieces, beyond;
    const auto body = best_profile();
    each_run(body.data(), strip_.columns, threshold_, [&](int begin, int end) {
      const Extent extent = piece(body, begin, end);
      // What the quad holds less than half of was not read.
      const bool outside = extent.centre() < 0 || extent.centre() > length;
      if (!outside) pieces.push_back(extent);
      if (outside && is_within_line(begin, end)) beyond.push_back(extent);
    });
    auto bars = find_bars(body);
    return {std::move(strip_), baseline_,       capital_,          has_baseline_,  length, height,
            std::move(pieces), std::move(bars), std::move(beyond), is_underlined()};
  }

 private:
  struct Rule {
    int y, begin, end;
  };

  float across(float column) const { return (column - strip_.left) / capital_; }
  int in_samples(float capitals) const { return std::max(1, nearest(capitals * capital_)); }

  void erase_rules() {
    const int longest = nearest(kLongestStroke * strip_.height), skip = std::max(1, longest / 4);
    for (int y = 0; y < strip_.rows; ++y) {
      const uint8_t* row = strip_.row(y);
      for (int x = 0; x < strip_.columns; x += skip) {
        int begin = x;
        if (row[x] <= threshold_) continue;
        while (begin > 0 && row[begin - 1] > threshold_) --begin;
        while (x < strip_.columns && row[x] > threshold_) ++x;
        // Through the middle of a line, heavy letters may join up like this.
        const bool beside = std::abs(2 * (y - strip_.top) + 1 - strip_.height) > 0.45f * strip_.height;
        if (x - begin > longest && beside) rules_.push_back({y, begin, x});
      }
    }
    for (const auto [y, begin, end] : rules_) std::fill(strip_.row(y) + begin, strip_.row(y) + end, 0);
  }

  // The last row of a letter, going up or down from `y`. Hairlines carry on, but a faint fringe does not
  // count.
  int follow(int x, int reach, int y, int direction) const {
    for (int next = y + direction;; next += direction) {
      const int level = strip_.strongest(next, x - reach, x + reach + 1);
      if (2 * level <= threshold_) return y;
      if (level > threshold_) y = next;
    }
  }

  void find_band(std::span<const Letter> letters) {
    const int height = strip_.height, middle = strip_.top + height / 2, reach = std::max(2, height / 5);
    std::vector<int> bottoms, tall_tops, short_tops;
    const size_t every = 1 + letters.size() / 12;
    size_t seen[2] = {};
    for (const Letter& letter : letters) {
      if (!stands_on_baseline(letter.code) || letter.code == 'i' || letter.code == 't') continue;
      const bool tall = is_tall(letter.code);
      if (seen[tall]++ >= 3 && seen[tall] % every) continue;
      const int x = strip_.left + nearest(centre_of(letter, strip_.length, height));
      // A figure is open at its sides, and an ascender stands at one of them.
      const int around = tall ? reach * 3 / 2 : reach, bottom = follow(x, around, middle, 1);
      // In letter-spaced print, a letter may be seen beside its ink.
      if (bottom == middle) continue;
      bottoms.push_back(bottom + 1);
      (tall ? tall_tops : short_tops).push_back(follow(x, around, middle, -1));
    }
    has_baseline_ = !bottoms.empty();
    baseline_ = has_baseline_ ? quantile(bottoms, 0.45f) : strip_.top + height * 4 / 5;
    capital_ = tall_tops.empty() ? 0 : baseline_ - quantile(tall_tops, 0.45f);
    if (!short_tops.empty()) capital_ = std::max(capital_, 1.3f * (baseline_ - quantile(short_tops, 0.65f)));
    if (!has_baseline_) capital_ = 0.6f * height;
    capital_ = std::clamp<float>(capital_, 0.3f * height, height);
  }

  // Italic letters overhang their gaps, unless one looks along their slant.
  std::vector<uint8_t> best_profile() {
    const auto paper = [&](const std::vector<uint8_t>& profile) {
      return std::count_if(profile.begin() + strip_.left, profile.end() - strip_.left,
                           [&](int level) { return level <= threshold_; });
    };
    const int top = baseline_ - in_samples(1);
    auto upright = strip_.profile(top, baseline_), slanted = strip_.profile(top, baseline_, kItalic);
    return paper(slanted) > paper(upright) + strip_.length / 25 + 2 ? slanted : upright;
  }

  // A gap may be two pixels wide, so an edge is placed by how much of its pixels it covers.
  Extent edges(const std::vector<uint8_t>& profile, int begin, int end, int contrast) const {
    const auto cover = [&](int x) {
      return x < 0 || x >= strip_.columns
                 ? 0
                 : std::clamp((1.0f * profile[x] / contrast - 0.1f) / 0.8f, 0.0f, 1.0f);
    };
    const float left = begin + 1 - cover(begin) - cover(begin - 1),
                right = end - 1 + cover(end - 1) + cover(end);
    return {across(std::min(left, right)), across(std::max(left, right)), 0, 1};
  }

  Extent piece(const std::vector<uint8_t>& body, int begin, int end) const {
    Extent extent = edges(body, begin, end, strip_.contrast);
    int top = baseline_ - in_samples(1), bottom = baseline_ + in_samples(0.25f);
    while (top < bottom && strip_.strongest(top, begin, end) <= threshold_) ++top;
    while (top < bottom && strip_.strongest(bottom - 1, begin, end) <= threshold_) --bottom;
    extent.top = (baseline_ - top) / capital_;
    extent.bottom = (baseline_ - bottom) / capital_;
    return extent;
  }

  // A table's wall or a picture goes on above or below.
  bool is_within_line(int begin, int end) const {
    const int above = std::max(0, baseline_ - in_samples(1.35f) - 1),
              below = std::min(strip_.rows - 1, baseline_ + in_samples(0.45f));
    return std::max(strip_.strongest(above, begin, end), strip_.strongest(below, begin, end)) <= threshold_;
  }

  int end_of_bars() const { return baseline_ + in_samples(kLowestBar) + 1; }

  bool is_underlined() const {
    return std::ranges::any_of(
        rules_, [&](const Rule& rule) { return rule.y >= baseline_ - 1 && rule.y <= end_of_bars(); });
  }

  // A dashed or broken rule has more pieces under the letters nearby.
  bool runs_under_letters(const std::vector<uint8_t>& body, int row, int begin, int end) const {
    int letters = 0, underlined = 0;
    for (int x = std::max(0, begin - in_samples(4)); x < std::min(strip_.columns, end + in_samples(4)); ++x) {
      letters += body[x] > threshold_;
      underlined += body[x] > threshold_ && strip_.strongest(row, x, x + 1) > threshold_;
    }
    return underlined > 0.4f * letters;
  }

  // The row of the thin level stroke that fills these columns under the baseline, or -1 if none does.
  int level_stroke(int begin, int end, int bottom) const {
    const auto level = [&](int y, int x) { return strip_.strongest(y, x - 1, x + 2); };
    const int middle = (begin + end) / 2;
    int row = baseline_, thickness = 0;
    for (int y = baseline_; y < bottom; ++y) row = level(y, middle) > level(row, middle) ? y : row;
    for (int y = baseline_; y < bottom + 2; ++y) thickness += 2 * level(y, middle) > level(row, middle);
    const auto reaches = [&](int x) {
      return std::max({level(row - 1, x), level(row, x), level(row + 1, x)}) > faint();
    };
    // The top of a letter on the next line goes on downwards.
    const bool floats = strip_.strongest(row + in_samples(0.15f) + 1, begin, end) <= faint();
    return thickness <= in_samples(0.2f) + 1 && reaches(begin) && reaches(end - 1) && floats ? row : -1;
  }

  // An underscore may be half a pixel thick, and so fainter than the letters.
  int faint() const { return threshold_ * 3 / 4; }

  std::vector<Extent> find_bars(const std::vector<uint8_t>& body) const {
    const int bottom = end_of_bars(), shortest = in_samples(0.4f);
    if (!has_baseline_ || is_underlined()) return {};
    const auto under = strip_.profile(baseline_, bottom);
    const auto is_ink = [&](int level) { return level > threshold_; };
    std::vector<Extent> bars;
    each_run(under.data(), strip_.columns, faint(), [&](int run_begin, int run_end) {
      if (run_begin == 0 || run_end == strip_.columns) return;
      // It may reach a little under its neighbours, or touch their tails. An underline goes on beneath them.
      int begin = run_begin, end = run_end;
      while (begin < end && is_ink(body[begin])) ++begin;
      while (begin < end && is_ink(body[end - 1])) --end;
      if (end - begin < shortest || std::max(begin - run_begin, run_end - end) > capital_) return;
      if (std::any_of(body.begin() + begin, body.begin() + end, is_ink)) return;
      const int row = level_stroke(begin, end, bottom);
      if (row < 0 || runs_under_letters(body, row, begin, end)) return;
      const Extent run = edges(under, run_begin, run_end, strip_.strongest(row, begin, end));
      bars.push_back(
          {std::max(run.left, across(begin) - 0.08f), std::min(run.right, across(end) + 0.08f), 0, 0});
    });
    return bars;
  }

  Strip strip_;
  std::vector<Rule> rules_;
  const int threshold_;
  int baseline_ = 0;
  bool has_baseline_ = false;
  float capital_ = 1;
};

}  // namespace

float LineInk::darkest(const Extent& area) const {
  const auto column = [&](float across) {
    return static_cast<int>(std::floor(strip.left + across * capital));
  };
  const auto row = [&](float up) { return static_cast<int>(std::floor(baseline - up * capital)); };
  int level = 0;
  for (int y = row(area.top); y <= row(area.bottom); ++y)
    level = std::max(level, strip.strongest(y, column(area.left), column(area.right) + 1));
  return static_cast<float>(level) / strip.contrast;
}

std::array<float, 2> LineInk::edges(bool accented) const {
  if (!has_baseline) return {0, 1};
  const auto has_ink = [&](int y) {
    return y >= strip.top && y < strip.top + strip.height &&
           strip.strongest(y, strip.left, strip.left + strip.length) > strip.threshold;
  };
  int top = baseline - nearest((accented ? kAccentedAscent : kAscent) * capital);
  int bottom = baseline + nearest(kDescent * capital);
  while (has_ink(top) && has_ink(top - 1)) --top;
  while (has_ink(bottom - 1) && has_ink(bottom)) ++bottom;
  const auto down = [&](int y) { return static_cast<float>(y - strip.top) / strip.height; };
  const int fringe = capital < kSmallType;
  return {down(top - fringe), down(bottom + fringe)};
}

LineInk find_line_ink(Strip strip, std::span<const Letter> letters) {
  return Measure(std::move(strip)).run(letters);
}

}  // namespace fleetocr
