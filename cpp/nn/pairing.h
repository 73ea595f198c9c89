// Weights for Winograd's inner product (1968), which takes one multiply and two adds for two products:
//
//   (x + v)(y + w) = (x w + y v) + x y + v w
//
// Here x and y are codes, and w and v their weights. The term x y is the same for every output, and v w for
// every pixel. It gives the same sums as plain products, and pays where adders idle beside the multipliers.
#pragma once

#include <cstdint>

namespace fleetocr {

// A paired weight is clamped to this size and shifted by it, so that its sum with a code fits a byte. What
// the clamp takes from the few outliers is multiplied apart, with codes that are picked from a window.
constexpr int kPairShift = 64, kOutlierWindow = 64;

// The weights of two or three panels, in rows that have four bytes for each output:
// - the sum of (v + kPairShift)(w - kPairShift), as an int32;
// - for each step v + kPairShift, w - kPairShift and plain weights;
// - the plain weights that are left;
// - for each window, the places of outliers in it and their excess.
struct PairedColumn {
  int panels, bytes, windows;
};

// A step pairs four inputs with the next four. It also multiplies four plainly, which keeps multipliers and
// adders equally busy. The first 8 * steps inputs are the paired ones.
struct Pairing {
  int steps;
  const PairedColumn* columns;
  // The first input of each window, column after column.
  const int32_t* windows;
};

}  // namespace fleetocr
