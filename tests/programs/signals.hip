// A producer signals a consumer. Each faulty case breaks one link, which the finding must name.
#include "cases.h"

constexpr int kThreads = 128;

struct Channel {
  int data[kThreads];
  int out[kThreads];
  int flag;
  int credit;
  int relayed;
};

// GPU 0 runs the producer and GPU 1 the consumer.
template <class Producer, class Consumer>
void exchange(int threads, Producer produce, Consumer consume) {
  auto* channel = zeros<Channel>();
  launch(0, 1, threads, [=] __device__ { produce(*channel); });
  launch(1, 1, threads, [=] __device__ { consume(*channel); });
  finish_all();
}

__device__ void fill(Channel& c, int value = 1) { c.data[threadIdx.x] = value; }
__device__ void use(Channel& c) { c.out[threadIdx.x] += c.data[threadIdx.x]; }

template <int Order = kRelease, int Scope = kSystem>
__device__ void send(Channel& c) {
  fill(c);
  __syncthreads();
  if (threadIdx.x == 0) post<Order, Scope>(&c.flag);
}

template <int Order = kAcquire, int Scope = kSystem>
__device__ void receive(Channel& c) {
  if (threadIdx.x == 0) await<Order, Scope>(&c.flag);
  __syncthreads();
  use(c);
}

#define DO(...) [] __device__(Channel& c) { __VA_ARGS__; }

CASE(release_and_acquire, "clean") { exchange(kThreads, DO(send(c)), DO(receive(c))); }

CASE(relaxed_signal, "race/missing-release") {
  exchange(kThreads, DO(send<kRelaxed>(c)), DO(receive(c)));
}

CASE(relaxed_wait, "race/missing-acquire") {
  exchange(kThreads, DO(send(c)), DO(receive<kRelaxed>(c)));
}

CASE(agent_signal, "race/scope-too-narrow") {
  exchange(kThreads, DO(send<kRelease, kAgent>(c)), DO(receive(c)));
}

CASE(agent_wait, "race/scope-too-narrow") {
  exchange(kThreads, DO(send(c)), DO(receive<kAcquire, kAgent>(c)));
}

CASE(fences_around_relaxed, "clean") {
  exchange(1, DO(fill(c); __threadfence_system(); post<kRelaxed>(&c.flag)),
           DO(await<kRelaxed>(&c.flag); __threadfence_system(); use(c)));
}

__device__ void send_after_agent_fence(Channel& c) {
  fill(c);
  __threadfence();  // <- agent_fence
  post<kRelaxed>(&c.flag);
}

CASE(agent_fence, "race/scope-too-narrow") {
  exchange(1, DO(send_after_agent_fence(c)), DO(receive(c)));
}

CASE(fence_before_the_data, "race/missing-release") {
  exchange(1, DO(__threadfence_system(); fill(c); post<kRelaxed>(&c.flag)), DO(receive(c)));
}

CASE(fence_before_the_wait, "race/missing-acquire") {
  exchange(1, DO(send(c)), DO(__threadfence_system(); await<kRelaxed>(&c.flag); use(c)));
}

CASE(volatile_flag_alone, "race/missing-release") {
  exchange(1, DO(fill(c); *static_cast<volatile int*>(&c.flag) = 1), DO(receive(c)));
}

CASE(signal_without_barrier, "race/no-barrier-before-signal") {
  exchange(kThreads, DO(fill(c); if (threadIdx.x == 0) post(&c.flag)), DO(receive(c)));
}

CASE(signal_after_bare_barrier, "race/no-barrier-before-signal") {
  exchange(kThreads, DO(fill(c); __builtin_amdgcn_s_barrier(); if (threadIdx.x == 0) post(&c.flag)),
           DO(receive(c)));
}

CASE(wait_without_barrier, "race/no-barrier-after-wait") {
  exchange(kThreads, DO(send(c)), DO(if (threadIdx.x == 0) await(&c.flag); use(c)));
}

CASE(signal_before_data, "race/signal-before-data") {
  exchange(1, DO(post(&c.flag); fill(c)), DO(receive(c)));
}

__device__ void poll_plainly(Channel& c) {
  while (c.flag == 0) {  // <- plain_flag
  }
  use(c);
}

CASE(plain_flag, "race/plain-flag") { exchange(1, DO(fill(c); c.flag = 1), DO(poll_plainly(c))); }

enum class Fault { kNone, kSameValue, kNoCredit, kRelaxedCredit };

template <Fault F>
__device__ void produce_rounds(Channel& c) {
  for (int round = 1; round <= 3; ++round) {
    if (F != Fault::kNoCredit && threadIdx.x == 0) await(&c.credit, round - 1);
    if (F != Fault::kNoCredit) __syncthreads();
    fill(c, round);
    __syncthreads();
    if (threadIdx.x == 0) post(&c.flag, F == Fault::kSameValue ? 1 : round);
  }
}

template <Fault F>
__device__ void consume_rounds(Channel& c) {
  constexpr int kOrder = F == Fault::kRelaxedCredit ? kRelaxed : kRelease;
  for (int round = 1; round <= 3; ++round) {
    if (threadIdx.x == 0) await(&c.flag, F == Fault::kSameValue ? 1 : round);
    __syncthreads();
    use(c);
    __syncthreads();
    if (threadIdx.x == 0) post<kOrder>(&c.credit, round);
  }
}

template <Fault F>
void rounds() {
  exchange(kThreads, DO(produce_rounds<F>(c)), DO(consume_rounds<F>(c)));
}

