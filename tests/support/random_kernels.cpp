#include "tests/support/random_kernels.h"

#include <fmt/core.h>

#include <random>
#include <vector>

namespace fenceline::test {
namespace {

constexpr const char* kPrelude = R"(#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>
using U = unsigned;
using L = unsigned long long;
constexpr U kWords = 1 << 15;
struct Memory { const U* in; U* out; U* fresh; U* words; const U* far; };
struct Four { U part[4]; };
#define buffer(base, bytes) __builtin_amdgcn_make_buffer_rsrc((void*)(base), 0, bytes, 0x27000)
#define KERNEL(name) __global__ void name(Memory m, U n)
#define BEGIN \
  __shared__ U lds[256]; \
  const U t = threadIdx.x + blockDim.x * threadIdx.y, size = blockDim.x * blockDim.y; \
  const U id = blockIdx.x * size + t, all = gridDim.x * size; \
  U a = m.in[id], b = t, c = n; L w = id; float f = t; double d = n;
#define END m.fresh[id] = a + 3 * b + 5 * c + U(w >> 7) + U(w >> 39) + __float_as_uint(f) + U(__double_as_longlong(d) >> 20);
U* filled(U factor, size_t room = 0) {
  std::vector<U> host(kWords);
  for (U i = 0; i < kWords; ++i) host[i] = (i * factor) ^ (i * factor >> 13);
  U* memory = nullptr;
  (void)hipMalloc(&memory, kWords * 4 + room);
  (void)hipMemcpy(memory, host.data(), kWords * 4, hipMemcpyHostToDevice);
  return memory;
}
void print(const U* memory, U count) {
  std::vector<U> host(count);
  (void)hipMemcpy(host.data(), memory, count * 4, hipMemcpyDeviceToHost);
  L digest = 0;
  for (U word : host) digest = digest * 1000003 + word;
  std::printf("%llx\n", digest);
}
void run(void (*kernel)(Memory, U), U blocks, dim3 size, bool is_fine) {
  Memory m{filled(2654435761U), filled(40503), nullptr, filled(0), filled(0, size_t{5} << 30)};
  m.far = filled(77);
  if (is_fine) (void)hipExtMallocWithFlags((void**)&m.out, kWords * 4, hipDeviceMallocFinegrained);
  if (is_fine) (void)hipMemset(m.out, 1, kWords * 4);
  (void)hipMalloc(&m.fresh, kWords * 4);
  (void)hipMemset(m.fresh, 0, blocks * size.x * size.y * 4);
  kernel<<<blocks, size>>>(m, 5);
  print(m.out, kWords);
  print(m.fresh, blocks * size.x * size.y);
  print(m.words, 1024);
}
)";

class Writer {
 public:
  explicit Writer(uint32_t seed) : random_(seed) {}

  std::string kernel(int number) {
    has_atomics_ = below(3) == 0;
    std::string body = statements({}, 3 + below(3));
    if (has_atomics_ && below(2) == 0) body += relay();
    if (below(5) == 0) body += "if (t % 9 == n) return;\n__syncthreads();\n";
    if (below(6) == 0) body += fault();
    if (number % 12 == 5)
      body +=
          "for (U r = 0; r < 4; ++r) {\nfor (U k = 0; k < 1000 * n; ++k) b += b >> "
          "9;\n__syncthreads();\n}\n";
    if (number % 6 == 0)
      body += fmt::format("for (U k = 0; k < 17000 + {}; ++k) a += a >> 9;\n", pick({"n", "t"}));
    return fmt::format("KERNEL(kernel{}) {{\nBEGIN\n{}END\n}}\n", number, body);
  }

  std::string launch(int number) {
    return fmt::format("  if (number == {0}) run(kernel{0}, {1}, dim3({2}), {3});\n", number,
                       2 + below(4), pick({"64", "128", "100", "16, 12", "32, 8", "7, 9"}),
                       below(3) == 0);
  }

 private:
  struct Place {
    int depth = 0;
    bool is_uniform = true;  // All threads of the workgroup come here together.
    bool in_loop = false;
  };

