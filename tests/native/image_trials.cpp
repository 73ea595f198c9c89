#include <cmath>
#include <memory>

#include "image/changes.h"
#include "image/planes.h"
#include "image/resample.h"
#include "parity.h"

namespace fleetocr::test {
namespace {

// Buffers end at their last element, so that AddressSanitizer sees any reading past it.
struct Planes {
  Planes(Random& random, int height, int width) {
    const ptrdiff_t step = random.one_of({1, 1, 1, 2, 3, -1}), row = (width - 1) * std::abs(step) + 1;
    values = random.values(2 * height * row);
    stack = {reinterpret_cast<std::byte*>(&values[step < 0 ? row - 1 : 0]),
             1,
             2,
             height,
             width,
             0,
             4 * height * row,
             4 * row,
             4 * step};
  }

  Values values;
  PlaneStack stack;
};

struct Input {
  explicit Input(Random& random) {
    const int height = random.between(1, 70), width = random.between(1, 150),
              channels = random.one_of({1, 3});
    values.resize(height * width * channels);
    view = {reinterpret_cast<std::byte*>(values.data()),
            height,
            width,
            channels,
            4 * width * channels,
            4 * channels,
            4,
            {1, 2, 3},
            {-1, 0, 1},
            random.one_of({false, true})};
  }

  Values values;
  NetworkInput view;
};

Values warp(Random& random, float reach) {
  const Picture picture(random);
  const Input input(random);
  float quad[4][2];
  for (auto& [x, y] : quad) x = random.uniform(-0.1f, 1) * reach, y = random.uniform(-0.1f, 1) * reach;
  if (random.between(0, 1)) {
    quad[1][0] = quad[2][0], quad[1][1] = quad[0][1], quad[3][0] = quad[0][0], quad[3][1] = quad[2][1];
  }
  warp_normalize(picture.view, quad, input.view);
  return input.values;
}

// Each side is kept, halved or anything, as those take different paths.
int other_side(Random& random, int side) {
  return random.one_of({side, (side + 1) / 2, random.between(1, 220)});
}

Values prepare(Random& random) {
  const Picture picture(random);
  const PixelView& view = picture.view;
  const bool keeps_size = random.between(0, 4) == 0;
  const int height = keeps_size ? view.height : other_side(random, view.height);
  const int width = keeps_size ? view.width : other_side(random, view.width);
  const Planes to(random, height + random.between(0, 2), width + random.between(0, 20));
  const ChannelSource sources[] = {{view.channels - 1, 2, -1}, {0, 0.5f, 3}};
  prepare_image(view, sources, height, width, to.stack, 2);
  return to.values;
}

Values follow_changes(Random& random) {
  const Picture picture(random);
  const PixelView& view = picture.view;
  std::vector<uint8_t> pixels(view.height * view.width * view.channels);
  const FramePixels frame{pixels.data(), view.height, view.width, view.channels};
  Values values{static_cast<float>(refresh_frame(view, frame))};
  std::vector<uint8_t> reference = pixels;
  reference[random.between(0, static_cast<int>(reference.size()) - 1)] ^= 64;

  const Shift shift{random.one_of({0, random.between(-210, 210)}),
                    random.one_of({0, random.between(-100, 100)})};
  std::vector<uint8_t> cells(((view.height - 1) / kChangeCellHeight + 1) *
                             ((view.width - 1) / kChangeCellWidth + 1));
  measure_cells(frame, nullptr, {}, cells.data());
  values.insert(values.end(), cells.begin(), cells.end());
  measure_cells(frame, reference.data(), shift, cells.data());
  values.insert(values.end(), cells.begin(), cells.end());

  const auto chosen = std::make_unique<bool[]>(cells.size());
  for (size_t at = 0; at < cells.size(); ++at) chosen[at] = random.between(0, 2);
  copy_cells(reference.data(), shift, chosen.get(), frame);
  values.insert(values.end(), pixels.begin(), pixels.end());
  return values;
}

const Trial trials[] = {
    {"pad_hw_end", 0,
     [](Random& random) {
       const int height = random.between(1, 40), width = random.between(1, 100);
       const Planes from(random, height, width);
       const Planes to(random, height + height % 3, width + random.between(0, 40));
       pad_hw_end(from.stack, to.stack, 7, 2);
       return to.values;
     }},
    {"resize_bilinear", 1e-6f,
     [](Random& random) {
       // Rows of 4 KB are written fewer at a time.
       const int width = random.between(0, 3) ? random.between(1, 100) : 1024, height = random.between(1, 40);
       const Planes from(random, height,
                         random.one_of({width, 2 * width, width / 3 + 1, random.between(1, 300)}));
       const Planes to(random, random.between(1, 70), width);
       resize_bilinear(from.stack, to.stack, 2);
       return to.values;
     }},
    {"prepare_image", 1e-6f, prepare},
    {"changes between frames", 0, follow_changes},
    {"resize_normalize", 1e-5f,
     [](Random& random) {
       const Picture picture(random);
       const Input input(random);
       resize_normalize(picture.view, input.view, random.one_of({false, true}), 2);
       return input.values;
     }},
    {"warp_normalize", 1e-4f, [](Random& random) { return warp(random, random.uniform(0, 150)); }},
    {"warp_normalize, far outside", 1e-4f,
     [](Random& random) { return warp(random, std::pow(10.0f, random.uniform(3, 38))); }},
};

}  // namespace
}  // namespace fleetocr::test
