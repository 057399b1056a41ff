// Programs whose findings have to be put in particular words. The first argument picks one.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

struct Slot {
  float data[7];
  int ready;
};

struct Window {
  int header;
  Slot slots[4];
};

__global__ void await(Window* window) {
  __atomic_store_n(&window->slots[2].ready, -7, __ATOMIC_RELAXED);
  while (__atomic_load_n(&window->slots[2].ready, __ATOMIC_ACQUIRE) != -2) {
  }
}

__global__ void produce(Window* window) {
  printf("the producer runs\n");
  __atomic_store_n(&window->slots[2].ready, -2, __ATOMIC_RELEASE);
}

__global__ void collide(int* a, int* b) {
  *a = static_cast<int>(blockIdx.x);
  *b = static_cast<int>(blockIdx.x);
}

__global__ void count_for_ever(int* count) {
  while (atomicAdd(count, 1) != -1) {
  }
}

template <int Order>
__device__ int add(int* flag, int value) {
  return __hip_atomic_fetch_add(flag, value, Order, __HIP_MEMORY_SCOPE_AGENT);
}

__global__ void hand_over(Window* window) {
  if (blockIdx.x == 0) {
    window->header = 1;
    add<__ATOMIC_RELAXED>(&window->slots[0].ready, 1);
    return;
  }
  while (add<__ATOMIC_ACQUIRE>(&window->slots[0].ready, 0) == 0) {
  }
  window->header = 2;
}

// Each pair of its writes races, other than the first two.
__global__ void overwrite(int* word, bool by_atomic) {
  if (blockIdx.x == 0) *word = 1;
  if (blockIdx.x == 0 && by_atomic) atomicExch(word, 2);
  if (blockIdx.x == 1 && !by_atomic) *word = 2;
  if (blockIdx.x == 2) *word = 2;
}

int main(int /*argc*/, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  Window* window = nullptr;
  int* first = nullptr;
  int* second = nullptr;
  int* pinned = nullptr;
  (void)hipMalloc(&window, sizeof(Window));
  (void)hipMemset(window, 0, sizeof(Window));
  (void)(hipMalloc(&first, 8) != hipSuccess || hipMalloc(&second, 8) != hipSuccess);
  (void)hipHostMalloc(&pinned, 8);
  *pinned = 0;
  if (is("member")) std::puts("the program's own output");
  if (is("member") || is("queued")) await<<<1, 1>>>(window);
  if (is("queued")) produce<<<1, 1>>>(window);
  if (is("names")) collide<<<2, 1>>>(second, pinned);
  if (is("order_from_the_caller")) hand_over<<<2, 1>>>(window);
  if (is("overwritten") || is("exchanged")) overwrite<<<3, 1>>>(first, is("exchanged"));
  if (is("endless")) count_for_ever<<<1, 64>>>(pinned);
}