CASE(rounds_with_credits, "clean") { rounds<Fault::kNone>(); }
CASE(flag_never_reset, "race/stale-flag") { rounds<Fault::kSameValue>(); }
CASE(no_credit, "race/buffer-reused-too-early") { rounds<Fault::kNoCredit>(); }
CASE(relaxed_credit, "race/missing-release") { rounds<Fault::kRelaxedCredit>(); }

CASE(wavefronts_without_credit, "race/buffer-reused-too-early") {
  auto* c = zeros<Channel>();
  launch(0, 1, 128, [=] __device__ {
    for (int round = 1; round <= 3; ++round) {
      if (threadIdx.x < 64) {
        fill(*c, round);
        __threadfence_block();
        if (threadIdx.x == 0) post(&c->flag, round);
      } else {
        await(&c->flag, round);
        c->out[threadIdx.x] += c->data[127 - threadIdx.x];
      }
    }
  });
}

CASE(one_of_many_signals_is_relaxed, "race/missing-release") {
  auto* c = zeros<Channel>();
  launch(0, 1, 64, [=] __device__ {
    fill(*c);
    if (threadIdx.x == 9) {
      atomicAdd_system(&c->flag, 1);  // <- one_of_many_signals_is_relaxed
    } else {
      __atomic_fetch_add(&c->flag, 1, kRelease);
    }
  });
  launch(1, 1, 64, [=] __device__ {
    await(&c->flag, 64);
    use(*c);
  });
}

template <int Order>
void relay() {
  auto* c = zeros<Channel>();
  launch(0, 1, 1, [=] __device__ { send(*c); });
  launch(1, 1, 1, [=] __device__ {
    await(&c->flag);
    post<Order>(&c->relayed);
  });
  launch(2, 1, 1, [=] __device__ {
    await(&c->relayed);
    use(*c);
  });
}

CASE(relay_over_three_gpus, "clean") { relay<kRelease>(); }
CASE(relaxed_relay, "race/missing-release") { relay<kRelaxed>(); }

CASE(store_ends_a_release_sequence, "race/missing-release") {
  exchange(1, DO(send(c); post<kRelaxed>(&c.flag, 2)),
           DO(await<kRelaxed>(&c.flag, 2); await(&c.flag, 2); use(c)));
}

CASE(update_continues_a_release_sequence, "clean") {
  exchange(1, DO(send(c); atomicAdd_system(&c.flag, 1)),
           DO(await<kRelaxed>(&c.flag, 2); await(&c.flag, 2); use(c)));
}

void signal_from_next_kernel(int consumer_gpu) {
  auto* c = zeros<Channel>();
  launch(0, 1, 1, [=] __device__ { fill(*c); });
  launch(0, 1, 1, [=] __device__ { post<kRelaxed>(&c->flag); });
  (void)hipSetDevice(consumer_gpu);
  launch(consumer_gpu, 1, 1, [=] __device__ { receive(*c); }, new_stream());
}

CASE(kernel_boundary_within_a_gpu, "clean") { signal_from_next_kernel(0); }
CASE(kernel_boundary_across_gpus, "race/missing-release") { signal_from_next_kernel(1); }

CASE(wide_signal_narrow_wait, "clean") {
  auto* data = zeros(2);
  auto* packet = zeros<unsigned long long>();
  launch(0, 1, 1, [=] __device__ {
    data[0] = 1;
    __atomic_store_n(packet, 1ULL << 32, kRelease);
  });
  launch(1, 1, 1, [=] __device__ {
    await(reinterpret_cast<int*>(packet) + 1);
    data[1] = data[0];
  });
}

CASE(coarse_grained_flag, "coarse-grained-signal/between-gpus") {
  (void)zeros();
  int* flag = nullptr;
  (void)hipMalloc(&flag, sizeof(int));  // <- coarse_grained_flag
  (void)hipMemset(flag, 0, sizeof(int));
  (void)hipDeviceSynchronize();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  launch(1, 1, 1, [=] __device__ { post(flag); });
}

template <class Between>
void store_buffering(Between between) {
  int* flags = zeros(2);
  int* seen = zeros(2);
  for (int me = 0; me < 2; ++me) {
    launch(me, 1, 1, [=] __device__ {
      post<kRelease>(flags + me);
      between();
      seen[me] = peek<kAcquire>(flags + 1 - me);
    });
  }
  finish_all();
  assert(seen[0] + seen[1] > 0);  // <- stale_values stale_despite_agent_fences
}

CASE(stale_values, "program-failed") {
  store_buffering([] __device__ {});
}
CASE(stale_despite_agent_fences, "program-failed") {
  store_buffering([] __device__ { __threadfence(); });
}
CASE(no_stale_values_after_system_fences, "clean") {
  store_buffering([] __device__ { __threadfence_system(); });
}

CASE(reads_of_one_word_stay_in_order, "clean") {
  exchange(1, DO(for (int i = 1; i <= 4; ++i) post<kRelaxed>(&c.flag, i)),
           DO(const int first = peek<kRelaxed>(&c.flag); assert(peek<kRelaxed>(&c.flag) >= first)));
}

CASE(alternate_lanes_load_one_value, "clean") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    post<kRelaxed>(flags);
    post<kRelaxed>(flags + 1);
  });
  launch(1, 1, 8, [=] __device__ {
    const int which = static_cast<int>(threadIdx.x % 2);
    const int seen = peek<kRelaxed>(flags + which);
    assert(seen == __shfl(seen, which));
  });
}
