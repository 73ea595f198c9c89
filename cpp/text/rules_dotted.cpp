#include "text/rules_dotted.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>

#include "simd/dispatch.h"
#include "text/quantile.h"

namespace fleetocr {
namespace {

// Lengths are in line heights.
struct Limits {
  // Rules are looked for in probes, which are strips across them.
  float probe_spacing;
  // From the middle of a mark to that of the next, and the paper between them.
  float longest_step, widest_gap;
};
// Rules across the text are shorter, and must not be taken for a column of ones or of colons.
constexpr Limits kAlongText{5, 1.2f, 0.6f}, kAcrossText{1.3f, 0.7f, 0.25f};
constexpr float kProbeDepth = 0.35f, kShortest = 2.5f;
// This far from a rule's middle is paper.
constexpr float kFlank = 0.12f;
constexpr int kLeastSteps = 5, kLeastContrast = 24;
// Even steps that nothing touches: so many, and this share of its length. Stems between solid rules have
// none.
constexpr int kLeastClearSteps = 2;
constexpr float kClear = 0.2f;
// How far a rule may stray from the page's direction, for each pixel of its length.
constexpr float kStray = 0.06f;
// A rule that crosses, or a letter's tail, touches at most this many marks running.
constexpr int kMostTouched = 2;
// This share of a rule's length is in steps that are the usual one, to within this share of it.
constexpr float kEven = 0.75f, kUneven = 0.2f;
// A leader has letters this near to an end, which reach this far from it and ink this much of the way.
constexpr float kLeaderReach = 1.2f, kLetterHeight = 0.3f, kLetterInk = 0.25f;
// No line of text fits between rows of dots that are this close. In a pattern, this share of them recur.
constexpr float kNarrowestRow = 0.75f, kRecurring = 0.6f;

int nearest(float place) { return static_cast<int>(place + 0.5f); }

struct Mark {
  float x, y;
  int length;
  // Ink lies beside it, or beside the paper that led to it.
  bool is_touched;
};

float gap_between(const Mark& one, const Mark& next) {
  return next.y - one.y - static_cast<float>(one.length + next.length) / 2;
}

using Marks = std::span<const Mark>;

class DottedTracer {
 public:
  DottedTracer(const PixelView& view, const DottedSearch& search)
      : view_(view),
        search_(search),
        limits_(search.is_along_text ? kAlongText : kAcrossText),
        depth_(std::max(4, pixels(kProbeDepth))),
        spacing_(pixels(limits_.probe_spacing)),
        longest_step_(pixels(limits_.longest_step)),
        widest_gap_(pixels(limits_.widest_gap)),
        flank_(std::max(2, pixels(kFlank))),
        smeared_(flank_ + static_cast<int>(std::abs(search.lean) * static_cast<float>(depth_) / 2)),
        probes_(std::max(0, view.height - depth_ + spacing_ / 2) / spacing_),
        spreads_(static_cast<size_t>(probes_) * view.width) {
    view_.data += view.channels / 2 * view.channel_stride, view_.channels = 1;
  }

  std::vector<Rule> trace() {
    std::vector<Rule> rules;
    if (!probes_) return rules;
    PixelView from_first = view_;
    from_first.data += top_of(0) * view_.row_stride;
    FLEETOCR_DISPATCH(measure_spreads)(from_first, probes_, spacing_, depth_, spreads_.data());
    const auto least = static_cast<uint8_t>(std::clamp(2 * search_.contrast, kLeastContrast, 255));
    std::vector<uint8_t> flags(view_.width);
    for (int probe = 0; probe < probes_; ++probe) {
      const uint8_t* const row = spreads(probe);
      FLEETOCR_DISPATCH(flag_lone_peaks)(row, view_.width, least, smeared_, flags.data());
      for (int x = 0; x < view_.width; ++x) {
        const void* const next = std::memchr(&flags[x], 1, view_.width - x);
        if (!next) break;
        x = static_cast<int>(static_cast<const uint8_t*>(next) - flags.data());
        if (!row[x]) continue;
        if (const auto rule = trace_from(x, top_of(probe))) rules.push_back(*rule);
      }
    }
    return rules;
  }

 private:
  int pixels(float lines) const { return nearest(lines * static_cast<float>(search_.line_height)); }
  int top_of(int probe) const { return spacing_ / 2 + probe * spacing_; }
  uint8_t* spreads(ptrdiff_t probe) { return spreads_.data() + probe * view_.width; }

  int level(int x, int y) const {
    return view_.data[std::clamp(y, 0, view_.height - 1) * view_.row_stride +
                      std::clamp(x, 0, view_.width - 1) * view_.pixel_stride];
  }
  int ink(int level) const { return std::max(0, ink_sign_ * (level - threshold_)); }
  int ink(int x, int y) const { return ink(level(x, y)); }
  bool has_ink(int first, int last, int y) const {
    while (first <= last && !ink(first, y)) ++first;
    return first <= last;
  }
  // Dashes may stand as far apart as they are long.
  bool is_near(const Mark& one, const Mark& next) const {
    return nearest(gap_between(one, next)) <= std::max(widest_gap_, std::min(one.length, next.length) + 1);
  }

