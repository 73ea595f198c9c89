#include "text/alignment.h"

#include <algorithm>
#include <array>
#include <limits>

namespace fleetocr {
namespace {

// In heights of a capital: how far a letter's frames usually lie from its ink, and its width from the usual.
constexpr float kPlaceSpread = 0.25f, kWidthSpread = 0.3f;
// The costs, in squares of those spreads, of letters that touch, of a letter in pieces, of a piece without a
// letter, and of a letter without ink.
constexpr float kTouching = 0.5f, kTouchingAcrossSpace = 8, kBroken = 1, kUnclaimed = 5, kInkless = 5;
// Points, dashes, and one more of a run of like digits are often passed over.
constexpr float kOftenMissed = 2.2f;
// A letter breaks into at most this many pieces, with cracks about this wide.
constexpr int kMostPieces = 4;
constexpr float kCrack = 0.15f;
// Before a piece, the count of letters lies within this many of what their frames say.
constexpr int kSlack = 2;

struct Shape {
  int letter;
  float centre, width;
  bool in_pieces;
  // The cost of touching the letter before it.
  float touching;
};

// The cheapest way to match so many pieces with so many letters, and the counts that it came from.
struct Step {
  float cost = std::numeric_limits<float>::infinity();
  int pieces = 0, letters = 0;
};

float square(float value) { return value * value; }

// Shares the ink out among the letters by their usual widths.
template <class Visit>
float share_out(std::span<const Shape> shapes, Extent ink, Visit visit) {
  float usual = 0;
  for (const Shape& shape : shapes) usual += shape.width;
  const float scale = ink.width() / usual;
  for (const Shape& shape : shapes) {
    const float left = ink.left;
    ink.left += scale * shape.width;
    visit(shape, Extent{left, ink.left, ink.bottom, ink.top});
  }
  return usual;
}

float cost_of(std::span<const Shape> shapes, const Extent& ink) {
  float cost = -shapes.front().touching;
  const float usual = share_out(shapes, ink, [&](const Shape& shape, const Extent& part) {
    cost += shape.touching + square((shape.centre - part.centre()) / kPlaceSpread);
  });
  return cost + square((ink.width() - usual) / kWidthSpread) / shapes.size();
}

Extent joined(const Extent& first, const Extent& last) {
  return {first.left, last.right, std::min(first.bottom, last.bottom), std::max(first.top, last.top)};
}

}  // namespace

std::vector<Mark> align(const LineInk& ink, std::span<const Letter> letters) {
  std::vector<Shape> shapes;
  for (int at = 0; at < std::ssize(letters); ++at) {
    const char32_t code = letters[at].code;
    if (code == ' ' || code == '_') continue;
    const float space = at > 0 && letters[at - 1].code == ' ' ? letters[at - 1].confidence : 0;
    shapes.push_back({at, ink.centre_of(letters[at]), usual_width(code), is_among(code, U"\"%“”…«»"),
                      kTouching + kTouchingAcrossSpace * space});
  }
  const auto& pieces = ink.pieces;
  const int piece_count = std::ssize(pieces), count = std::ssize(shapes);
  if (pieces.empty()) return {};

  std::vector<int> expected(piece_count + 1, count);
  expected[0] = 0;
  for (int at = 1, before = 0; at < piece_count; ++at) {
    while (before < count && shapes[before].centre < (pieces[at - 1].right + pieces[at].left) / 2) ++before;
    expected[at] = before;
  }
  std::vector<std::array<Step, 2 * kSlack + 1>> steps(piece_count + 1);
  const auto step = [&](int used, int read) -> Step& { return steps[used][read - expected[used] + kSlack]; };
  const auto least = [&](int used) { return std::max(0, expected[used] - kSlack); };
  const auto most = [&](int used) { return std::min(count, expected[used] + kSlack); };
  const auto code_of = [&](int read) { return letters[shapes[read].letter].code; };
  step(0, 0).cost = 0;
  for (int used = 0; used <= piece_count; ++used) {
    for (int read = least(used); read <= most(used); ++read) {
      const float so_far = step(used, read).cost;
      const auto offer = [&](int to_used, int to_read, float known, auto more) {
        if (to_used > piece_count || to_read < least(to_used) || to_read > most(to_used)) return;
        Step& to = step(to_used, to_read);
        if (so_far + known >= to.cost) return;
        if (const float cost = so_far + known + more(); cost < to.cost) to = {cost, used, read};
      };
      const auto match = [&](int to_used, int to_read, float known) {
        offer(to_used, to_read, known, [&] {
          return cost_of(std::span(shapes).subspan(read, to_read - read),
                         joined(pieces[used], pieces[to_used - 1]));
        });
      };
      offer(used, read + 1, kInkless, [] { return 0.0f; });
      if (used == piece_count) continue;
      const bool one_more = read > 1 && used > 1 && is_digit(code_of(read - 1)) &&
                            code_of(read - 1) == code_of(read - 2) &&
                            pieces[used].is_like(pieces[used - 1]) && pieces[used].is_like(pieces[used - 2]);
      offer(used + 1, read,
            one_more || pieces[used].top - pieces[used].bottom < kLowestLetter ? kOftenMissed : kUnclaimed,
            [] { return 0.0f; });
      for (int to = std::max(read + 1, least(used + 1)); to <= most(used + 1); ++to) match(used + 1, to, 0);
      float broken = 0;
      for (int last = used + 1; last < std::min(piece_count, used + kMostPieces) && read < count; ++last) {
        broken += kBroken + square((pieces[last].left - pieces[last - 1].right) / kCrack);
        match(last + 1, read + 1, shapes[read].in_pieces ? 0 : broken);
      }
    }
  }

  std::vector<Mark> marks;
  for (int used = piece_count, read = count; used > 0 || read > 0;) {
    const Step from = step(used, read);
    const size_t first = marks.size();
    if (from.letters == read) {
      marks.push_back({-1, pieces[from.pieces]});
    } else if (const Shape& shape = shapes[from.letters]; from.pieces == used) {
      const Extent guess{shape.centre - shape.width / 2, shape.centre + shape.width / 2, 0, 1};
      marks.push_back({shape.letter, guess, shape.centre, false, false});
    } else {
      const Extent whole = joined(pieces[from.pieces], pieces[used - 1]);
      const int sharing = read - from.letters;
      share_out(std::span(&shape, sharing), whole, [&](const Shape& one, const Extent& part) {
        const float cell = whole.left + whole.width() * (&one - &shape + 0.5f) / sharing;
        marks.push_back({one.letter, part, cell, sharing == 1});
      });
    }
    std::reverse(marks.begin() + first, marks.end());
    used = from.pieces, read = from.letters;
  }
  std::reverse(marks.begin(), marks.end());
  return marks;
}

}  // namespace fleetocr
