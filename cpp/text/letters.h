// What most typefaces agree on about the shapes of characters. Lengths are in heights of a capital.
#pragma once

#include <string_view>

namespace fleetocr {

// A character that a recogniser read. Places are fractions of the way along its line's quad.
struct Letter {
  char32_t code;
  float confidence, start, end;
  // Of a space, and of the likeliest other character, in the frames before it that gave none.
  float space_probability = 0;
  char32_t missed = 0;
  float missed_probability = 0;
  // What else it might be.
  char32_t rival = 0;
  float rival_probability = 0;
};

// Points and dashes are lower.
constexpr float kLowestLetter = 0.4f;
constexpr float kLongestHyphen = 0.58f;

inline bool is_among(char32_t code, std::u32string_view codes) { return codes.find(code) != codes.npos; }
inline bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }
inline bool is_capital(char32_t code) { return code >= 'A' && code <= 'Z'; }
inline bool is_small(char32_t code) { return code >= 'a' && code <= 'z'; }
// Of Latin, Greek or Cyrillic.
inline bool is_letter(char32_t code) {
  return is_capital(code) || is_small(code) || (code >= 0xc0 && code < 0x530);
}
inline bool is_alphanumeric(char32_t code) { return is_digit(code) || is_letter(code); }
// From Hebrew to Thai and Hangul, and from the CJK radicals on, gaps say little about spaces.
inline bool is_spaced(char32_t code) { return code < 0x530 || (code >= 0x1e00 && code < 0x2e80); }

inline bool stands_on_baseline(char32_t code) {
  return code < 128 && is_alphanumeric(code) && !is_among(code, U"fgjpqyJQ");
}
inline bool is_tall(char32_t code) { return is_digit(code) || is_capital(code) || is_among(code, U"bdhkl"); }

inline float usual_width(char32_t code) {
  if (is_among(code, U".,:;'|!`‘’·")) return 0.18f;
  if (is_among(code, U"iljI")) return 0.25f;
  if (is_among(code, U"()[]{}1ftr-/\\\"*J“”")) return 0.42f;
  if (is_among(code, U"mwMW@%—…")) return 1.1f;
  if (!is_spaced(code)) return 1.2f;
  return is_capital(code) ? 0.82f : 0.65f;
}

}  // namespace fleetocr