  std::optional<Rule> trace_from(int x, int y) {
    int lightest = 0, darkest = 255;
    for (int at = y; at < y + depth_; ++at) {
      lightest = std::max(lightest, level(x, at)), darkest = std::min(darkest, level(x, at));
    }
    const int paper = level(x + smeared_, y);
    ink_sign_ = 2 * paper > lightest + darkest ? -1 : 1;
    // A gap comes at least half of the way back to the paper. A stroke that only pales has none.
    if (2 * (lightest - darkest) < std::max(paper - darkest, lightest - paper)) return {};
    // Nearer the paper than half-way, as a hairline pales where it falls between two pixels.
    threshold_ = (ink_sign_ < 0 ? 2 * lightest + darkest : lightest + 2 * darkest) / 3;
    blur_ = (lightest - darkest) / 4;
    // From a gap, so that no mark is met twice.
    for (const int end = y + depth_, reach = 1 + smeared_ - flank_; has_ink(x - reach, x + reach, y);) {
      if (++y == end) return {};
    }
    // Most starts are parts of letters, which a hasty look leaves within a few pixels.
    lean_ = search_.lean;
    if (!list_marks(x, y, true)) return {};
    // A probe shows a tilted rule's place only roughly.
    const Mark longest = std::ranges::max(marks_, {}, &Mark::length);
    x = nearest(longest.x + search_.lean * (static_cast<float>(y) - longest.y));
    if (!list_marks(x, y, false)) return {};
    // Short words show a page's tilt only roughly too, and a rule is lost where it is crossed.
    if (const Marks some = even_stretch(); !some.empty()) {
      lean_ = (some.back().x - some[0].x) / (some.back().y - some[0].y);
      if (!list_marks(nearest(some[0].x + lean_ * (static_cast<float>(y) - some[0].y)), y, false)) return {};
    }
    clear_probes();
    const Marks even = even_stretch();
    if (even.empty() || (search_.is_along_text && is_leader(even)) || is_pattern(even)) return {};
    return with_corners(even);
  }

  // From end to end. False if they are too few.
  bool list_marks(int x, int y, bool is_hasty) {
    marks_.clear();
    follow(x, y, -1, is_hasty);
    std::ranges::reverse(marks_);
    follow(x, y, 1, is_hasty);
    return std::ssize(marks_) > kLeastSteps;
  }

  // Adds the marks from one point on. Only with no haste does it pass a lost mark, or much ink beside one.
  void follow(int start, int y, int direction, bool is_hasty) {
    auto x = static_cast<float>(start);
    const float drift = static_cast<float>(direction) * lean_;
    Mark mark{};
    float mass = 0;
    int gap = 0, touched_rows = 0, touched_marks = 0;
    for (; y >= 0 && y < view_.height; y += direction, x += drift) {
      const int column = nearest(x);
      if (column < flank_ || column >= view_.width - flank_) return;
      const uint8_t* const pixel = view_.data + y * view_.row_stride + column * view_.pixel_stride;
      const auto ink_at = [&](int off) { return ink(pixel[off * view_.pixel_stride]); };
      touched_rows += std::max(ink_at(-flank_), ink_at(flank_)) > blur_;
      if (is_hasty && (touched_rows > flank_ || std::ssize(marks_) > kLeastSteps)) return;
      const int left = ink_at(-1), right = ink_at(1), here = left + ink_at(0) + right;
      if (here) {
        // A rule that crosses in a gap joins two marks.
        if (++mark.length > (touched_rows ? 2 : 1) * longest_step_) return;
        mass += static_cast<float>(here);
        mark.x += static_cast<float>(here * column + right - left);
        mark.y += static_cast<float>(here) * static_cast<float>(y);
      } else if (!mark.length) {
        if (++gap > (is_hasty ? std::max(widest_gap_, longest_step_ / 2) : widest_gap_ + longest_step_))
          return;
      } else {
        mark.x /= mass, mark.y /= mass, mark.is_touched = touched_rows;
        touched_marks = mark.is_touched ? touched_marks + 1 : 0;
        if (touched_marks > kMostTouched) return;
        if (!mark.is_touched) x = mark.x + lean_ * (static_cast<float>(y) - mark.y);
        marks_.push_back(mark);
        mark = {}, mass = 0, gap = 1, touched_rows = 0;
      }
    }
  }

  // So that no other probe starts on these marks again.
  void clear_probes() {
    for (const Mark& mark : marks_) {
      const int probe = std::min(nearest(mark.y) / spacing_, probes_ - 1);
      const float below = static_cast<float>(top_of(probe) + depth_ / 2) - mark.y;
      const int x = nearest(mark.x + search_.lean * below);
      if (x >= smeared_ && x < view_.width - smeared_) {
        std::fill_n(spreads(probe) + x - smeared_, 2 * smeared_ + 1, 0);
      }
    }
  }

