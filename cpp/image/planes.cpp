#include "image/planes.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "image/filter.h"
#include "image/rows.h"
#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr ptrdiff_t kFloat = sizeof(float);

std::unique_ptr<float[]> scratch(size_t count) { return std::unique_ptr<float[]>(new float[count]); }

// One plane's rows as plain runs of floats: in place where they are that, else through a buffer.
class Rows {
 public:
  Rows(const PlaneStack& stack, ptrdiff_t plane)
      : stack_(stack),
        data_(stack.data + plane / stack.channels * stack.batch_stride +
              plane % stack.channels * stack.channel_stride) {
    const bool aligned = (reinterpret_cast<uintptr_t>(data_) | stack.row_stride) % kFloat == 0;
    if (!aligned || stack.column_stride != kFloat) buffer_ = scratch(2 * static_cast<size_t>(stack.width));
  }

  // Valid until the row after next is asked for.
  float* row(int y) {
    return buffer_ ? buffer_.get() + (y & 1 ? stack_.width : 0) : reinterpret_cast<float*>(start(y));
  }

  const float* read(int y) {
    if (buffer_) copy_to(y, row(y));
    return row(y);
  }

  void copy_to(int y, float* __restrict to) const {
    const std::byte* const from = start(y);
    const auto copy = [&, width = stack_.width](ptrdiff_t stride) {
      for (ptrdiff_t x = 0; x < width; ++x) std::memcpy(to + x, from + x * stride, kFloat);
    };
    // Constant strides let the compiler vectorise the common views.
    switch (stack_.column_stride) {
      case kFloat:
        return void(std::memcpy(to, from, stack_.width * kFloat));
      case 2 * kFloat:
        return copy(2 * kFloat);
      case -kFloat:
        return copy(-kFloat);
      default:
        return copy(stack_.column_stride);
    }
  }

  // Makes what was written to row(y) part of the plane.
  void commit(int y) {
    if (!buffer_) return;
    const float* const from = row(y);
    for (ptrdiff_t x = 0; x < stack_.width; ++x)
      std::memcpy(start(y) + x * stack_.column_stride, from + x, kFloat);
  }

 private:
  std::byte* start(int y) const { return data_ + y * stack_.row_stride; }

  const PlaneStack& stack_;
  std::byte* const data_;
  std::unique_ptr<float[]> buffer_;
};

// Shares out the rows of all planes, and calls fill(source, target, top, bottom) for each run of them.
template <class Fill>
void for_each_band(const PlaneStack& from, const PlaneStack& to, int threads, Fill fill) {
  const ptrdiff_t rows = to.batch * to.channels * to.height;
  const int tasks = static_cast<int>(std::min<ptrdiff_t>(rows, threads > 1 ? 8 * ptrdiff_t{threads} : 1));
  const ptrdiff_t rows_per_task = (rows + tasks - 1) / tasks;
  parallel_for(tasks, threads, [&](int task, int) {
    const ptrdiff_t end = std::min(rows, (task + 1) * rows_per_task);
    for (ptrdiff_t row = task * rows_per_task; row < end;) {
      const int top = static_cast<int>(row % to.height);
      const int bottom = static_cast<int>(std::min<ptrdiff_t>(to.height, top + end - row));
      Rows source(from, row / to.height), target(to, row / to.height);
      fill(source, target, top, bottom);
      row += bottom - top;
    }
  });
}

bool is_empty(const PlaneStack& stack) {
  return !(stack.batch && stack.channels && stack.height && stack.width);
}

}  // namespace

void pad_hw_end(const PlaneStack& from, const PlaneStack& to, float value, int threads) {
  if (is_empty(to)) return;
  for_each_band(from, to, threads, [&](Rows& source, Rows& target, int top, int bottom) {
    for (int y = top; y < bottom; ++y) {
      float* const row = target.row(y);
      const int kept = y < from.height ? from.width : 0;
      if (kept) source.copy_to(y, row);
      std::fill(row + kept, row + to.width, value);
      target.commit(y);
    }
  });
}

void resize_bilinear(const PlaneStack& from, const PlaneStack& to, int threads) {
  if (is_empty(to)) return;
  if (from.height == to.height && from.width == to.width) return pad_hw_end(from, to, 0, threads);
  const Interpolation across(from.width, to.width), down(from.height, to.height);
  const auto between_rows = FLEETOCR_DISPATCH(interpolate_rows);
  const auto along_row = [&, kernel = FLEETOCR_DISPATCH(interpolate_columns)](const float* row, float* out) {
    kernel(row, from.width, across.first.data(), across.fraction.data(), to.width, out);
  };
  const int next = from.height > 1;

  // The pass along rows costs more, so it runs on whichever side has fewer of them.
  if (to.height <= from.height) {
    for_each_band(from, to, threads, [&](Rows& source, Rows& target, int top, int bottom) {
      const auto blended = scratch(from.width);
      for (int y = top; y < bottom; ++y) {
        const int upper = down.first[y];
        between_rows(source.read(upper), source.read(upper + next), down.fraction[y], from.width,
                     blended.get());
        along_row(blended.get(), target.row(y));
        target.commit(y);
      }
    });
  } else {
    for_each_band(from, to, threads, [&](Rows& source, Rows& target, int top, int bottom) {
      const auto pair = scratch(2 * static_cast<size_t>(to.width));
      const auto resized = [&](int y) { return pair.get() + (y & 1 ? to.width : 0); };
      for (int y = top, unread = down.first[top]; y < bottom; ++y) {
        const int upper = down.first[y];
        for (; unread <= upper + next; ++unread) along_row(source.read(unread), resized(unread));
        between_rows(resized(upper), resized(upper + next), down.fraction[y], to.width, target.row(y));
        target.commit(y);
      }
    });
  }
}

}  // namespace fleetocr
