// Floats, rounded to 8 bits, times 4-bit weights. `avx2.py` compiles it and lays the weights out.
//
// A 4-bit weight leaves room to add up 16 products in 16 bits. So only every eighth multiplication
// needs a second one to widen its sums, where a kernel that also takes 8-bit weights widens each.
#include <immintrin.h>
#include <math.h>
#include <stdint.h>

enum {
  STRIP = 16,  // Outputs that are computed together, as two vectors.
  ROWS = 4,    // Tokens that are computed together. Their sums fill half of the registers.
  RUN = 32,    // Inputs between two widenings: 16 products a lane, each at most 15 * 127.
  BLOCK = 128, // Tokens whose inputs stay in the cache while the weights go by.
};

typedef struct {
  const int32_t *packed;       // [outputs / STRIP, inputs / 8, STRIP], the first input lowest
  const float *scales, *zeros; // [outputs / STRIP, groups, STRIP]
  int8_t *levels;              // [tokens, inputs]
  float *steps, *sums;         // [tokens, groups]: what a level is worth, and the levels' sum
  float *out;                  // [tokens, outputs]
  long inputs, outputs, group;
} Product;

// Of each 8 levels the even ones come first, since they meet the low nibbles.
static void round_group(const Product *p, const float *x, long index) {
  const __m128i evens_first = _mm_setr_epi8(0, 4, 8, 12, 2, 6, 10, 14, 0, 0, 0, 0, 0, 0, 0, 0);
  long first = index * p->group, last = first + p->group;
  float peak = 1e-30f, poison = 0;
  #pragma omp simd reduction(max : peak) reduction(+ : poison)
  for (long i = first; i < last; i++) {
    peak = fabsf(x[i]) > peak ? fabsf(x[i]) : peak;
    poison += 0 * x[i]; // An overflow must not come out as a number.
  }
  int sum = 0;
  for (long i = first; i < last; i += 8) {
    __m256i wide = _mm256_cvtps_epi32(_mm256_loadu_ps(x + i) * (127 / peak));
    __m128i half = _mm_packs_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
    _mm_storel_epi64((__m128i *)(p->levels + i), _mm_shuffle_epi8(half, evens_first));
  }
  for (long i = first; i < last; i++) sum += p->levels[i];
  p->steps[index] = peak / 127 + poison;
  p->sums[index] = sum;
}

// `rows` is a constant at each call, so its loops unroll and the sums stay in registers.
static inline __attribute__((always_inline))
void tile(const Product *p, long token, long output, const int rows) {
  const __m256i ones = _mm256_set1_epi16(1), nibble = _mm256_set1_epi8(15);
  const long inputs = p->inputs, groups = inputs / p->group;
  const __m256i *weights = (const __m256i *)(p->packed + output * inputs / 8);
  const int8_t *levels = p->levels + token * inputs;
  __m256 total[ROWS][2] = {0};
  for (long group = 0; group < groups; group++) {
    __m256i wide[ROWS][2] = {0};
    for (long run = 0; run < p->group; run += RUN, weights += RUN / 4, levels += RUN) {
      __m256i narrow[ROWS][2] = {0};
      #pragma GCC unroll 8
      for (int i = 0; i < RUN / 4; i++) {
        const __m256i *pair = weights + i / 2 * 2;
        __m256i a = _mm256_loadu_si256(pair), b = _mm256_loadu_si256(pair + 1);
        if (i % 2) a = _mm256_srli_epi16(a, 4), b = _mm256_srli_epi16(b, 4);
        else __builtin_prefetch(pair + 32);
        a &= nibble, b &= nibble;
        #pragma GCC unroll 4
        for (int r = 0; r < rows; r++) {
          __m256i x = _mm256_broadcastd_epi32(_mm_loadu_si32(levels + r * inputs + 4 * i));
          narrow[r][0] = _mm256_add_epi16(narrow[r][0], _mm256_maddubs_epi16(a, x));
          narrow[r][1] = _mm256_add_epi16(narrow[r][1], _mm256_maddubs_epi16(b, x));
          // Left free, the compiler would put the additions off, and run out of registers.
          __asm__("" : "+x"(narrow[r][0]), "+x"(narrow[r][1]));
        }
      }
      for (int r = 0; r < rows; r++)
        for (int h = 0; h < 2; h++)
          wide[r][h] = _mm256_add_epi32(wide[r][h], _mm256_madd_epi16(narrow[r][h], ones));
    }
    for (int r = 0; r < rows; r++)
      for (int h = 0; h < 2; h++) {
        long own = output * groups + group * STRIP + 8 * h, its = (token + r) * groups + group;
        __m256 sum = _mm256_cvtepi32_ps(wide[r][h]) - _mm256_loadu_ps(p->zeros + own) * p->sums[its];
        total[r][h] += sum * (_mm256_loadu_ps(p->scales + own) * p->steps[its]);
      }
  }
  for (int r = 0; r < rows; r++)
    for (int h = 0; h < 2; h++)
      _mm256_storeu_ps(p->out + (token + r) * p->outputs + output + 8 * h, total[r][h]);
}

void multiply(const float *x, const int32_t *packed, const float *scales, const float *zeros,
              int8_t *levels, float *rounding, float *out,
              long tokens, long inputs, long outputs, long group) {
  const long count = tokens * inputs / group;
  const Product p = {packed, scales, zeros, levels, rounding, rounding + count, out,
                     inputs, outputs, group};
  #pragma omp parallel
  {
    #pragma omp for
    for (long index = 0; index < count; index++) round_group(&p, x, index);
    for (long first = 0; first < tokens; first += BLOCK) {
      const long last = first + BLOCK < tokens ? first + BLOCK : tokens;
      #pragma omp for schedule(guided, 2) nowait
      for (long output = 0; output < outputs; output += STRIP) {
        long token = first;
        for (; token + ROWS <= last; token += ROWS) tile(&p, token, output, ROWS);
        for (; token + 2 <= last; token += 2) tile(&p, token, output, 2);
        for (; token < last; token++) tile(&p, token, output, 1);
      }
    }
  }
}
