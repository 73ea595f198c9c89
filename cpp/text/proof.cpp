#include "text/proof.h"

#include <algorithm>
#include <cmath>

#include "text/alignment.h"
#include "text/comb.h"
#include "text/compositor.h"
#include "text/spacing.h"

namespace fleetocr {
namespace {

float unread_share(const LineInk& ink, std::span<const Letter> letters) {
  constexpr float kReach = 0.3f;
  float all = 0, read = 0;
  auto letter = letters.begin();
  for (const Extent& piece : ink.pieces) {
    // Dots and dashes that lead or underline are rightly left out.
    if (piece.top - piece.bottom < kLowestLetter) continue;
    all += piece.width();
    for (float from = piece.left; letter != letters.end(); ++letter) {
      if (letter->code == ' ') continue;
      const float centre = ink.centre_of(*letter),
                  reach = std::max(usual_width(letter->code) / 2 + kReach, ink.height / 2);
      read += std::max(0.0f, std::min(piece.right, centre + reach) - std::max(from, centre - reach));
      from = std::max(from, centre + reach);
      if (from > piece.right) break;
    }
  }
  return all > 0 ? 1 - read / all : 0;
}

// How far the line goes on outside the quad, as fractions of its length. A typewriter's may do so after a
// space.
std::array<float, 2> overhang(const LineInk& ink, const Face& face) {
  if (ink.pieces.empty() || ink.beyond.empty()) return {};
  std::vector<Extent> all = ink.beyond;
  all.insert(all.end(), ink.bars.begin(), ink.bars.end());
  std::ranges::sort(all, {}, &Extent::left);
  float left = ink.pieces.front().left, right = ink.pieces.back().right;
  std::array<float, 2> beyond{};
  // Bars need no second reading, and specks and the dots of leaders deserve none.
  const auto is_mark = [](const Extent& one) {
    return one.top > kLowestLetter && one.width() + one.top - one.bottom > 0.33f;
  };
  for (const Extent& one : all) {
    if (one.right <= right || one.left > right + (face.pitch ? kNear + face.underscore_width : kNear))
      continue;
    right = one.right;
    if (is_mark(one)) beyond[1] = right / ink.length - 1;
  }
  for (auto one = all.rbegin(); one != all.rend(); ++one) {
    if (one->left >= left || one->right < left - kNear) continue;
    left = one->left;
    if (is_mark(*one)) beyond[0] = -left / ink.length;
  }
  return beyond;
}

Face face_as_read(const std::vector<Mark>& marks, std::span<const Letter> letters) {
  std::vector<Sort> sorts;
  for (const Mark& mark : marks) {
    if (mark.letter < 0) continue;
    const bool spaced = mark.letter > 0 && letters[mark.letter - 1].code == ' ';
    // Underscores may lie in a wide gap.
    const bool measured = spaced || sorts.empty() || mark.extent.left - sorts.back().extent.right < kNear;
    sorts.push_back({mark, letters[mark.letter].code, spaced ? 1.0f : 0, measured});
  }
  return face_of(sorts);
}

}  // namespace

Proof proofread(const PixelView& pixels, const float (&quad)[4][2], std::span<const Letter> letters,
                std::u32string_view barred) {
  Strip strip(pixels, quad);
  const bool boxed = find_comb(strip).size() > 1;
  const LineInk ink = find_line_ink(std::move(strip), letters);
  Proof proof{{}, unread_share(ink, letters), {}, boxed};
  const bool spaced = std::ranges::all_of(letters, is_spaced, &Letter::code);
  const bool has_words = std::ranges::any_of(letters, is_alphanumeric, &Letter::code);
  if (ink.pieces.empty() || !spaced || !has_words) return proof;
  const auto marks = align(ink, letters);
  // On a picture or a gradient, it may be the ink that was misread.
  if (std::ranges::count(marks, false, &Mark::inked) > 1 + 0.1f * letters.size()) return {};
  const Face face = face_as_read(marks, letters);
  proof.edges = ink.edges(std::ranges::any_of(
      letters, [](const Letter& one) { return one.code >= 0xc0 && is_letter(one.code); }));
  proof.overhang = overhang(ink, face);
  proof.corrected = set_again(ink, letters, marks, barred, face);
  const auto same = [](const Letter& now, const Letter& before) {
    return now.code == before.code && now.confidence == before.confidence;
  };
  if (std::ranges::equal(proof.corrected, letters, same)) proof.corrected.clear();
  return proof;
}

}  // namespace fleetocr
