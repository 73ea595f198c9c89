#include "nn/schedule.h"

#include <algorithm>
#include <chrono>

#include "parallel/lockstep.h"
#include "require.h"

namespace fleetocr {
namespace {

constexpr size_t kLineFloats = 16;
constexpr int64_t kMaxSide = 1 << 20;
// What each thread writes in one step.
constexpr size_t kStepFloats = 24 * 1024;
// Less work than this, in cycles, is not worth handing to another thread.
constexpr size_t kLeastShare = 2'000;

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollEvery{100};

int reach(Axis axis) { return (axis.size - 1) * axis.dilation + 1; }

// A window larger than the map is clipped to it, unless the kernel cannot clip.
int output_side(int side, Axis axis, const Operand& operand) {
  const int room = side + axis.pad_before + axis.pad_after - reach(axis);
  const int64_t result = int64_t{std::max(room, 0) / axis.stride + 1} * operand.zoom - 2 * operand.trim;
  require(result >= 1 && (room >= 0 || !operand.reads_margin), "the input is too small for this network");
  require(result <= kMaxSide, "the input is too large for this network");
  return static_cast<int>(result);
}

struct Rows {
  int first, end;
};

Rows rows_read(const Operand& operand, int height, Rows made) {
  if (operand.all_rows || operand.is_gate) return {0, height};
  const Axis axis = operand.window.y;
  const auto top = [&](int row) {
    return (row + operand.trim) / operand.zoom * axis.stride - axis.pad_before;
  };
  return {std::max(top(made.first), 0), std::min(top(made.end - 1) + reach(axis), height)};
}

}  // namespace

Schedule::Schedule(const Network& network, int height, int width, int threads)
    : network_(network), threads_(threads), plans_(network.layers().size()) {
  require(std::min({height, width, threads}) >= 1 && std::max({height, width, threads}) <= kMaxSide,
          "the input size or thread count is out of range");
  size_maps(height, width);
  plans_.front().rows_made = height;
  make_rows(static_cast<int>(plans_.size()) - 1, output().height);
  place_maps();
}

void Schedule::size_maps(int height, int width) {
  plans_[0].map = {nullptr, 0, height, height, width, network_.layers()[0].channels};
  for (size_t index = 1; index < plans_.size(); ++index) {
    const Layer& layer = network_.layers()[index];
    Map& map = plans_[index].map;
    map.channels = layer.channels;
    for (const Operand& operand : layer.operands) {
      Plan& source = plans_[operand.source];
      if (operand.is_gate) {
        require(source.map.height == 1 && source.map.width == 1, "a gate must be one pixel");
        continue;
      }
      const int rows = operand.all_rows ? 1 : output_side(source.map.height, operand.window.y, operand);
      const int columns = operand.all_columns ? 1 : output_side(source.map.width, operand.window.x, operand);
      require(map.height == 0 || (map.height == rows && map.width == columns),
              "the network's branches disagree on this input size");
      map.height = rows;
      map.width = columns;
      if (operand.reads_margin) {
        const size_t pixels = std::max(operand.window.x.pad_before, operand.window.x.pad_after);
        source.margin = std::max(source.margin, round_up(pixels * source.map.channels, kLineFloats));
      }
    }
  }
}

void Schedule::make_rows(int index, int end_row) {
  const Layer& layer = network_.layers()[index];
  const std::vector<Operand>& operands = layer.operands;
  Plan& plan = plans_[index];
  while (plan.rows_made < end_row) {
    // An average over a row keeps pace with the rows that it reads.
    const Map& paced = operands[0].all_columns ? plans_[operands[0].source].map : plan.map;
    const size_t pixels =
        threads_ * std::max<size_t>(kStepFloats / paced.channels, 2 * layer.square * kTilePixels);
    const size_t count = std::min<size_t>(round_up((pixels + paced.width - 1) / paced.width, layer.square),
                                          plan.map.height - plan.rows_made);
    const Rows made{plan.rows_made, plan.rows_made + static_cast<int>(count)};
    for (const Operand& operand : operands) {
      make_rows(operand.source, rows_read(operand, plans_[operand.source].map.height, made).end);
    }
    const int step = static_cast<int>(steps_.size());
    for (const Operand& operand : operands) {
      Plan& source = plans_[operand.source];
      const int in_use = source.rows_made - rows_read(operand, source.map.height, made).first;
      source.map.rows_held = std::max(source.map.rows_held, in_use);
      source.last_step = step;
    }
    if (plan.first_step < 0) plan.first_step = step;
    plan.map.rows_held = std::max(plan.map.rows_held, made.end - made.first);
    plan.rows_made = made.end;
    const size_t cycles = count * paced.width * layer.cost;
    const int least = std::max(layer.grain, kBlockPixels);
    const size_t most =
        std::min<size_t>(threads_, operands[0].all_columns ? count : (paced.width + least - 1) / least);
    steps_.push_back(
        {index, made.first, made.end, static_cast<int>(std::clamp<size_t>(cycles / kLeastShare, 1, most))});
  }
}

// First fit, among the maps that are in use at the same time.
void Schedule::place_maps() {
  std::vector<const Plan*> in_use;
  for (int step = 0; step < static_cast<int>(steps_.size()); ++step) {
    Plan& plan = plans_[steps_[step].layer];
    if (plan.first_step != step || &plan == &plans_.back()) continue;
    std::erase_if(in_use, [&](const Plan* other) { return other->last_step < step; });
    const size_t row = static_cast<size_t>(plan.map.width) * plan.map.channels;
    plan.map.row_stride = round_up(row, kLineFloats) + plan.margin;
    plan.floats = plan.margin + plan.map.row_stride * plan.map.rows_held + kSlack;
    auto next = in_use.begin();
    for (; next != in_use.end() && plan.offset + plan.floats > (*next)->offset; ++next) {
      plan.offset = (*next)->offset + (*next)->floats;
    }
    in_use.insert(next, &plan);
    map_floats_ = std::max(map_floats_, plan.offset + plan.floats);
  }
}

size_t Schedule::workspace_bytes() const {
  return (map_floats_ + kLineFloats) * sizeof(float) + threads_ * network_.scratch().bytes();
}

std::vector<Map> Schedule::maps_in(const float* input, float* output, float* memory) const {
  std::vector<Map> maps;
  for (const Plan& plan : plans_) maps.emplace_back(plan.map).data = memory + plan.offset + plan.margin;
  maps.front().data = const_cast<float*>(input);
  maps.back().data = output;
  for (Map* dense : {&maps.front(), &maps.back()}) {
    dense->row_stride = ptrdiff_t{dense->width} * dense->channels;
    dense->rows_held = dense->height;
  }
  return maps;
}

void Schedule::run(const float* input, float* output, std::byte* workspace,
                   const std::function<void()>& poll) const {
  float* const memory =
      reinterpret_cast<float*>(round_up(reinterpret_cast<uintptr_t>(workspace), kLineFloats * sizeof(float)));
  std::byte* const scratch = reinterpret_cast<std::byte*>(memory + map_floats_);
  const std::vector<Map> maps = maps_in(input, output, memory);
  std::vector<int> shares;
  for (const Step& step : steps_) shares.push_back(step.shares);
  std::vector<std::vector<Map>> operands(threads_);
  auto polled = Clock::now();
  in_lockstep(shares, threads_, [&](int step, int share, int slot) {
    if (poll && slot == 0 && Clock::now() - polled > kPollEvery) {
      poll();
      polled = Clock::now();
    }
    run_share(steps_[step], share, maps, operands[slot],
              network_.scratch().at(scratch + slot * network_.scratch().bytes()));
  });
}

// A share is the same stretch of columns in every layer, so a thread mostly reads what it wrote itself.
void Schedule::run_share(Step step, int share, const std::vector<Map>& maps, std::vector<Map>& operands,
                         Scratch scratch) const {
  const Layer& layer = network_.layers()[step.layer];
  const Map& made = maps[step.layer];
  const size_t margin = plans_[step.layer].margin;
  if (step.first_row == 0 && share == 0 && margin > 0) {
    const ptrdiff_t row = ptrdiff_t{made.width} * made.channels;
    std::fill_n(made.data - margin, margin, 0.0f);
    for (int y = 0; y < made.rows_held; ++y)
      std::fill_n(made.data + y * made.row_stride + row, made.row_stride - row, 0.0f);
  }
  operands.clear();
  for (const Operand& operand : layer.operands) operands.push_back(maps[operand.source]);
  const auto cut = [&](int64_t size, int index) { return static_cast<int>(size * index / step.shares); };
  if (layer.operands[0].all_columns) {
    const int rows = step.end_row - step.first_row;
    return layer.run(operands.data(), made,
                     {step.first_row + cut(rows, share), step.first_row + cut(rows, share + 1)}, scratch);
  }
  const int grains = (made.width + layer.grain - 1) / layer.grain, first = cut(grains, share) * layer.grain;
  const int columns = std::min(cut(grains, share + 1) * layer.grain, made.width) - first;
  layer.run(operands.data(), made,
            {ptrdiff_t{step.first_row} * columns, ptrdiff_t{step.end_row} * columns, first, columns},
            scratch);
}

}  // namespace fleetocr
