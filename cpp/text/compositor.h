// A line set again from its reading and its ink.
#pragma once

#include "text/spacing.h"

namespace fleetocr {

// In heights of a capital. Ink this near to a word is part of it.
constexpr float kNear = 0.6f;

// No character of `barred` is added.
std::vector<Letter> set_again(const LineInk& ink, std::span<const Letter> letters,
                              std::span<const Mark> marks, std::u32string_view barred, const Face& face);

}  // namespace fleetocr
