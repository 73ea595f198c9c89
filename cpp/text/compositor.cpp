#include "text/compositor.h"

#include <algorithm>
#include <cmath>

#include "text/shapes.h"

namespace fleetocr {
namespace {

// The confidence of what only the ink shows, and of a character beside ink that nothing explains.
constexpr float kFromInk = 0.75f;
// A character that was not read needs ink of its own, and this probability. Small ink may be dirt.
constexpr float kLeastMissed = 0.02f, kLeastMissedSpeck = 0.15f;
// Pieces for each character, at most, in clean print.
constexpr float kTidy = 1.05f;
// In heights of a capital: how near to a word an underscore is part of it.
constexpr float kAttached = 0.3f;
// In heights of a capital: what a point adds to the step from one digit to the next.
constexpr float kLeastPointRoom = 0.25f;
// Of its usual width.
constexpr float kNarrowestDigit = 0.6f;
// In samples: from this height of a capital on, a pixel of hinting is far less than a space.
constexpr float kLargestHinted = 16;
// In heights of a capital: how far a letter's fringe and tail reach sideways.
constexpr float kFringe = 0.2f;
// Of solid ink. A blurred underscore has more.
constexpr float kBare = 0.15f;
// More in a row are a blank to fill in.
constexpr int kMostUnderscores = 3;

// One extent for each underscore in these bars, or none if they are not what was read there.
std::vector<Extent> underscores_in(std::span<const Extent> bars, int read, const Face& face) {
  // Pairs are far commoner than threes. Recognisers count one too many, and some faces have wide underscores.
  const auto is_pair = [&](int seen) { return std::min(seen, read) == 2 && std::max(seen, read) == 3; };
  std::vector<Extent> each;
  for (const Extent& bar : bars) {
    int count =
        std::min(kMostUnderscores + 1.0f, std::max(1.0f, std::round(bar.width() / face.underscore_width)));
    if (!face.pitch && is_pair(count)) count = 2;
    const float width = bar.width() / count;
    if (count > kMostUnderscores || width < 0.7f * face.underscore_width) return {};
    for (int at = 0; at < count; ++at)
      each.push_back({bar.left + at * width, bar.left + (at + 1) * width, 0, 0});
  }
  // A bar may be partly hidden.
  if (std::ssize(each) < read && !is_pair(std::ssize(each))) return {};
  return each;
}

// Sets the line again from left to right, one stretch between two letters with ink at a time.
class Compositor {
 public:
  Compositor(const LineInk& ink, std::span<const Letter> letters, std::span<const Mark> marks,
             std::u32string_view barred, const Face& face)
      : ink_(ink), letters_(letters), marks_(marks), barred_(barred), bar_(ink.bars.begin()), face_(face) {}

  std::vector<Letter> set() {
    std::vector<Extent> unclaimed;
    for (const Mark& mark : marks_) {
      if (mark.letter < 0) {
        unclaimed.push_back(mark.extent);
      } else if (is_outermost(mark) && is_dirt(ink_, {letters_[mark.letter], mark})) {
        continue;
      } else if (is_underscore_above(letters_[mark.letter]) ||
                 (is_among_letters(mark.letter) && is_papers_dot(ink_, {letters_[mark.letter], mark}))) {
        after_gap_ = mark.letter + 1;
      } else {
        set_up_to(&mark, unclaimed);
        unclaimed.clear();
      }
    }
    set_up_to(nullptr, unclaimed);
    settle_rivals();
    if (may_add(' ')) weigh_spaces(sorts_, ink_.capital < kLargestHinted);
    return with_spaces();
  }

 private:
  struct Entry {
    Letter letter;
    // The space that was read before it, or -1.
    int space;
  };

  bool may_add(char32_t code) const { return !is_among(code, barred_); }

  // Broken or speckled print has spare pieces everywhere.
  bool is_tidy() const { return ink_.pieces.size() <= kTidy * letters_.size() + 2; }

  bool is_outermost(const Mark& mark) const {
    return mark.letter == 0 || mark.letter + 1 == std::ssize(letters_);
  }

  bool is_among_letters(size_t at) const {
    const auto is_no_figure = [](const Letter& one) { return is_letter(one.code) || one.code == ' '; };
    return at > 0 && at + 1 < letters_.size() && is_no_figure(letters_[at - 1]) &&
           is_no_figure(letters_[at + 1]);
  }

