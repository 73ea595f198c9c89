#include "nn/network.h"

#include <algorithm>

#include "require.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr int kMaxChannels = 1 << 16;
constexpr int kMaxReach = 64;
constexpr Axis kNeighbours{.size = 3, .pad_before = 1, .pad_after = 1};

void check(Window window) {
  for (const Axis& axis : {window.y, window.x}) {
    const auto within = [](int value, int least, int most) { return least <= value && value <= most; };
    require(within(axis.size, 1, kMaxRuns) && within(axis.stride, 1, kMaxReach) &&
                within(axis.dilation, 1, kMaxReach),
            "a window's size, stride or dilation is out of range");
    const int reach = (axis.size - 1) * axis.dilation;
    require(within(axis.pad_before, 0, reach) && within(axis.pad_after, 0, reach),
            "a window's padding is out of range");
  }
}

void check_undilated(Window window) {
  check(window);
  require(window.y.dilation == 1 && window.x.dilation == 1, "this layer cannot be dilated");
}

void check_zoom(int zoom) { require(zoom >= 1 && zoom <= kMaxReach, "a zoom is out of range"); }

// The memory behind a GroupLayout. Products take four adjacent codes at a time, so only runs of whole fours
// are grouped.
struct GroupPlan {
  int run_bytes, bytes = 0;
  std::vector<int32_t> offsets;

  GroupPlan(Window window, int channels, const Weights& weights) {
    const int run = window.x.dilation == 1 ? window.x.size * channels : channels;
    run_bytes = static_cast<int>(round_up((kGroupPixels - 1) * window.x.stride * channels + run, kSlack));
    if (!weights.bytes || weights.inputs == channels || run % 4 != 0) return;
    bytes = weights.inputs / run * run_bytes;
    offsets.resize(weights.depth / 4);
    for (int k = 0; k < weights.inputs; k += 4) offsets[k / 4] = k / run * run_bytes + k % run;
  }
};

}  // namespace

// Layers read a copy of the input, which has the margins and slack that the caller's array lacks.
Network::Network(int input_channels) {
  add({{}, input_channels, 0, nullptr});
  add({{{0}}, input_channels, 1, [](const Map* in, Map out, Span span, Scratch) {
         FLEETOCR_DISPATCH(place)({in[0], nullptr, 1, 0, false}, out, span);
       }});
}

int Network::channels_of(int source) const {
  require(source >= kInput && source < static_cast<int>(layers_.size()),
          "a layer reads one that does not exist");
  return layers_[source].channels;
}

int Network::add(Layer layer) {
  require(layer.channels >= 1 && layer.channels <= kMaxChannels, "a layer's channel count is out of range");
  layers_.push_back(std::move(layer));
  return static_cast<int>(layers_.size()) - 1;
}

