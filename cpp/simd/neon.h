// 64-bit Arm NEON with the dot product extension. Include simd/vector.h instead.
#pragma once

#include <arm_neon.h>

namespace fleetocr::FLEETOCR_TARGET {

constexpr int kLanes = 4;
constexpr int kRegisters = 32;

using Floats = float32x4_t;
using Ints = int32x4_t;

FLEETOCR_INLINE Floats splat(float x) { return vdupq_n_f32(x); }
FLEETOCR_INLINE Floats load(const float* from) { return vld1q_f32(from); }
FLEETOCR_INLINE void store(float* to, Floats x) { vst1q_f32(to, x); }
FLEETOCR_INLINE Floats load_first(const float* from, int count) {
  float lanes[kLanes] = {};
  memcpy(lanes, from, count * sizeof(float));
  return load(lanes);
}
FLEETOCR_INLINE void store_first(float* to, Floats x, int count) { memcpy(to, &x, count * sizeof(float)); }

FLEETOCR_INLINE Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
FLEETOCR_INLINE Floats sub(Floats a, Floats b) { return vsubq_f32(a, b); }
FLEETOCR_INLINE Floats mul(Floats a, Floats b) { return vmulq_f32(a, b); }
FLEETOCR_INLINE Floats div(Floats a, Floats b) { return vdivq_f32(a, b); }
FLEETOCR_INLINE Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
FLEETOCR_INLINE Floats min(Floats a, Floats b) { return vminnmq_f32(a, b); }
FLEETOCR_INLINE Floats max(Floats a, Floats b) { return vmaxnmq_f32(a, b); }
FLEETOCR_INLINE Floats limit(Floats x, float size) { return min(max(x, splat(-size)), splat(size)); }

FLEETOCR_INLINE float sum_of_lanes(Floats x) { return vaddvq_f32(x); }
FLEETOCR_INLINE float max_of_lanes(Floats x) { return vmaxnmvq_f32(x); }
FLEETOCR_INLINE bool any_greater(Floats a, Floats b) { return vmaxvq_u32(vcgtq_f32(a, b)) != 0; }

using Four = Floats;
FLEETOCR_INLINE Four splat_four(float x) { return splat(x); }
FLEETOCR_INLINE Four load_four(const float* from) { return load(from); }
FLEETOCR_INLINE Four swap_outer_of_three(Four x) {
  return vcopyq_laneq_f32(vcopyq_laneq_f32(x, 0, x, 2), 2, x, 0);
}
FLEETOCR_INLINE Four sum_of_fours(Floats x) { return x; }

FLEETOCR_INLINE Floats load_bytes(const uint8_t* from) {
  uint32_t word;
  memcpy(&word, from, sizeof word);
  return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(word))))));
}
FLEETOCR_INLINE void load_pairs(const float* from, const int32_t* offsets, Floats& left, Floats& right) {
  const Floats a = vcombine_f32(vld1_f32(from + offsets[0]), vld1_f32(from + offsets[1]));
  const Floats b = vcombine_f32(vld1_f32(from + offsets[2]), vld1_f32(from + offsets[3]));
  left = vuzp1q_f32(a, b);
  right = vuzp2q_f32(a, b);
}

FLEETOCR_INLINE Ints splat_int(int32_t x) { return vdupq_n_s32(x); }
FLEETOCR_INLINE Ints load_ints(const void* from) {
  return vreinterpretq_s32_s8(vld1q_s8(static_cast<const int8_t*>(from)));
}
FLEETOCR_INLINE void store_ints(void* to, Ints x) {
  vst1q_s8(static_cast<int8_t*>(to), vreinterpretq_s8_s32(x));
}
FLEETOCR_INLINE Floats to_floats(Ints x) { return vcvtq_f32_s32(x); }
FLEETOCR_INLINE Ints round_to_ints(Floats x) { return vcvtnq_s32_f32(x); }
FLEETOCR_INLINE Floats power_of_two(Ints exponent) {
  return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(exponent, splat_int(127)), 23));
}

FLEETOCR_INLINE Ints sub_ints(Ints a, Ints b) { return vsubq_s32(a, b); }
FLEETOCR_INLINE Floats permute(Floats x, Ints lanes) {
  const uint8x16_t bytes = vreinterpretq_u8_s32(vmlaq_n_s32(splat_int(0x03020100), lanes, 0x04040404));
  return vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(x), bytes));
}
FLEETOCR_INLINE Floats permute_two(Floats a, Floats b, Ints lanes) {
  const uint8x16_t bytes = vreinterpretq_u8_s32(vmlaq_n_s32(splat_int(0x03020100), lanes, 0x04040404));
  return vreinterpretq_f32_u8(
      vqtbl2q_u8(uint8x16x2_t{{vreinterpretq_u8_f32(a), vreinterpretq_u8_f32(b)}}, bytes));
}
FLEETOCR_INLINE Floats add_pairs(Floats a, Floats b) { return vpaddq_f32(a, b); }
FLEETOCR_INLINE Floats max_pairs(Floats a, Floats b) { return vpmaxnmq_f32(a, b); }

FLEETOCR_INLINE void store_low_bytes(uint8_t* to, Floats x) {
  const uint8x8_t bytes = vqtbl1_u8(vreinterpretq_u8_f32(x), vreinterpret_u8_u32(vdup_n_u32(0x0c080400)));
  memcpy(to, &bytes, kLanes);
}

// NEON multiplies signed by signed only, which serves because codes stay under 128.
FLEETOCR_INLINE Ints dot_bytes(Ints sums, Ints codes, Ints weights) {
  return vdotq_s32(sums, vreinterpretq_s8_s32(codes), vreinterpretq_s8_s32(weights));
}

}  // namespace fleetocr::FLEETOCR_TARGET
