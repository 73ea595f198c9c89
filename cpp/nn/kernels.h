// The layers' arithmetic, and the plain data that it works on. Maps are float32, channels last.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nn/pairing.h"
#include "simd/targets.h"
#include "text/ctc.h"

namespace fleetocr {

// A convolution takes this many pixels through all its matrices at once, so hidden layers stay in cache.
constexpr int kTilePixels = 48;
// Pixels in a register tile.
constexpr int kBlockPixels = 6;
// The overlapping windows of this many pixels of a row share a range, so that their inputs are rounded once.
constexpr int kGroupPixels = 12;
// Weights are packed in panels of this many outputs, one layout for every instruction set.
constexpr int kPanel = 16;
// Activations are quantised to 7 bits, so AVX2 can sum in 16 bits and NEON can take them as signed.
constexpr int kMaxCode = 127;
// AVX2 sums this many inputs in two 16-bit halves before it widens. Matrix checks that they fit.
constexpr int kNarrowRun = 32;
// Inputs are padded to a multiple of this.
constexpr int kDepthStep = 16;
// The most runs of adjacent inputs that make up one patch.
constexpr int kMaxRuns = 9;
// The most channels of one attention head.
constexpr int kMaxHeadSize = 16;
// Kernels may read this many floats past a row. What they find there never reaches a result.
constexpr int kSlack = 64;
constexpr int kCacheLine = 64;

// Row y starts at data + (y % rows_held) * row_stride. Zeros lie on both sides of it, as far as a window
// reaches.
struct Map {
  float* data;
  ptrdiff_t row_stride;
  int rows_held, height, width, channels;
};

// Pixels of some columns of a map, counted row by row. Only a merge gets parts of rows.
struct Span {
  ptrdiff_t begin, end;
  int first_column = 0, columns = 1;
};

struct Axis {
  int size = 1, stride = 1, dilation = 1, pad_before = 0, pad_after = 0;
};

struct Window {
  Axis y, x;
};

struct Activation {
  enum Kind { none, clamp, gelu, sigmoid, swish, hard_swish } kind = none;
  // Of a clamp.
  float low = 0, high = 0;
  // A hard swish is multiplied by one, and the other is added.
  float gain = 1, offset = 0;
};

// activation(weights * input + bias). Exactly one of `floats` and `bytes` is set.
struct Weights {
  int inputs, outputs;
  int depth;               // inputs, rounded up to kDepthStep
  int width;               // outputs, rounded up to kPanel
  const float* floats;     // [width / kPanel][inputs][kPanel]
  const int8_t* bytes;     // [width / kPanel][depth / 4][kPanel][4]
  const float* scales;     // what one step of each output's bytes is worth
  const float* byte_sums;  // of each output, to take the activations' zero point back out
  const float* bias;
  Activation activation;
  // If set, `bytes` holds its columns instead.
  const Pairing* pairing;
};

// Memory of one thread, for one tile.
struct Scratch {
  // `depth + kSlack` for each pixel.
  uint8_t* codes;
  // `width` for each pixel.
  float* hidden[2];
  // For the results of a pixel that only fills up a block.
  float* unwanted;
  // For a register tile that AVX2 keeps in memory.
  float* sums;
};

// A group's codes: each run of its windows is one stretch, and the stretches start `run_bytes` apart.
struct GroupLayout {
  int run_bytes;
  // Of every fourth input of a pixel, from its first.
  const int32_t* offsets;
};

// A window of `input`, through a chain of matrices. If they are set, `addend` is added before the first
// activation and `residual` after the last.
struct Convolution {
  Map input, output;
  const Map *addend, *residual;
  Window window;
  const Weights* chain;
  int chain_length;
  // As long as the inputs of a group.
  const float* zero_row;
  // Without offsets, each pixel has a range of its own.
  GroupLayout groups;
};

// The inputs of a square of 2x2 pixels are mixed into this many parts.
constexpr int kParts = 16;

// A padded 3x3 convolution, with an int8 matrix for each part. The first one's activation follows their sum.
struct Winograd {
  Map input, output;
  const Weights* parts;
  const float* zero_pixel;
};

// Writes or adds `input`, enlarged `zoom` times and scaled by `gate` if set, to some channels of an output.
struct Placement {
  Map input;
  const float* gate;
  int zoom, first_channel;
  bool accumulate;
};

// The CTC head looks at this many classes of this many frames at a time.
constexpr int kClassBatch = 256, kFrameBatch = 24;

// Classes that most lines have no use for. A batch of frames skips them if, in each frame, a plain class
// leads a sample of them by more than `lead` of its standard deviations. The first `plain` classes and the
// space are plain.
struct RareClasses {
  int first = 0, end = 0, plain = 0;
  float lead = 0;
};

FLEETOCR_PER_ISA(
    // Whether `convolve` takes weights in the form of pairing.h.
    bool takes_pairs(); void convolve(const Convolution& layer, Span span, Scratch scratch);
    // The span starts at an even row and column, and so it ends unless the map does.
    void winograd(const Winograd& layer, Span span, Scratch scratch);
    // `weights` has an input for each tap. Horizontal sizes 3, 5 and 7 at stride 1, and 3 at stride 2.
    void depthwise(Map input, Map output, Window window, const Weights& weights, Span span);
    // Each pixel's channels get a mean of 0 and a variance of 1, and then `weights`, which has one input.
    void normalize(Map input, Map output, const Weights& weights, float epsilon, Span span);
    // Each pixel of `input` holds its queries, keys and values, and attends to its whole row.
    void attend(Map input, Map output, int heads, Span span);
    void pool(Map input, Map output, Window window, bool average, Span span);
    void average_rows(Map input, Map output, Span rows);
    void place(const Placement& placement, Map output, Span span);
    void enlarge_twice(Map input, Map output, Span span);
    void depth_to_space(Map input, Map output, int zoom, int trim, Span span);
    // `bias` replaces the weights' own, and is -infinity for a barred class and for padding.
    void project_frames(const float* features, const Weights& weights, const float* bias, RareClasses rare,
                        Span frames, Scratch scratch, Frame* summaries);)

}  // namespace fleetocr