int Network::add_convolution(int source, Window window, std::vector<Matrix> chain,
                             std::optional<int> residual, std::optional<int> addend) {
  check(window);
  require(window.x.dilation == 1 || window.y.size * window.x.size <= kMaxRuns,
          "a dilated window is too large");
  require(!chain.empty(), "a convolution needs a matrix");
  int channels = channels_of(source) * window.y.size * window.x.size;
  size_t products = 0;
  std::vector<Weights> weights;
  for (Matrix& matrix : chain) {
    // The codes of a wider window may not be adjacent.
    const bool is_pointwise = !weights.empty() || window.y.size * window.x.size == 1;
    if (is_pointwise && FLEETOCR_DISPATCH(takes_pairs)()) matrix = matrix.paired();
    const Weights& next = weights.emplace_back(matrix.weights());
    require(next.inputs == channels, "a matrix does not fit its input");
    channels = next.outputs;
    products += static_cast<size_t>(next.inputs) * next.outputs;
    scratch_.make_room(next.depth, next.width);
  }
  std::vector<Operand> operands{{.source = source, .window = window, .reads_margin = true}};
  if (addend) {
    require(channels_of(*addend) == weights[0].outputs, "an addend does not fit its layer");
    operands.push_back({*addend});
  }
  if (residual) {
    require(channels_of(*residual) == channels, "a residual does not fit its layer");
    operands.push_back({*residual});
  }
  const GroupPlan groups(window, channels_of(source), weights[0]);
  // Each block of a tile may start a group.
  scratch_.make_room(groups.bytes / kBlockPixels, 0);
  const std::vector<float> zeros(groups.run_bytes + kSlack);
  // Chosen now, as the form of the weights was.
  const auto kernel = FLEETOCR_DISPATCH(convolve);
  const auto run = [=, owners = chain](const Map* in, Map out, Span span, Scratch scratch) {
    const Convolution layer{
        .input = in[0],
        .output = out,
        .addend = addend ? in + 1 : nullptr,
        .residual = residual ? in + 1 + addend.has_value() : nullptr,
        .window = window,
        .chain = weights.data(),
        .chain_length = static_cast<int>(weights.size()),
        .zero_row = zeros.data(),
        .groups = {groups.run_bytes, groups.offsets.empty() ? nullptr : groups.offsets.data()}};
    kernel(layer, span, scratch);
  };
  return add({operands, channels, products / 32, run, groups.offsets.empty() ? 1 : kGroupPixels});
}

int Network::add_winograd(int source, std::vector<Matrix> parts) {
  require(parts.size() == kParts, "a square needs a matrix for each part");
  const int channels = channels_of(source), outputs = parts[0].weights().outputs;
  std::vector<Weights> weights;
  for (Matrix& matrix : parts) {
    if (FLEETOCR_DISPATCH(takes_pairs)()) matrix = matrix.paired();
    const Weights& next = weights.emplace_back(matrix.weights());
    require(next.bytes && next.inputs == channels && next.outputs == outputs,
            "a part does not fit its layer");
  }
  scratch_.make_room(kParts * weights[0].depth, kParts * std::max(weights[0].depth, weights[0].width));
  const std::vector<float> zeros(channels);
  const auto kernel = FLEETOCR_DISPATCH(winograd);
  return add({.operands = {{source, {kNeighbours, kNeighbours}}},
              .channels = outputs,
              .cost = static_cast<size_t>(channels) * outputs * kParts / 4 / 32,
              .run =
                  [=, owners = parts](const Map* in, Map out, Span span, Scratch scratch) {
                    kernel({in[0], out, weights.data(), zeros.data()}, span, scratch);
                  },
              .grain = 2,
              .square = 2});
}

int Network::add_depthwise(int source, Window window, Matrix taps) {
  check_undilated(window);
  const Weights& weights = taps.weights();
  const int size = window.x.size, stride = window.x.stride;
  require((stride == 1 && (size == 3 || size == 5 || size == 7)) || (stride == 2 && size == 3),
          "no depthwise kernel has this size and stride");
  require(weights.floats && weights.outputs == channels_of(source) && weights.inputs == window.y.size * size,
          "depthwise weights do not fit their layer");
  return add({{{.source = source, .window = window, .reads_margin = true}},
              weights.outputs,
              static_cast<size_t>(weights.outputs) * weights.inputs / 8,
              [=](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(depthwise)(in[0], out, window, taps.weights(), span);
              }});
}

int Network::add_normalize(int source, Matrix gains, float epsilon) {
  const Weights& weights = gains.weights();
  require(weights.floats && weights.activation.kind == Activation::none && weights.inputs == 1 &&
              weights.outputs == channels_of(source),
          "gains do not fit their layer");
  return add({{{source}},
              weights.outputs,
              static_cast<size_t>(weights.outputs),
              [=](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(normalize)(in[0], out, gains.weights(), epsilon, span);
              }});
}

