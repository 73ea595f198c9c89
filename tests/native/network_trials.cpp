#include <cmath>
#include <memory>

#include "nn/ctc_head.h"
#include "nn/schedule.h"
#include "parity.h"

namespace fleetocr::test {
namespace {

// Sets round differently, so a few activations land on the neighbouring code.
constexpr float kFloatError = 5e-5f, kInt8Error = 0.02f;

// Whole vectors, which real networks have, and ragged counts.
int channel_count(Random& random) {
  return random.between(0, 1) ? 8 * random.between(1, 18) : random.between(1, 100);
}

Matrix matrix(Random& random, int inputs, int outputs, bool int8) {
  const float scale = 2 / std::sqrt(static_cast<float>(inputs));
  const Values bias = random.values(outputs);
  if (!int8) return {random.values(inputs * outputs, -scale, scale), bias};
  // Within what AVX2's 16-bit sums allow: one weight of full range in each run, and small ones.
  constexpr int kSmall = (INT16_MAX / kMaxCode - 127) / (kNarrowRun / 2 - 1);
  std::vector<int8_t> bytes(inputs * outputs);
  for (int i = 0; i < inputs * outputs; ++i) {
    const int most = i % inputs % kNarrowRun == i / inputs % kNarrowRun ? 127 : kSmall;
    bytes[i] = static_cast<int8_t>(random.between(-most, most));
  }
  return {bytes, random.values(outputs, scale / 60, scale / 30), bias};
}

Window window(Random& random, int width, int stride) {
  const int height = random.between(1, 3);
  return {{height, random.between(1, 2), 1, height / 2, (height - 1) / 2},
          {width, stride, 1, width / 2, (width - 1) / 2}};
}

using AddLayers = std::function<void(Random&, Network&, int channels)>;

std::function<Values(Random&)> network_of(AddLayers add_layers, bool spoil = false) {
  return [=](Random& random) {
    const int channels = channel_count(random), height = random.between(1, 6), width = random.between(1, 30);
    Network network(channels);
    add_layers(random, network, channels);
    const Schedule schedule(network, height, width, random.between(1, 3));
    const Values input = random.values(height * width * channels, -2, 3);
    Values output(schedule.output().height * schedule.output().width * schedule.output().channels, NAN);
    std::vector<std::byte> nans(schedule.workspace_bytes(), std::byte{0xff});
    schedule.run((spoil ? random.spoiled(input) : input).data(), output.data(), nans.data());
    return output;
  };
}

AddLayers convolution(bool int8) {
  return [=](Random& random, Network& network, int channels) {
    const bool residual = random.between(0, 1);
    const int size = random.between(1, 3);
    const Window shape = residual ? Window{} : window(random, size, random.between(1, 2));
    std::vector<Matrix> chain;
    for (int left = random.between(1, 2), inputs = channels * shape.y.size * shape.x.size; left > 0; --left) {
      const int outputs = residual && left == 1 ? channels : channel_count(random);
      chain.push_back(matrix(random, inputs, outputs, int8));
      chain.back().set_activation({static_cast<Activation::Kind>(random.between(0, 5)), 0, 2, 0.5f, -0.2f});
      inputs = outputs;
    }
    network.add_convolution(Network::kInput, shape, chain,
                            residual ? std::optional(Network::kInput) : std::nullopt);
  };
}

void addend(Random& random, Network& network, int channels) {
  constexpr Axis kSame{.size = 3, .pad_before = 1, .pad_after = 1};
  std::vector chain{matrix(random, 9 * channels, channels, true)};
  if (random.between(0, 1)) chain.push_back(matrix(random, channels, channel_count(random), true));
  network.add_convolution(Network::kInput, {kSame, kSame}, chain, std::nullopt, Network::kInput);
}

// Large enough for Zen to pair their weights.
void wide_chain(Random& random, Network& network, int channels) {
  const int hidden = random.between(80, 300), outputs = random.between(80, 200);
  const std::vector chain{matrix(random, channels, hidden, true), matrix(random, hidden, outputs, true)};
  network.add_convolution(Network::kInput, {}, chain, std::nullopt);
}

void squares(Random& random, Network& network, int channels) {
  const int outputs = channel_count(random);
  std::vector<Matrix> parts;
  for (int part = 0; part < kParts; ++part) parts.push_back(matrix(random, channels, outputs, true));
  network.add_winograd(Network::kInput, parts);
}

void depthwise(Random& random, Network& network, int channels) {
  const int size = random.one_of({3, 3, 5, 7});
  const Window shape = window(random, size, size == 3 ? random.between(1, 2) : 1);
  network.add_depthwise(Network::kInput, shape, matrix(random, shape.y.size * size, channels, false));
}

void transformer(Random& random, Network& network, int channels) {
  const int normal = network.add_normalize(Network::kInput, matrix(random, 1, channels, false), 0.1f);
  const int heads = random.between(4, 8), size = random.between(4, kMaxHeadSize);
  const Matrix spread = matrix(random, channels, 3 * heads * size, false);
  network.add_attention(network.add_convolution(normal, {}, {spread}, std::nullopt), heads);
}

void pool(Random& random, Network& network, int) {
  const int size = random.between(1, 3);
  const Window shape = window(random, size, random.between(1, 2));
  network.add_pool(Network::kInput, shape, random.between(0, 1));
}

void merge(Random&, Network& network, int channels) {
  const int gate = network.add_global_average(Network::kInput),
            large = network.add_enlarge_twice(Network::kInput);
  network.add_merge({{Network::kInput, gate, 2, 0}, {large, std::nullopt, 1, 0}, {large, gate, 1, channels}});
}

void depth_to_space(Random& random, Network& network, int channels) {
  constexpr Axis kCorners{.size = 2, .pad_before = 1, .pad_after = 1};
  const Matrix spread = matrix(random, 4 * channels, 4 * random.one_of({1, 2, 3, 16, 24}), false);
  const int corners = network.add_convolution(Network::kInput, {kCorners, kCorners}, {spread}, std::nullopt);
  network.add_depth_to_space(corners, 2, random.between(0, 1));
}

// Features with no negative value get the same codes on every set, and so the same classes.
Values head(Random& random, bool negative, bool spoil) {
  const int inputs = channel_count(random), classes = random.between(2, 700), frames = random.between(1, 60);
  const Matrix projection = matrix(random, inputs, classes, true);
  const Values features = random.values(frames * inputs, negative ? -3 : 0, 3);
  const auto allowed = std::make_unique<bool[]>(classes);
  for (int i = 0; i < classes; ++i) allowed[i] = i == 0 || random.between(0, 1);
  const bool masked = random.between(0, 1);
  std::vector<Frame> summaries(frames);
  Values result;
  const CtcHead head(projection, masked ? allowed.get() : nullptr,
                     negative ? RareClasses{classes / 8, classes - 1, classes, 2} : RareClasses{});
  head.run((spoil ? random.spoiled(features) : features).data(), frames, 2, summaries.data());
  for (const Frame& frame : summaries) {
    const int label = static_cast<int>(frame.best);
    result.insert(result.end(), {frame.probability, frame.runner_up_probability, frame.space});
    if (label < 0 || label >= classes) throw std::logic_error("the head chose a class that does not exist");
    if (!negative) result.push_back(static_cast<float>(label) / static_cast<float>(classes));
  }
  return result;
}

const Trial trials[] = {
    {"float convolution", kFloatError, network_of(convolution(false))},
    {"int8 convolution", kInt8Error, network_of(convolution(true))},
    {"int8 convolution of NaN", kAnyResult, network_of(convolution(true), true)},
    {"int8 convolution with an addend", kInt8Error, network_of(addend)},
    {"wide int8 chain", kInt8Error, network_of(wide_chain)},
    {"wide int8 chain of NaN", kAnyResult, network_of(wide_chain, true)},
    {"squares", kInt8Error, network_of(squares)},
    {"squares of NaN", kAnyResult, network_of(squares, true)},
    {"depthwise", kFloatError, network_of(depthwise)},
    {"normalise and attend", kFloatError, network_of(transformer)},
    {"attention of NaN", kAnyResult, network_of(transformer, true)},
    {"pool", kFloatError, network_of(pool)},
    {"gate, enlarge and merge", kFloatError, network_of(merge)},
    {"depth to space", kFloatError, network_of(depth_to_space)},
    {"head's classes", kFloatError, [](Random& random) { return head(random, false, false); }},
    {"int8 head", kInt8Error, [](Random& random) { return head(random, true, false); }},
    {"int8 head of NaN", kAnyResult, [](Random& random) { return head(random, true, true); }},
};

}  // namespace
}  // namespace fleetocr::test
