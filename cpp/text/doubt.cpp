#include "text/doubt.h"

#include <algorithm>
#include <cmath>

namespace fleetocr {
namespace {

// How sure each character must be. A misread word shows, but nobody can tell a misread figure or identifier.
constexpr float kSureInWords = 0.9f, kSureInFigures = 0.98f, kSureInChinese = 0.95f, kSureSpace = 0.75f;
// A draft that is unsure of this share of a page's words, and of more than a few, is also wrong where it is
// fairly sure. That happens on faxes and poor copies.
constexpr double kDegradedShare = 0.15, kSomeWords = 4;
constexpr float kSureIfDegraded = 0.985f;
// In heights. In a line this short, a draft drops the point of a number without a trace.
constexpr float kShortLine = 2;
// A character that was not emitted, or an unfamiliar runner-up, is seldom even this likely.
constexpr float kTrace = 0.01f;
// In frames from one character to the next. Closer than this on average, some find no frame.
constexpr float kCrowded = 1.25f;
// A character that lasts this many frames may be two. A thin one is suspect a frame sooner.
constexpr float kSmeared = 3;
constexpr std::u32string_view kThin = U"fl";
// Two of these in a row often touch, and are read as one with only a slight doubt.
constexpr std::u32string_view kTwins = U"r";
// In heights. So long a stretch with no character may hold some that the draft lacks.
constexpr float kWidestGap = 1.6f;
// A draft reads letters that it lacks, such as the schwa, and s and t with a comma below, as these.
constexpr std::u32string_view kStandIns = U"aeostAEOST";
// The audit takes this many of the words that passed, and one more in so many.
constexpr size_t kAudited = 2, kAuditedOneIn = 200;

struct Word {
  Passage place;
  enum Kind { other, chinese, plain } kind;
  bool doubtful = false;
  float least_sure = 1, least_sure_stand_in = 1;
};

// Letters in one case, or with a first capital, and outer punctuation.
bool is_plain(std::span<const Letter> word) {
  if (is_among(word.front().code, U"(\"“‘")) word = word.subspan(1);
  while (!word.empty() && is_among(word.back().code, U")\"”’.,;:!?-")) word = word.first(word.size() - 1);
  if (word.empty()) return false;
  return std::ranges::all_of(word, is_capital, &Letter::code) ||
         std::ranges::all_of(word.subspan(is_capital(word.front().code)), is_small, &Letter::code);
}

class LineJudge {
 public:
  LineJudge(const DraftLine& line, const Drafter& drafter)
      : line_(line), letters_(line.letters), count_(static_cast<int>(letters_.size())), drafter_(drafter) {}

  void add_words(int index, std::vector<Word>& words) const {
    const bool is_bare_number = line_.aspect < kShortLine && has_two_digits();
    for (int start = 0, stop; start < count_; start = stop) {
      stop = start + 1;
      if (is_space(start)) continue;
      const bool is_chinese = line_.is_chinese[start];
      while (!is_chinese && stop < count_ && !is_space(stop) && !line_.is_chinese[stop]) ++stop;
      const auto kind = is_plain(letters_.subspan(start, stop - start)) ? Word::plain : Word::other;
      Word word{{index, start, stop, false}, is_chinese ? Word::chinese : kind};
      word.doubtful = is_bare_number || is_crowded(start, stop - 1);
      for (int at = start; at < stop; ++at) {
        const Letter& letter = letters_[at];
        word.doubtful |=
            may_be_two(at) || is_in_run(at) || has_unfamiliar_rival(letter) || is_beside_doubtful_gap(at);
        word.least_sure = std::min(word.least_sure, letter.confidence);
        if (is_among(letter.code, kStandIns))
          word.least_sure_stand_in = std::min(word.least_sure_stand_in, letter.confidence);
      }
      words.push_back(word);
    }
  }

 private:
  char32_t code(int at) const { return at >= 0 && at < count_ ? letters_[at].code : 0; }
  bool is_space(int at) const { return code(at) == ' ' || code(at) == U'\u3000'; }
  bool is_weak_space(int at) const { return code(at) == ' ' && letters_[at].confidence < kSureSpace; }

