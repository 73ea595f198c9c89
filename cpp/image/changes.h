// What differs between the frames of a sequence, cell by cell.
#pragma once

#include "image/views.h"
#include "simd/targets.h"

namespace fleetocr {

// Cells are low, so that they tell a line from the one under it.
constexpr int kChangeCellWidth = 8, kChangeCellHeight = 2;
// A cell that is lighter or darker throughout by no more than this shows nothing new.
constexpr int kEvenChange = 8;

// Rows of pixels with no gaps. A map of its cells is dense too, and has one for each part of a cell.
struct FramePixels {
  uint8_t* data;
  int height, width, channels;
};

// How far right and down a reference is moved before it is used.
struct Shift {
  int x, y;
};

// Copies a picture to a frame of its shape, and tells whether that changed the frame.
bool refresh_frame(const PixelView& from, const FramePixels& to);

// For each cell, the widest range in any channel of the means of 2 x 2 pixels: those of the frame if there
// is no reference, or else of the differences. It is 0 only if they are even, and 255 off the reference.
void measure_cells(const FramePixels& frame, const uint8_t* reference, Shift shift, uint8_t* cells);

// Copies the chosen cells of a frame from another of the same shape, as far as that reaches.
void copy_cells(const uint8_t* from, Shift shift, const bool* chosen, const FramePixels& to);

// clang-format off
FLEETOCR_PER_ISA(
  void pack_row(const PixelView& from, int y, uint8_t* to);

  // One row of cells, from kChangeCellHeight + 1 rows of differences, each one pixel longer than its cells.
  // `scratch` holds two more such rows.
  void measure_cell_row(const int16_t* rows, ptrdiff_t row_stride, int channels, int count, bool with_level,
                        int16_t* scratch, uint8_t* cells);

  void subtract_bytes(const uint8_t* a, const uint8_t* b, ptrdiff_t count, int16_t* out);
)
// clang-format on

}  // namespace fleetocr