  // A sign that was read twice has been spelled out already.
  bool is_repeated(size_t at) const {
    const char32_t code = letters_[at].code;
    return (at > 0 && letters_[at - 1].code == code) ||
           (at + 1 < letters_.size() && letters_[at + 1].code == code);
  }

  void keep(const Mark& mark, bool measured) {
    const int at = mark.letter;
    const bool spaced = at > 0 && letters_[at - 1].code == ' ';
    // A character can be the likeliest of several at less than a half.
    const float unread_space = at == after_gap_ ? kFromInk : std::min(0.49f, letters_[at].space_probability);
    const float space = spaced ? std::max(0.51f, letters_[at - 1].confidence) : unread_space;
    const auto spelling =
        is_repeated(at) || !is_tidy()
            ? U""
            : spelled_out(ink_, {letters_[at], mark}, sorts_.empty() ? nullptr : &sorts_.back(), face_);
    const int read_space = spaced ? at - 1 : -1;
    if (spelling.empty() || !std::ranges::all_of(spelling, [&](char32_t code) { return may_add(code); })) {
      sorts_.push_back({mark, letters_[at].code, space, measured});
      entries_.push_back({letters_[at], read_space});
      return;
    }
    Extent part = mark.extent;
    const float width = part.width() / spelling.size();
    for (const char32_t& code : spelling) {
      const bool is_first = &code == spelling.data();
      part.right = part.left + width;
      add(code, part, is_first ? space : 0);
      if (is_first) entries_.back().space = read_space, sorts_.back().measured = measured;
      part.left = part.right;
    }
  }

  void add(char32_t code, const Extent& extent, float space) {
    const auto place = [&](float across) { return std::clamp(across / ink_.length, 0.0f, 1.0f); };
    sorts_.push_back({{-1, extent}, code, space, true});
    entries_.push_back({{code, kFromInk, place(extent.left), place(extent.right)}, -1});
  }

  // `next` is null at the end of the line.
  void set_up_to(const Mark* next, const std::vector<Extent>& unclaimed) {
    const int end = next ? next->letter : std::ssize(letters_);
    const auto between = letters_.subspan(done_, end - done_);
    const auto read = std::ranges::count(between, U'_', &Letter::code);
    const auto bars = underscores_before(next, read);
    const bool spaced = std::ranges::count(between, U' ', &Letter::code);
    const size_t first = sorts_.size();
    bool measured = true, explained = true;
    // Inside a line, a recogniser sees some trace of underscores, or takes a single one for a space.
    const bool has_trace =
        read || (next && letters_[end].missed == '_') || std::ranges::count(between, U'_', &Letter::rival);
    const bool has_room = has_trace || (spaced && bars.size() == 1) || !next || sorts_.empty();
    if (!bars.empty() && has_room && unclaimed.empty()) {
      for (const Extent& bar : bars) add('_', bar, spaced ? 0.45f : 0.2f);
      for (int at = done_, to = first; at < end && std::ssize(bars) == read; ++at) {
        if (letters_[at].code == '_') entries_[to++].letter = letters_[at];
      }
    } else if (read && is_bare_before(next)) {
      after_gap_ = end;
    } else if (read && !is_only_rule(next)) {
      for (int at = done_; at < end; ++at) {
        const float centre = ink_.centre_of(letters_[at]);
        if (letters_[at].code == '_') keep({at, {centre, centre, 0, 0}}, measured = false);
      }
    } else if (const char32_t code = unclaimed.size() == 1 ? name(unclaimed[0], next) : 0;
               code && may_add(code)) {
      add(code, unclaimed[0], spaced ? 0.45f : 0.1f);
    } else if (!unclaimed.empty()) {
      measured = false;
      explained = std::ranges::none_of(unclaimed, [](const Extent& piece) {
        return piece.width() > 0.1f && piece.top - piece.bottom > 0.5f;
      });
    } else if (const auto point = faded_point_before(next); point && !spaced && may_add('.')) {
      add('.', *point, 0.1f);
    }
    const bool added = measured && sorts_.size() > first;
    if (!explained && first > 0) doubt(entries_.back());
    if (next) {
      keep(*next, measured);
      // A space that was read here may have been what is now added.
      if (added) sorts_.back().space = std::min(sorts_.back().space, 0.5f);
      if (!explained) doubt(entries_.back());
    }
    done_ = end + 1;
  }