  uint32_t below(uint32_t limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  // Puts a new word in place of each @, and a new condition in place of each ~.
  std::string filled(const std::string& form, int depth) {
    std::string text;
    for (const char letter : form) {
      if (letter == '@') {
        text += word(depth + 1);
      } else {
        text += letter == '~' ? condition(depth + 1) : std::string(1, letter);
      }
    }
    return text;
  }

  std::string word(int depth) {
    if (depth > 2 || below(3) == 0)
      return pick({"a", "b", "c", "t", "id", "n", "7U", "U(blockIdx.x)"});
    return filled(pick({"(@ + @)",
                        "(@ * @)",
                        "(@ ^ @)",
                        "(@ - @)",
                        "(@ / (@ | 1))",
                        "(@ % 11)",
                        "U(int(@) / 6)",
                        "(@ << @ % 32)",
                        "U(int(@) >> 3)",
                        "(~ ? @ : @)",
                        "min(@, @)",
                        "U(__popc(@))",
                        "U(__clz(@))",
                        "U((signed char)(@))",
                        "U((unsigned short)(@) / 3)",
                        "U(~)",
                        "U(w >> @ % 64)",
                        "U(w % 13)",
                        "U(int(fminf(fabsf(f), 1e6f)))",
                        "m.in[id + 3]",
                        "m.in[@ % kWords]",
                        "m.in[int(threadIdx.y) * 40 + int(threadIdx.x)]",
                        "m.in[n]",
                        "m.in[all - id]",
                        "U(((const unsigned char*)m.in)[id])",
                        "U(((const short*)m.in)[2 * id])",
                        "U(((const L*)m.in)[id] >> 17)",
                        "(t % 3 ? m.in : m.far)[id]",
                        "m.out[id]",
                        "U(__builtin_amdgcn_readfirstlane(@))",
                        "U(__ballot(~) >> 20)",
                        "U(__builtin_amdgcn_update_dpp(int(@), int(@), 0x113, 11, 15, false))"}),
                  depth);
  }

  std::string condition(int depth) {
    return filled(pick({"(@ % 3 == 0)", "(@ < @)", "(t < 40)", "(int(@) < 0)", "(n > 3)",
                        "(f > 20)", "(@ % 4 != 1 && t % 7 != 0)", "(blockIdx.x == 1)"}),
                  depth);
  }

  std::string assignment() {
    return filled(
        pick(
            {"a = @;",
             "b += @;",
             "c ^= @;",
             "a += @;",
             "w = w * @ + 1;",
             "m.out[id] += @;",
             "m.out[2048 + 3 * id] = @;",
             "((short*)(m.out + 8192))[id] = short(@);",
             "((L*)(m.out + 12288))[all - id] = w;",
             "f = f * 0.3f + float(@ % 999);",
             "f = 1.5f - f * 0.7f + sqrtf(float(@));",
             "d = d * 0.1 + int(@) / 3.0 + f;",
             "f = expf(-fabsf(f) / 99) + float(w % 4096);",
             "f = __half2float(__float2half(float(@ % 999) / 7) * __float2half(0.3f));",
             "((Four*)(m.out + 16384))[id] = ((const Four*)m.in)[@ % 999];",
             ("{ U r[3][2] = {}; for (U k = 0; k < 3; ++k) for (U j = 0; j < 2; ++j) r[k][j] += k "
              "* j + @; b += r[1][1] * r[2][0]; }"),
             ("{ uint4 v = ((const uint4*)m.in)[id]; v.y += v.w + @; ((uint4*)(m.out + 16384))[id] "
              "= v; }"),
             ("{ auto v = __builtin_amdgcn_raw_buffer_load_b128(buffer(m.in, 3000), 12 * id, 0, "
              "0); a += v[0] ^ v[3]; v[1] += @; __builtin_amdgcn_raw_buffer_store_b128(v, "
              "buffer(m.out + 16384, 2984), 16 * id, 0, 0); }"),
             "for (U k = 0; k < 6; ++k) b += m.in[id + 9 * k];",
             "for (U k = t; k < 200; k += 64) c += m.in[k];"}),
        0);
  }

  std::string atomic() {
    return filled(
        pick({"a += atomicAdd(m.words + @ % 4, 1U);", "atomicMax(m.words + 8 + t, @);",
              "b ^= atomicCAS(m.words + 5, 0U, id);", "__threadfence();",
              "c += __hip_atomic_load(m.words + 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);"}),
        0);
  }

  std::string together() {
    return filled(
        pick({"lds[t] = @; __syncthreads(); a += lds[@ % size]; __syncthreads();",
              ("lds[t] = @; __syncthreads(); for (U k = 0; k < 9; ++k) b += lds[t % 16 + 2 * k]; "
               "__syncthreads();"),
              ("lds[t] = 0; __syncthreads(); atomicAdd(lds + @ % size, 1U); __syncthreads(); "
               "c += lds[t];"),
              "b += __syncthreads_count(~);", "a += __shfl_xor(@, 1 + n % 2) * (size % 4 == 0);",
              "w += __shfl(w, @ % 32);"}),
        0);
  }

  std::string statement(Place at) {
    const Place inside{at.depth + 1, false, at.in_loop};
    const uint32_t kind = at.depth > 2 ? 0 : below(12);
    if (kind == 1 || kind == 2) {
      const std::string first = filled("if ~ {\n", 0) + statements(inside, 1 + below(2));
      return first + (kind == 1 ? "}" : "} else {\n" + statements(inside, 1) + "}");
    }
    if (kind == 3 || kind == 4) {
      const bool is_uniform = kind == 4 && at.is_uniform;
      const std::string head = fmt::format("for (U i{0} = 0, e{0} = {1}; i{0} < e{0}; ++i{0}) {{\n",
                                           at.depth, is_uniform ? "n" : filled("@ % 5", 0));
      return head + statements({at.depth + 1, is_uniform, !is_uniform}, 1 + below(3)) +
             fmt::format("c += i{};\n}}", at.depth);
    }
    if (kind == 5 && at.in_loop) return filled(pick({"if ~ break;", "if ~ continue;"}), 0);
    if ((kind == 6 || kind == 7) && has_atomics_) return atomic();
    if ((kind == 8 || kind == 9) && at.is_uniform) return together();
    if (kind == 10 && at.depth == 1) {
      const std::string head = filled("switch (@ % 4) {\ncase 0: ", 0) + assignment();
      const std::string second = "\ncase 1: " + assignment();
      return head + second + " break;\ndefault: " + assignment() + "\n}";
    }
    return assignment();
  }

  std::string statements(Place at, uint32_t count) {
    std::string text;
    for (; count > 0; --count) text += statement(at) + "\n";
    return text;
  }

  // Each workgroup waits for the one before, and reads what that has written.
  std::string relay() {
    return fmt::format(
        "m.out[24576 + id] = a; __syncthreads();\n"
        "if (t < {0}) {{\n"
        "  __hip_atomic_store(m.words + 512 + 8 * blockIdx.x + t, 1U, __ATOMIC_RELEASE, "
        "__HIP_MEMORY_SCOPE_AGENT);\n"
        "  U* flag = m.words + 512 + 8 * ((blockIdx.x + 1 + t) % gridDim.x) + t;\n"
        "  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == 0) {{}}\n"
        "  {1}\n"
        "}}\n"
        "__syncthreads(); b += m.out[24576 + (id + size) % all];\n",
        1 + below(8), pick({"", "m.out[id] += 1;"}));
  }

  std::string fault() {
    return pick({"m.out[id + 1] = a; b += m.out[id];\n",
                 "if (t > 20) __syncthreads();\nm.out[id] = 1;\n", "a += m.in[kWords - 50 + t];\n",
                 "if (m.fresh[kWords - 1 - id] > 3) m.out[id] = 2;\n", "a /= t ^ 9;\n",
                 "lds[t / 2] = t; __syncthreads(); a += lds[0];\n",
                 "if (t == 9) while (atomicAdd(m.words + 7, 0U) == 0) {}\n"});
  }

  std::mt19937 random_;
  bool has_atomics_ = false;
};

}  // namespace

std::string random_kernels(uint32_t seed, int count) {
  Writer writer(seed);
  std::string text = kPrelude;
  for (int number = 0; number < count; ++number) text += writer.kernel(number);
  text += "int main(int, char** argv) {\n  const int number = std::atoi(argv[1]);\n";
  for (int number = 0; number < count; ++number) text += writer.launch(number);
  return text + "}\n";
}

}  // namespace fenceline::test
