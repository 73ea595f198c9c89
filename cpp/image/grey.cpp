#include "image/grey.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "image/resample.h"

namespace fleetocr {
namespace {

// A level is the mean of a few whole pixels about this far apart. Finer levels are interpolated.
constexpr double kSpacing = 1.5;
constexpr int kMostEachWay = 3;

int pixels_for(double step) {
  return static_cast<int>(std::min<double>(std::ceil(step / kSpacing), kMostEachWay));
}

template <int kAcross>
void average(const uint8_t* const* rows, int down, const ptrdiff_t* offsets, int columns, float* out) {
  const float share = 1.0f / static_cast<float>(kAcross * down);
  const auto fill = [&]<int kDown> {
    for (int x = 0; x < columns; ++x, offsets += kAcross) {
      int sum = 0;
      for (int i = 0; i < kAcross * kDown; ++i) sum += rows[i / kAcross][offsets[i % kAcross]];
      out[x] = static_cast<float>(sum) * share;
    }
  };
  down == 2 ? fill.template operator()<2>() : fill.template operator()<3>();
}

// The quad counts as a parallelogram, so every row has the same offsets. False if it is too fine for that, or
// does not fit in the picture.
bool warp_coarsely(const PixelView& pixels, const float (&quad)[4][2], int rows, int columns, float* out,
                   ptrdiff_t row_stride) {
  const int sizes[] = {pixels.width, pixels.height};
  const ptrdiff_t strides[] = {pixels.pixel_stride, pixels.row_stride};
  double along[2], below[2];
  for (const int axis : {0, 1}) {
    const double first = quad[2][axis] - double{quad[0][axis]},
                 second = quad[1][axis] - double{quad[3][axis]};
    along[axis] = (first + second) / 2, below[axis] = (first - second) / 2;
    if (std::abs(below[axis]) + 2 > sizes[axis]) return false;
  }
  const int across = pixels_for(std::hypot(along[0], along[1]) / columns),
            down = pixels_for(std::hypot(below[0], below[1]) / rows);
  if (across < 2 || down < 2) return false;

  std::vector<ptrdiff_t> offsets(static_cast<size_t>(columns) * across),
      shifts(static_cast<size_t>(rows) * down);
  ptrdiff_t middle = pixels.channels / 2 * pixels.channel_stride;
  for (const int axis : {0, 1}) {
    const double start = (quad[0][axis] + double{quad[3][axis]}) / 2, step = along[axis] / offsets.size();
    const double centre = std::clamp<double>(start + along[axis] / 2, 0, sizes[axis]);
    const double fraction = centre - std::floor(centre);
    int least = 0, most = 0;
    for (size_t i = 0; i < shifts.size(); ++i) {
      const int shift =
          static_cast<int>(std::floor(fraction + below[axis] * ((i + 0.5) / shifts.size() - 0.5)));
      least = std::min(least, shift), most = std::max(most, shift), shifts[i] += shift * strides[axis];
    }
    const double first = start + step / 2 - fraction + 0.5, lowest = -least, highest = sizes[axis] - 1 - most;
    for (int i = 0; i < std::ssize(offsets); ++i) {
      offsets[i] += static_cast<int>(std::clamp(first + i * step, lowest, highest)) * strides[axis];
    }
  }
  for (int y = 0; y < rows; ++y) {
    const uint8_t* starts[kMostEachWay];
    for (int i = 0; i < down; ++i) starts[i] = pixels.data + middle + shifts[y * down + i];
    (across == 2 ? average<2> : average<3>)(starts, down, offsets.data(), columns, out + y * row_stride);
  }
  return true;
}

}  // namespace

void warp_grey(const PixelView& pixels, const float (&quad)[4][2], int rows, int columns, float* out,
               ptrdiff_t row_stride) {
  if (warp_coarsely(pixels, quad, rows, columns, out, row_stride)) return;
  constexpr ptrdiff_t kFloat = sizeof(float);
  warp_normalize(pixels, quad,
                 {reinterpret_cast<std::byte*>(out),
                  rows,
                  columns,
                  1,
                  row_stride * kFloat,
                  kFloat,
                  kFloat,
                  {1},
                  {},
                  false});
}

}  // namespace fleetocr
