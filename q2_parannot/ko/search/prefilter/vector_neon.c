/* 64-bit Arm. */
#include "prefilter.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define TARGET
typedef int8x16_t Vector;
typedef int8x16x2_t Table;

static inline Vector splat(int8_t value) { return vdupq_n_s8(value); }
static inline Table load_table(const Node node) { return vld1q_s8_x2(node); }
static inline Vector look_up(Table table, const uint8_t *codes) {
    return vqtbl2q_s8(table, vld1q_u8(codes));
}
static inline Vector add_saturating(Vector a, Vector b) { return vqaddq_s8(a, b); }
static inline Vector maximum(Vector a, Vector b) { return vmaxq_s8(a, b); }

static inline uint32_t lanes_above(Vector values, int8_t limit) {
    static const uint8_t bit_of_lane[LANES] = {1, 2, 4, 8, 16, 32, 64, 128,
                                               1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = vandq_u8(vcgtq_s8(values, splat(limit)), vld1q_u8(bit_of_lane));
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#include "vector_scans.h"

static bool supported(void) { return true; }
const VectorPath neon_path = {"neon", supported, scan_windows, scan_band};
#endif
