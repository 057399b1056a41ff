// Host accesses that are no plain loads and stores. Each overruns pinned memory, so a finding shows
// that it was seen.
#include <hip/hip_runtime_api.h>
#include <immintrin.h>
#include <string.h>

// The mask chooses the element at `index` alone.
__attribute__((target("avx"))) static void store_one(float* words, int index) {
  int mask[4] = {0};
  mask[index] = -1;
  _mm_maskstore_ps(words, _mm_loadu_si128((const __m128i*)mask), _mm_set1_ps(1));
}

static void store_byte(float* words, int index) {
  char mask[16] = {0};
  mask[index] = -1;
  _mm_maskmoveu_si128(_mm_set1_epi8(7), _mm_loadu_si128((const __m128i*)mask), (char*)words);
}

// It is right only if the store of a float may change an int.
static int punned(int index, int same) {
  int words[8] = {0};
  words[index] = 1;
  ((float*)words)[same] = 0;
  return words[index];
}

int main(int argc, char** argv) {
  float* pinned = NULL;
  (void)hipHostMalloc((void**)&pinned, 3 * sizeof(float), 0);
  char local[16] = {0};
  const size_t size = 8 * (size_t)argc;
  if (strcmp(argv[1], "memcpy") == 0) memcpy(local, pinned, size);
  if (strcmp(argv[1], "memmove") == 0) memmove(pinned, local, size);
  if (strcmp(argv[1], "memset") == 0) memset(pinned, 0, size);
  if (strcmp(argv[1], "masked") == 0) store_one(pinned, argc + 1);
  if (strcmp(argv[1], "bytes") == 0) store_byte(pinned, argc + 10);
  store_one(pinned, argc);
  store_byte(pinned, argc);
  return punned(argc, argv[argc] == NULL ? 2 : 3) + (pinned[2] != 1) + (((char*)pinned)[2] != 7);
}