  // In tight type the next line's letters pass for underscores, though the paper is bare where one would lie.
  bool is_bare_before(const Mark* next) const {
    if (!next || sorts_.empty() || !ink_.has_baseline || ink_.underlined || !may_add(' ')) return false;
    const Extent gap{sorts_.back().extent.right + kFringe, next->extent.left - kFringe, -kLowestBar, 0};
    return gap.width() > 0 && ink_.darkest(gap) < kBare;
  }

  // Where a rule crosses the paper at either end of a quad, it passes for an underscore.
  bool is_only_rule(const Mark* next) const {
    if (!ink_.underlined || sorts_.empty() == (next == nullptr)) return false;
    return (next ? next->extent.left : ink_.length - sorts_.back().extent.right) < face_.underscore_width;
  }

  static void doubt(Entry& entry) { entry.letter.confidence = std::min(entry.letter.confidence, kFromInk); }

  // One extent for each. Beyond the line's ends they must touch it, or they may be another line's.
  std::vector<Extent> underscores_before(const Mark* next, int read) {
    const auto begin = bar_;
    while (bar_ != ink_.bars.end() && (!next || bar_->centre() < next->extent.centre())) ++bar_;
    std::vector<Extent> bars(begin, bar_);
    if (!may_add('_')) return {};
    if (sorts_.empty() && next) {
      auto first = bars.end();
      for (float left = next->extent.left;
           first != bars.begin() && (first[-1].right > left - kAttached || first[-1].centre() > 0);)
        left = (--first)->left;
      bars.erase(bars.begin(), first);
    } else if (!next && !sorts_.empty()) {
      auto last = bars.begin();
      for (float right = sorts_.back().extent.right;
           last != bars.end() && (last->left < right + kAttached || last->centre() < ink_.length);)
        right = last++->right;
      bars.erase(last, bars.end());
    }
    return underscores_in(bars, read, face_);
  }

  // Recognisers miscount like characters in a row. Gives the one that this piece repeats, or 0.
  char32_t one_more(const Extent& piece, const Mark* next) const {
    const size_t count = sorts_.size();
    const char32_t before = count ? sorts_.back().code : 0, after = next ? letters_[next->letter].code : 0;
    const bool ends_run = count > 1 && sorts_[count - 2].code == before &&
                          piece.left - sorts_.back().extent.right < kNear &&
                          piece.is_like(sorts_.back().extent);
    const bool starts_run = next && next->extent.left - piece.right < kNear && piece.is_like(next->extent) &&
                            (before == after || (next->letter + 1 < std::ssize(letters_) &&
                                                 letters_[next->letter + 1].code == after));
    const char32_t code = ends_run ? before : starts_run ? after : 0;
    // The stems of letters are all alike, so only digits can be counted.
    if (!is_digit(code)) return 0;
    // Dot-matrix print breaks a digit into strokes, which are alike too.
    if (piece.width() < kNarrowestDigit * usual_width(code)) return 0;
    // Where two letters nearby were squeezed into one piece, or one of the run into a scrap, this is theirs.
    const auto is_squeezed = [&](const Mark& mark) {
      return mark.letter >= 0 && (!mark.apart || letters_[mark.letter].code == code) &&
             std::abs(mark.cell - piece.centre()) < 5 &&
             mark.extent.width() / usual_width(letters_[mark.letter].code) <
                 0.65f * piece.width() / usual_width(code);
    };
    return std::ranges::any_of(marks_, is_squeezed) ? 0 : code;
  }

  void settle_rivals() {
    std::vector<InkedLetter> glyphs;
    for (size_t at = 0; at < sorts_.size(); ++at) glyphs.push_back({entries_[at].letter, sorts_[at]});
    for (const size_t at : outvoted_by_shape(ink_, glyphs)) {
      Letter& letter = entries_[at].letter;
      letter.code = letter.rival;
      doubt(entries_[at]);
    }
  }

