#include "text/rules.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "simd/dispatch.h"
#include "text/components.h"
#include "text/rules_dotted.h"

namespace fleetocr {
namespace {

// An edge is followed only if it shows in this many cuts running, which few letters do.
constexpr int kSeedCuts = 4;
// Where rules cross, an edge is lost for a moment. The feet of a row of letters are lost far more often.
constexpr int kLeastPercentUnbroken = 88;
// In pixels, the lines of text that dots are measured against.
constexpr int kLowestLine = 8, kTallestLine = 160;

int level_at(const PixelView& view, ptrdiff_t y, ptrdiff_t x) {
  const uint8_t* const pixel = view.data + y * view.row_stride + x * view.pixel_stride;
  if (view.channels == 1) return *pixel;
  return (pixel[0] + 2 * pixel[view.channel_stride] + pixel[2 * view.channel_stride]) / 4;
}

// Finds the rules that run down a picture, in cuts along its rows.
class Tracer {
 public:
  Tracer(const PixelView& view, const RuleSearch& search, int least_length, float lean)
      : view_(view),
        search_(search),
        least_length_(least_length),
        lean_(lean),
        cuts_((view.height + search.spacing - 1) / search.spacing),
        margin_(kSeedCuts * (search.spacing + 1)),
        flags_(static_cast<size_t>(cuts_) * (view.width + 2 * margin_)) {}

  std::vector<Rule> trace() {
    flag_edges();
    std::vector<Rule> rules;
    std::vector<uint8_t> seeds;
    Runs starts;
    for (int cut = 0; cut + kSeedCuts <= cuts_; cut += 2) {
      seeds.assign(flags(cut), flags(cut) + view_.width);
      for (int next = cut + 1; next < cut + kSeedCuts; ++next) {
        FLEETOCR_DISPATCH(keep_continued)(flags(next) + drift(cut, next), std::ssize(seeds), seeds.data());
      }
      for (uint8_t& seed : seeds) seed = seed != 0;
      starts.clear();
      append_runs(seeds, cut, starts);
      for (const Run& run : starts) {
        for (int x = run.begin; x < run.end; ++x) trace_from({cut, x}, rules);
      }
    }
    return rules;
  }

 private:
  struct Point {
    int cut, x;
  };

  uint8_t* flags(ptrdiff_t cut) { return flags_.data() + cut * (view_.width + 2 * margin_) + margin_; }
  int drift(int from, int to) const {
    const float pixels = static_cast<float>((to - from) * search_.spacing) * lean_;
    return static_cast<int>(pixels + std::copysign(0.5f, pixels));
  }

  void flag_edges() {
    constexpr int kCutsAtOnce = 512;
    const ptrdiff_t width = view_.width;
    std::vector<uint8_t> levels(std::min(kCutsAtOnce, cuts_) * width);
    for (int first = 0; first < cuts_; first += kCutsAtOnce) {
      const int count = std::min(kCutsAtOnce, cuts_ - first);
      PixelView cuts = view_;
      cuts.height = count, cuts.row_stride *= search_.spacing, cuts.data += first * cuts.row_stride;
      FLEETOCR_DISPATCH(copy_levels)(cuts, levels.data());
      for (int cut = 0; cut < count; ++cut) {
        FLEETOCR_DISPATCH(flag_peaks)(levels.data() + cut * width, width,
                                      static_cast<uint8_t>(search_.contrast), flags(first + cut));
      }
    }
  }

  // Adds points to the chain, and takes their flags so that no edge is followed twice. It may skip a cut.
  void follow(uint8_t kind, int direction) {
    for (int reach = 1; reach <= 2; ++reach) {
      const auto [last, x] = chain_.back();
      const int cut = last + direction * reach;
      if (cut < 0 || cut >= cuts_) return;
      const int expected = x + drift(last, cut);
      for (const int next : {expected, expected - 1, expected + 1}) {
        if (flags(cut)[next] != kind) continue;
        flags(cut)[next] = reach = 0;
        chain_.push_back({cut, next});
        break;
      }
    }
  }

  bool is_unbroken(uint8_t kind) const {
    const int sign = kind == kBrightens ? 1 : -1;
    const auto strength = [&](int y, int x) {
      return sign * (level_at(view_, y, x + 1) - level_at(view_, y, x - 1));
    };
    // Against the edge's own strength, as JPEG leaves a faint echo of it between letters.
    int64_t total = 0;
    for (const auto [cut, x] : chain_) total += strength(cut * search_.spacing, x);
    const int64_t least = 2 * total / (5 * std::ssize(chain_));
    int64_t allowed = int64_t{length()} * (100 - kLeastPercentUnbroken) / 100;
    for (size_t i = 1; i < chain_.size(); ++i) {
      const int top = chain_[i - 1].cut * search_.spacing, bottom = chain_[i].cut * search_.spacing;
      for (int y = top; y < bottom; ++y) {
        const int x = chain_[i - 1].x + (chain_[i].x - chain_[i - 1].x) * (y - top) / (bottom - top);
        if (strength(y, x) >= least || strength(y, x - 1) >= least || strength(y, x + 1) >= least) continue;
        if (--allowed < 0) return false;
      }
    }
    return true;
  }

  int length() const { return (chain_.back().cut - chain_.front().cut + 1) * search_.spacing; }

  void trace_from(Point seed, std::vector<Rule>& rules) {
    const uint8_t kind = std::exchange(flags(seed.cut)[seed.x], 0);
    if (!kind) return;
    chain_.assign(1, seed);
    follow(kind, -1);
    std::reverse(chain_.begin(), chain_.end());
    follow(kind, 1);
    if (length() < least_length_ || !is_unbroken(kind)) return;
    const auto middle = [](int pixel) { return static_cast<float>(pixel) + 0.5f; };
    const Point first = chain_.front(), last = chain_.back();
    rules.push_back({middle(first.x), middle(first.cut * search_.spacing), middle(last.x),
                     middle(last.cut * search_.spacing)});
  }

  const PixelView view_;
  const RuleSearch search_;
  const int least_length_;
  const float lean_;
  const int cuts_;
  const ptrdiff_t margin_;
  std::vector<uint8_t> flags_;
  std::vector<Point> chain_;
};

std::vector<Rule> rules_down(const PixelView& pixels, const RuleSearch& search, bool is_along_text) {
  const float lean = is_along_text ? search.slope : -search.slope;
  std::vector<Rule> rules;
  if (search.solid) rules = Tracer(pixels, search, is_along_text ? search.across : search.down, lean).trace();
  const int line_height = std::clamp(search.down, kLowestLine, kTallestLine);
  const std::vector<Rule> dotted =
      trace_dotted_rules(pixels, {line_height, search.contrast, lean, is_along_text});
  rules.insert(rules.end(), dotted.begin(), dotted.end());
  return rules;
}

}  // namespace

std::vector<Rule> trace_rules(const PixelView& pixels, const RuleSearch& search) {
  PixelView flipped = pixels;
  std::swap(flipped.height, flipped.width), std::swap(flipped.row_stride, flipped.pixel_stride);
  std::vector<Rule> rules = rules_down(pixels, search, false);
  for (const Rule& rule : rules_down(flipped, search, true))
    rules.push_back({rule.y0, rule.x0, rule.y1, rule.x1});
  return rules;
}

}  // namespace fleetocr