  // The marks from the first even step to the last, less those at the ends that are touched. It may be none.
  Marks even_stretch() const {
    std::vector<float> steps;
    for (size_t at = 1; at < marks_.size(); ++at) steps.push_back(marks_[at].y - marks_[at - 1].y);
    const float usual = quantile(steps, 0.5f), slack = std::max(1.0f, kUneven * usual);
    if (nearest(usual) > longest_step_) return {};
    const auto is_uneven = [&](const Mark& one, const Mark& next) {
      return std::abs(next.y - one.y - usual) > slack || !is_near(one, next);
    };
    Marks marks = marks_;
    while (marks.size() > 1 && (marks[0].is_touched || is_uneven(marks[0], marks[1]))) {
      marks = marks.subspan(1);
    }
    while (marks.size() > 1 && (marks.back().is_touched || is_uneven(marks.end()[-2], marks.back()))) {
      marks = marks.first(marks.size() - 1);
    }
    int clear_steps = 0;
    float even = 0, uneven = 0;
    for (size_t at = 1; at < marks.size(); ++at) {
      const Mark &one = marks[at - 1], &next = marks[at];
      const float step = next.y - one.y;
      // What crosses a rule shifts its marks, or joins two.
      const bool is_touched = one.is_touched || next.is_touched;
      if (!is_uneven(one, next)) {
        even += step, clear_steps += !is_touched;
      } else if (!is_touched || step > 2 * usual + slack) {
        uneven += step;
      }
    }
    const float length = marks.back().y - marks[0].y;
    if (nearest(length) < pixels(kShortest) || even < kEven * (even + uneven)) return {};
    if (clear_steps < kLeastClearSteps || static_cast<float>(clear_steps) * usual < kClear * length)
      return {};
    return std::abs(marks.back().x - marks[0].x - search_.lean * length) < kStray * length ? marks : Marks{};
  }

  bool is_leader(Marks marks) const {
    const int reach = pixels(kLetterHeight);
    const auto has_letters = [&](const Mark& end, int direction) {
      int inked = 0;
      for (int step = 1; step <= pixels(kLeaderReach); ++step) {
        const int y = nearest(end.y) + direction * step;
        const int x = nearest(end.x + static_cast<float>(direction * step) * search_.lean);
        inked += has_ink(x - reach, x - flank_, y) || has_ink(x + flank_, x + reach, y);
      }
      return inked >= pixels(kLetterInk);
    };
    return has_letters(marks[0], -1) || has_letters(marks.back(), 1);
  }

  // Whether another row of dots runs beside these, level with them or with their gaps, as in halftone.
  bool is_pattern(Marks marks) const {
    constexpr size_t kMostTried = 24;
    marks = marks.first(std::min(marks.size(), kMostTried));
    const int reach = pixels(kNarrowestRow);
    for (int off = -reach; off <= reach; ++off) {
      if (std::abs(off) < flank_) continue;
      const auto is_inked = [&](float x, float y) {
        return ink(nearest(x) + off, nearest(y - static_cast<float>(off) * search_.lean)) > 0;
      };
      int surplus = 0;
      for (size_t at = 1; at < marks.size(); ++at) {
        const Mark &one = marks[at - 1], &next = marks[at];
        surplus += is_inked(next.x, next.y) - is_inked((one.x + next.x) / 2, (one.y + next.y) / 2);
      }
      if (static_cast<float>(std::abs(surplus)) > kRecurring * static_cast<float>(marks.size())) return true;
    }
    return false;
  }

  // The marks just beyond the even ones are those where it meets another rule.
  Rule with_corners(Marks even) const {
    const Mark *first = &even[0], *last = &even.back();
    const float lean = (last->x - first->x) / (last->y - first->y);
    for (int count = 0; count < kMostTouched; ++count) {
      first -= first > marks_.data() && is_near(first[-1], *first);
      last += last < &marks_.back() && is_near(*last, last[1]);
    }
    const float top = first->y - static_cast<float>(first->length) / 2;
    const float bottom = last->y + static_cast<float>(last->length) / 2;
    const auto x_at = [&](float y) { return even[0].x + lean * (y - even[0].y) + 0.5f; };
    return {x_at(top), top + 0.5f, x_at(bottom), bottom + 0.5f};
  }

  PixelView view_;
  const DottedSearch search_;
  const Limits limits_;
  const int depth_, spacing_, longest_step_, widest_gap_, flank_;
  // The flank within a probe, across which a tilted rule is smeared.
  const int smeared_;
  const int probes_;
  // For each probe and column, how far the brightness ranges.
  std::vector<uint8_t> spreads_;
  // Of the rule in hand: the level that parts ink from paper, which side is ink, and how much may blur into
  // its flanks.
  int threshold_ = 0, ink_sign_ = 0, blur_ = 0;
  float lean_ = 0;
  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Rule> trace_dotted_rules(const PixelView& pixels, const DottedSearch& search) {
  return DottedTracer(pixels, search).trace();
}

}  // namespace fleetocr
