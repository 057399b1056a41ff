#include "tests/support/racing_kernels.h"

#include <fmt/core.h>

#include <array>
#include <random>

namespace fenceline::test {
namespace {

// There are 6,144 threads, and each array has 8,192 words.
constexpr std::array kPlaces{
    "id", "id",     "id + 1", "id + 2", "id / 2",           "id ^ 64",         "6143 - id",
    "0",  "t % 40", "t",      "b",      "id * 7919 % 1531", "b / 2 * 256 + t", "id % 5000"};
constexpr std::array kLdsPlaces{"t", "t", "255 - t", "t / 2", "t ^ 1", "0"};
constexpr std::array kValues{"id", "1", "x + 1", "id < 5000", "0"};
constexpr std::array kConditions{"id == 6000",        "t == 0",     "t < 32", "b >= 20",
                                 "b == 17 && t > 99", "id % 3 == 0"};
constexpr std::array kBetween{"__syncthreads();",
                              "__syncthreads();",
                              "__syncthreads();",
                              "__builtin_amdgcn_s_barrier();",
                              "__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, \"wavefront\");",
                              "if (id >= 6100) return;",
                              "if (t >= 200) return;"};
constexpr std::array kAfter{
    "",
    "",
    "kernels[k]<<<24, 256>>>(w, v);",
    "kernels[k]<<<9, 256, 0, other>>>(w, v);",
    "kernels[0]<<<24, 256, 0, other>>>(w, v);",
    "kernels[1]<<<24, 256>>>(v, w);",
    "count<<<1, 64, 0, other>>>(w + 5000);",
    "count<<<1, 64>>>(w);",
    "post<3><<<1, 1>>>(flag); await<2><<<1, 64, 0, other>>>(flag, w + 3000, v + 8000);",
    "post<0><<<1, 1>>>(flag); await<0><<<1, 64, 0, other>>>(flag, w + 3000, v + 8000);",
    "post<0><<<1, 1>>>(flag); await<0><<<1, 1, 0, other>>>(flag, flag + 1, flag + 2);"
    "kernels[2]<<<24, 256, 0, other>>>(w, v);",
    "hipMemcpyAsync(v, w + 4000, 512, hipMemcpyDeviceToDevice, other);",
    "hipFreeAsync(w, other); return hipDeviceSynchronize();"};

class RaceWriter {
 public:
  explicit RaceWriter(uint32_t seed) : random_(seed) {}

  std::string kernel(int index) {
    const bool has_lds = below(3) == 0;
    std::string body = has_lds ? "  tile[t] = 0;\n  __syncthreads();\n" : "";
    for (uint32_t left = 1 + below(5); left > 0; --left) {
      body += fmt::format("  {}\n", statement(has_lds));
      if (below(4) == 0) body += fmt::format("  {}\n", pick(kBetween));
    }
    return fmt::format(
        "__global__ void race{}(int* w, int* v) {{\n  __shared__ int tile[256];\n"
        "  const int t = threadIdx.x, b = blockIdx.x, id = b * 256 + t;\n  int x = 0;\n{}}}\n",
        index, body);
  }
  std::string after() { return pick(kAfter); }

 private:
  uint32_t below(uint32_t count) { return random_() % count; }
  std::string pick(const auto& all) { return all[below(all.size())]; }

  std::string element(bool has_lds) {
    if (has_lds && below(2) == 0) return fmt::format("tile[{}]", pick(kLdsPlaces));
    const std::string place = pick(kPlaces);
    switch (below(10)) {
      case 0: return fmt::format("((char*)w)[{}]", place);
      case 1: return fmt::format("((long long*)w)[({}) / 2]", place);
      case 2:
      case 3: return fmt::format("v[{}]", place);
      default: return fmt::format("w[{}]", place);
    }
  }

  std::string statement(bool has_lds) {
    const std::string target = element(has_lds);
    std::string text;
    switch (below(12)) {
      case 0:
      case 1:
      case 2: text = fmt::format("++{};", target); break;
      case 3:
      case 4:
      case 5: text = fmt::format("x += {};", target); break;
      case 6: text = fmt::format("__builtin_memcpy(&w[{}], v + id, 12);", pick(kPlaces)); break;
      default: text = fmt::format("{} = {};", target, pick(kValues));
    }
    if (below(8) == 0) text = "for (int i = 0; i < 3; ++i) " + text;
    return below(4) == 0 ? fmt::format("if ({}) {}", pick(kConditions), text) : text;
  }

  std::mt19937 random_;
};

}  // namespace

std::string racing_kernels(uint32_t seed, int count) {
  RaceWriter writer(seed);
  std::string kernels;
  std::string names;
  std::string launches;
  for (int k = 0; k < count; ++k) {
    kernels += writer.kernel(k);
    names += fmt::format("race{}, ", k);
    launches += fmt::format("  if (k == {}) {{ {} }}\n", k, writer.after());
  }
  return fmt::format(R"(#include <hip/hip_runtime.h>
#include <cstdlib>
__global__ void count(int* w) {{ atomicAdd(w + threadIdx.x, 1); }}
template <int kOrder> __global__ void post(int* flag) {{ __atomic_store_n(flag, 1, kOrder); }}
template <int kOrder> __global__ void await(int* flag, const int* __restrict__ in, int* __restrict__ out) {{
  while (__atomic_load_n(flag, kOrder) == 0) {{}}
  out[threadIdx.x] = *in;
}}
{}int main(int, char** argv) {{
  void (*kernels[])(int*, int*){{{}}};
  const int k = std::atoi(argv[1]);
  static int words[8192];
  int *w, *v, *flag;
  hipMalloc(&flag, 12);
  hipMemset(flag, 0, 12);
  hipStream_t other;
  hipStreamCreateWithFlags(&other, hipStreamNonBlocking);
  hipMalloc(&w, sizeof words);
  hipMalloc(&v, sizeof words);
  hipMemset(w, 0, sizeof words);
  hipMemset(v, 0, sizeof words);
  hipDeviceSynchronize();
  kernels[k]<<<24, 256>>>(w, v);
{}  hipDeviceSynchronize();
  hipMemcpy(words, w, sizeof words, hipMemcpyDeviceToHost);
  unsigned digest = 0;
  for (int word : words) digest = digest * 31 + word;
  printf("%u\n", digest);
}}
)",
                     kernels, names, launches);
}

}  // namespace fenceline::test
