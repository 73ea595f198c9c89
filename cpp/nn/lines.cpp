#include "nn/lines.h"

#include <algorithm>
#include <memory>

#include "image/resample.h"
#include "nn/schedule.h"
#include "parallel/pool.h"
#include "require.h"

namespace fleetocr {
namespace {

// One thread's memory, which is not cleared and only ever grows.
class Room {
 public:
  std::byte* take(size_t bytes) {
    if (bytes > size_) memory_.reset(new std::byte[bytes]), size_ = bytes;
    return memory_.get();
  }

 private:
  std::unique_ptr<std::byte[]> memory_;
  size_t size_ = 0;
};

std::vector<Frame> read_crop(const Network& network, const CtcHead& head, const PixelView& pixels,
                             const Crop& crop, CropForm form, int threads, Room& room) {
  const Schedule schedule(network, form.height, std::max(crop.width, form.least_width), threads);
  const Map in = schedule.input(), out = schedule.output();
  require(in.channels == 3 && out.height == 1 && out.channels == head.inputs(),
          "the network does not read lines");
  const size_t row = size_t{3} * in.width, inputs = row * in.height,
               outputs = size_t{1} * out.width * out.channels;
  std::byte* const memory = room.take((inputs + outputs) * sizeof(float) + schedule.workspace_bytes());
  float *const input = reinterpret_cast<float*>(memory), *const features = input + inputs;
  if (crop.width < in.width) std::fill_n(input, inputs, 0.0f);
  warp_normalize(pixels, crop.quad,
                 {memory,
                  in.height,
                  crop.width,
                  3,
                  static_cast<ptrdiff_t>(row * sizeof(float)),
                  3 * sizeof(float),
                  sizeof(float),
                  {form.scale, form.scale, form.scale},
                  {form.offset, form.offset, form.offset},
                  true});
  schedule.run(input, features, reinterpret_cast<std::byte*>(features + outputs));
  std::vector<Frame> frames(out.width);
  head.run(features, out.width, threads, frames.data());
  return frames;
}

}  // namespace

std::vector<std::vector<Frame>> read_crops(const Network& network, const CtcHead& head,
                                           const PixelView& pixels, std::span<const Crop> crops,
                                           CropForm form, int threads) {
  require(threads >= 1, "the thread count is out of range");
  const int count = static_cast<int>(crops.size());
  std::vector<std::vector<Frame>> frames(count);
  std::vector<Room> rooms(threads);
  // A crop that is much wider than all the later ones together would keep threads waiting, so they share it.
  int64_t columns = 0;
  for (const Crop& crop : crops) columns += crop.width;
  int shared = 0;
  for (; shared < count && 2 * int64_t{crops[shared].width} > 3 * (columns - crops[shared].width); ++shared) {
    frames[shared] = read_crop(network, head, pixels, crops[shared], form, threads, rooms[0]);
    columns -= crops[shared].width;
  }
  parallel_for(count - shared, threads, [&](int at, int slot) {
    frames[shared + at] = read_crop(network, head, pixels, crops[shared + at], form, 1, rooms[slot]);
  });
  return frames;
}

}  // namespace fleetocr