  // In heights from the start of the line. Its ends stand for the characters beyond them.
  float centre(int at) const {
    return line_.aspect * (at < 0 ? 0 : at < count_ ? (letters_[at].start + letters_[at].end) / 2 : 1);
  }

  bool has_two_digits() const {
    for (int at = 1; at < count_; ++at) {
      if (is_digit(code(at - 1)) && is_digit(code(at))) return true;
    }
    return false;
  }

  bool is_crowded(int first, int last) const {
    const float frames = (centre(last) - centre(first)) * drafter_.frames_per_height;
    return last - first > 1 && frames < kCrowded * static_cast<float>(last - first);
  }

  bool may_be_two(int at) const {
    const Letter& letter = letters_[at];
    const float frames = std::rint((letter.end - letter.start) * line_.aspect * drafter_.frames_per_height);
    return frames + is_among(letter.code, kThin) >= kSmeared ||
           (is_among(letter.code, kTwins) && letter.confidence < kSureInFigures);
  }

  // Like characters in a row are easily miscounted.
  bool is_in_run(int at) const {
    const auto is_stroke = [&](int place) { return is_among(code(place), U"Iil1|"); };
    for (int first = at - 2; first <= at; ++first) {
      if (code(first) == code(first + 1) && code(first) == code(first + 2)) return true;
      if (is_stroke(first) && is_stroke(first + 1) && is_stroke(first + 2)) return true;
    }
    return code(at) == 'i' && code(at + 1) == 'i';
  }

  bool has_unfamiliar_rival(const Letter& letter) const {
    return letter.rival_probability > kTrace && letter.rival < drafter_.unfamiliar.size() &&
           drafter_.unfamiliar[letter.rival];
  }

  bool may_miss_one_before(int at) const {
    if (centre(at) - centre(at - 1) > kWidestGap) return true;
    if (at == count_) return line_.missed_at_end > kTrace;
    return letters_[at].missed_probability > (letters_[at].missed == ' ' ? drafter_.likely_space : kTrace);
  }

  bool is_beside_doubtful_gap(int at) const {
    return may_miss_one_before(at) || may_miss_one_before(at + 1) || is_weak_space(at - 1) ||
           is_weak_space(at + 1);
  }

  const DraftLine& line_;
  const std::span<const Letter> letters_;
  const int count_;
  const Drafter& drafter_;
};

void doubt_the_unsure(std::vector<Word>& words) {
  double plain = 0, unsure = 0;
  for (const Word& word : words) {
    if (word.kind == Word::plain) plain += 1, unsure += word.least_sure < kSureInWords;
  }
  const bool degraded = unsure > std::max(kSomeWords, kDegradedShare * plain);
  const float needed[] = {kSureInFigures, kSureInChinese, degraded ? kSureIfDegraded : kSureInWords};
  for (Word& word : words) word.doubtful |= word.least_sure < needed[word.kind];
}

// Of the words that passed, those whose possible stand-ins are least sure.
void choose_audit(std::vector<Word>& words) {
  std::vector<Word*> passed;
  for (Word& word : words) {
    if (!word.doubtful && 1 - word.least_sure_stand_in > kTrace) passed.push_back(&word);
  }
  std::ranges::stable_sort(passed, {}, &Word::least_sure_stand_in);
  passed.resize(std::min(passed.size(), kAudited + words.size() / kAuditedOneIn));
  for (Word* word : passed) word->place.audited = true;
}

}  // namespace

std::vector<Passage> doubtful_passages(std::span<const DraftLine> lines, const Drafter& drafter) {
  std::vector<Word> words;
  for (int at = 0; at < std::ssize(lines); ++at) LineJudge(lines[at], drafter).add_words(at, words);
  doubt_the_unsure(words);
  choose_audit(words);
  std::vector<Passage> passages;
  bool follows_one = false;
  for (const Word& word : words) {
    const bool is_chosen = word.doubtful || word.place.audited;
    if (is_chosen && follows_one && passages.back().line == word.place.line) {
      passages.back().stop = word.place.stop;
      passages.back().audited &= word.place.audited;
    } else if (is_chosen) {
      passages.push_back(word.place);
    }
    follows_one = is_chosen;
  }
  return passages;
}

}  // namespace fleetocr
