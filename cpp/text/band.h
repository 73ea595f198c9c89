// The band, straight or curved, that a blob of soft pixels fills, to a fraction of a pixel.
#pragma once

#include <array>
#include <span>

#include "text/rectangle.h"

namespace fleetocr {

// A pixel's centre, and how much of it is filled: more than 0, and at most 1.
struct Spot {
  float x, y, weight;
};

// How far a band's middle lies from its rectangle's, in thicknesses, at even steps from end to end. They run
// along the longer side, rightwards or downwards, and are positive to the right of that way.
constexpr int kBends = 17;
using Bends = std::array<float, kBends>;

// The rectangle is as thick as the band. The bends of a straight one are all zero.
struct Band {
  Rectangle rectangle;
  Bends bends;
  // In thicknesses: how far its middle strays from straight. Zero if it is too short to tell.
  double stray;
};

// A band is curved if it strays by more than `least_bend`. `spots` must not be empty, and are overwritten.
Band fit_band(std::span<Spot> spots, double least_bend);

}  // namespace fleetocr
