// A flat list of layers. Each makes one map from earlier ones, which are named by their index.
#pragma once

#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "nn/matrix.h"

namespace fleetocr {

// How a layer reads one earlier map.
struct Operand {
  int source;
  Window window{};
  // The map is enlarged, and then loses `trim` pixels on every side.
  int zoom = 1, trim = 0;
  // Whether the window is the whole width or height, whatever that is.
  bool all_columns = false, all_rows = false;
  // Whether the kernel reads the padding from beside the rows, rather than clipping its window.
  bool reads_margin = false;
  // A gate is a map of one pixel that scales channels.
  bool is_gate = false;
};

struct Layer {
  std::vector<Operand> operands;
  int channels;
  // Roughly the cycles that a pixel takes, to judge whether threads pay.
  size_t cost;
  std::function<void(const Map* operands, Map output, Span span, Scratch scratch)> run;
  // A thread's columns start at a multiple of this.
  int grain = 1;
  // It makes squares of pixels with this side.
  int square = 1;
};

// One term of a merge: source, optional gate, zoom, and the first output channel that it goes to.
using Term = std::tuple<int, std::optional<int>, int, int>;

// Layer kInput is the input and the last is the output. Each add_ method gives the new layer's index, and
// throws std::invalid_argument for anything that the kernels could not run safely.
class Network {
 public:
  static constexpr int kInput = 1;

  explicit Network(int input_channels);

  int add_convolution(int source, Window window, std::vector<Matrix> chain, std::optional<int> residual,
                      std::optional<int> addend = {});
  int add_winograd(int source, std::vector<Matrix> parts);
  int add_depthwise(int source, Window window, Matrix taps);
  int add_normalize(int source, Matrix gains, float epsilon);
  int add_attention(int source, int heads);
  int add_pool(int source, Window window, bool average);
  int add_global_average(int source);
  // Copies, gates, nearest-neighbour enlargements, sums and concatenations. A term either starts the next
  // channels or is added to channels that earlier terms started.
  int add_merge(const std::vector<Term>& terms);
  int add_enlarge_twice(int source);
  int add_depth_to_space(int source, int zoom, int trim);

  const std::vector<Layer>& layers() const { return layers_; }
  const ScratchLayout& scratch() const { return scratch_; }

 private:
  int channels_of(int source) const;
  int add(Layer layer);

  std::vector<Layer> layers_;
  ScratchLayout scratch_;
};

}  // namespace fleetocr
