// From quads of a picture to their CTC frames, with nothing for Python to do between one and the next.
#pragma once

#include <span>
#include <vector>

#include "image/views.h"
#include "nn/ctc_head.h"
#include "nn/network.h"

namespace fleetocr {

struct Crop {
  float quad[4][2];
  int width;
};

// How a network takes a crop: in BGR as level * scale + offset, and padded with zeros to `least_width`.
struct CropForm {
  int height, least_width;
  float scale, offset;
};

// Threads take the crops in order. Results do not depend on how many there are.
std::vector<std::vector<Frame>> read_crops(const Network& network, const CtcHead& head,
                                           const PixelView& pixels, std::span<const Crop> crops,
                                           CropForm form, int threads);

}  // namespace fleetocr
