// Rectangles at any angle, fitted around pixels.
#pragma once

#include <array>

#include "text/components.h"

namespace fleetocr {

struct Point {
  double x, y;
};

struct Rectangle {
  Point centre;
  Point across;  // The unit vector along the width: of the four sides' directions, the nearest to +x.
  double width, height;

  // Clockwise from the top left, as its own axes define it.
  std::array<Point, 4> corners() const;
};

// These enclose the pixels' indices, so one pixel gives a rectangle of no size. `runs` must not be empty.
Rectangle upright_rectangle(const Runs& runs);
Rectangle minimum_area_rectangle(const Runs& runs);

}  // namespace fleetocr