  // Whether the digits on either side of the gap before this letter run up to a point.
  bool number_has_point(int letter) const {
    const auto code = [&](int at) { return at >= 0 && at < std::ssize(letters_) ? letters_[at].code : 0; };
    int before = letter - 1, after = letter;
    while (is_digit(code(before))) --before;
    while (is_digit(code(after))) ++after;
    return (code(before) == '.' && is_digit(code(before - 1))) ||
           (code(after) == '.' && is_digit(code(after + 1)));
  }

  // A faded point still keeps its room between two digits, and leaves a trace on the baseline there.
  std::optional<Extent> faded_point_before(const Mark* next) const {
    if (!next || sorts_.empty() || !is_digit(sorts_.back().code) || !is_digit(letters_[next->letter].code))
      return {};
    // So slight a trace is more often a digit's worn foot than a number's second point.
    if (number_has_point(next->letter)) return {};
    // In a wide face all digits stand far apart. Each has about the room of an underscore.
    if (next->cell - sorts_.back().cell < face_.underscore_width + kLeastPointRoom) return {};
    return faded_point(ink_, sorts_.back().extent, next->extent);
  }

  // What a piece of ink that was not read is, or 0 if there is no telling.
  char32_t name(const Extent& piece, const Mark* next) const {
    const char32_t before = sorts_.empty() ? 0 : sorts_.back().code,
                   after = next ? letters_[next->letter].code : 0;
    const float room_before = before ? piece.left - sorts_.back().extent.right : 9,
                room_after = next ? next->extent.left - piece.right : 9;
    if (!is_tidy()) return 0;
    if (const char32_t code = one_more(piece, next)) return code;
    const bool is_dot = piece.top < 0.35f && piece.bottom < 0.1f && piece.width() < 0.35f;
    const bool is_dash = piece.bottom > 0.15f && piece.top < 0.7f && piece.top - piece.bottom < 0.3f &&
                         piece.width() > 0.2f && piece.width() < 0.8f;
    // A speck is given no room of its own.
    const float room = room_before + piece.width() + room_after;
    if (is_dot && is_digit(before) && is_digit(after) && room > 0.35f &&
        std::max(room_before, room_after) < 0.5f)
      return piece.bottom < -0.12f ? ',' : '.';
    if (is_dash && ((is_digit(after) && room_after < 0.45f && room_before > room_after) ||
                    (before == '-' && room_before < 0.4f) || (after == '-' && room_after < 0.4f)))
      return '-';
    for (int at = done_; next && at <= next->letter; ++at) {
      const Letter& letter = letters_[at];
      const bool fits = std::abs(piece.width() - usual_width(letter.missed)) < 0.25f &&
                        (is_dot == is_among(letter.missed, U".,"));
      if (letter.missed > ' ' && letter.missed < 127 &&
          letter.missed_probability >
              (piece.top - piece.bottom < kLowestLetter ? kLeastMissedSpeck : kLeastMissed) &&
          fits)
        return letter.missed;
    }
    return 0;
  }

  std::vector<Letter> with_spaces() {
    std::vector<Letter> line;
    for (size_t at = 0; at < sorts_.size(); ++at) {
      auto& [letter, read] = entries_[at];
      const float probability = sorts_[at].space;
      if (at > 0 && probability > 0.5f && may_add(' ')) {
        const float start = line.back().end;
        line.push_back(
            read >= 0 ? letters_[read]
                      : Letter{' ', std::min(probability, kFromInk), start, std::max(start, letter.start)});
      } else if (read >= 0) {
        // A space has no place in a word's confidence, so the letter after it bears the doubt.
        letter.confidence = std::min(letter.confidence, std::min(1 - probability, 0.89f));
      }
      line.push_back(letter);
    }
    return line;
  }

  const LineInk& ink_;
  const std::span<const Letter> letters_;
  const std::span<const Mark> marks_;
  const std::u32string_view barred_;
  std::vector<Extent>::const_iterator bar_;
  const Face face_;
  int done_ = 0, after_gap_ = -1;
  std::vector<Sort> sorts_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Letter> set_again(const LineInk& ink, std::span<const Letter> letters,
                              std::span<const Mark> marks, std::u32string_view barred, const Face& face) {
  return Compositor(ink, letters, marks, barred, face).set();
}

}  // namespace fleetocr