// A step makes whole rows, so the layer may read all of one.
int Network::add_attention(int source, int heads) {
  const int channels = channels_of(source) / 3;
  require(heads >= 1 && 3 * channels == channels_of(source) && channels >= kMaxHeadSize &&
              channels % heads == 0 && channels / heads <= kMaxHeadSize,
          "the heads do not fit their layer");
  return add({{{source}},
              channels,
              static_cast<size_t>(8 * channels),
              [=](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(attend)(in[0], out, heads, span);
              }});
}

int Network::add_pool(int source, Window window, bool average) {
  check_undilated(window);
  const int channels = channels_of(source);
  return add({{{source, window}},
              channels,
              static_cast<size_t>(channels),
              [=](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(pool)(in[0], out, window, average, span);
              }});
}

// Rows first, each as soon as it is made and still in cache. The order of the sums never varies.
int Network::add_global_average(int source) {
  const int channels = channels_of(source);
  const int rows = add({{{.source = source, .all_columns = true}},
                        channels,
                        static_cast<size_t>(channels) / 8,
                        [](const Map* in, Map out, Span span, Scratch) {
                          FLEETOCR_DISPATCH(average_rows)(in[0], out, span);
                        }});
  return add(
      {{{.source = rows, .all_rows = true}}, channels, 0, [](const Map* in, Map out, Span span, Scratch) {
         FLEETOCR_DISPATCH(pool)(in[0], out, {{.size = in[0].height}, {}}, true, span);
       }});
}

int Network::add_merge(const std::vector<Term>& terms) {
  std::vector<Operand> operands;
  std::vector<Placement> placements;
  int channels = 0;
  size_t cost = 0;
  for (const auto& [source, gate, zoom, first_channel] : terms) {
    check_zoom(zoom);
    const int own = channels_of(source);
    const bool accumulate = first_channel != channels;
    require(!accumulate || (first_channel >= 0 && first_channel <= channels - own),
            "a term lies outside its merge");
    require(!gate || channels_of(*gate) == own, "a gate does not fit its term");
    require(channels <= kMaxChannels, "a merge has too many channels");
    if (gate) operands.push_back({.source = *gate, .is_gate = true});
    operands.push_back({.source = source, .zoom = zoom});
    placements.push_back({{}, nullptr, zoom, first_channel, accumulate});
    channels += accumulate ? 0 : own;
    cost += own / 4;
  }
  return add({operands, channels, cost, [=](const Map* in, Map out, Span span, Scratch) {
                // In pieces that stay in the first-level cache from one term to the next.
                const ptrdiff_t piece = terms.size() == 1 ? span.end : kTilePixels;
                for (ptrdiff_t at = span.begin; at < span.end; at += piece) {
                  const Map* next = in;
                  for (size_t term = 0; term < terms.size(); ++term) {
                    Placement placement = placements[term];
                    if (std::get<1>(terms[term])) placement.gate = next++->data;
                    placement.input = *next++;
                    FLEETOCR_DISPATCH(place)(
                        placement, out,
                        {at, std::min(at + piece, span.end), span.first_column, span.columns});
                  }
                }
              }});
}

int Network::add_enlarge_twice(int source) {
  const int channels = channels_of(source);
  return add({{{source, {kNeighbours, kNeighbours}, 2}},
              channels,
              static_cast<size_t>(channels),
              [](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(enlarge_twice)(in[0], out, span);
              }});
}

int Network::add_depth_to_space(int source, int zoom, int trim) {
  check_zoom(zoom);
  require(trim >= 0 && trim < zoom, "a trim is out of range");
  require(channels_of(source) % (zoom * zoom) == 0, "the channels do not fill the enlarged pixels");
  return add({{{.source = source, .zoom = zoom, .trim = trim}},
              channels_of(source) / (zoom * zoom),
              static_cast<size_t>(channels_of(source) / (zoom * zoom) / 4 + 1),
              [=](const Map* in, Map out, Span span, Scratch) {
                FLEETOCR_DISPATCH(depth_to_space)(in[0], out, zoom, trim, span);
              }});
}

}  // namespace fleetocr
