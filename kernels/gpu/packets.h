// An all-reduce with no barrier and no fence, for messages so small that those would be most of
// their time.
#pragma once

#include "workgroups.h"

namespace fenceline::kernels::detail {

// A packet is one atomic word: 4 bytes of elements above the low half of the call's count. Whoever
// sees the count has the elements, so nothing needs a release or an acquire.
template <class T>
constexpr int kPerPacket = 4 / sizeof(T);

template <class T>
__host__ __device__ int64_t count_packets(int m, int n) {
  return int64_t{m} * divide_up(n, kPerPacket<T>);
}

// The elements that one packet carries.
template <class T, class Element>
__device__ Tile<Element> packet_part(const Tile<Element>& matrix, int64_t index) {
  const int per_row = divide_up(matrix.columns, kPerPacket<T>);
  return matrix.part(static_cast<int>(index / per_row),
                     static_cast<int>(index % per_row) * kPerPacket<T>, 1, kPerPacket<T>);
}

template <class T>
__device__ uint64_t pack(const Tile<const T>& part, uint32_t call) {
  uint64_t packet = call;
  for (int i = 0; i < part.columns; ++i)
    packet |= uint64_t{device::detail::to_bits(part.data[i])} << (32 + 8 * sizeof(T) * i);
  return packet;
}

template <class T>
__device__ float unpack(uint64_t packet, int i) {
  const auto bits = static_cast<device::detail::Bits<T>>(packet >> (32 + 8 * sizeof(T) * i));
  return static_cast<float>(__builtin_bit_cast(T, bits));
}

template <class Visit>
__device__ void for_each_packet(int64_t packets, Visit visit) {
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < packets; i += threads)
    visit(i);
}

// `inbox` has room for every rank's packets, one rank after the other.
template <class T>
__device__ void send_packets(const Job<T>& job, uint64_t* inbox, uint32_t call) {
  const Heap& heap = job.heap;
  const int64_t packets = count_packets<T>(job.m, job.n);
  for_each_packet(packets, [&](int64_t index) {
    uint64_t* slot = inbox + heap.rank.index() * packets + index;
    const uint64_t packet = pack(packet_part<T>(job.a, index), call);
    // Pairs with the peer's loop in receive().
    for (int step = 1; step < heap.ranks; ++step)
      device::atomic_store<Order::kRelaxed>(heap, slot, packet, heap.neighbor(step));
  });
}

__device__ inline uint64_t receive(const Heap& heap, const uint64_t* slot, uint32_t call) {
  while (true) {
    const uint64_t packet = device::atomic_load<Order::kRelaxed>(heap, slot, heap.rank);
    if (static_cast<uint32_t>(packet) == call) return packet;
    device::detail::backend::pause();
  }
}

// `packet_from(rank, index)` waits for a peer's. All ranks add in one order, and get the same bits.
template <class T, class PacketFrom>
__device__ void sum_packets(const Job<T>& job, PacketFrom packet_from) {
  for_each_packet(count_packets<T>(job.m, job.n), [&](int64_t index) {
    float sums[kPerPacket<T>] = {};
    for (int rank = 0; rank < job.heap.ranks; ++rank) {
      const uint64_t packet = Rank(rank) == job.heap.rank ? pack(packet_part<T>(job.a, index), 0)
                                                          : packet_from(rank, index);
      for (int i = 0; i < kPerPacket<T>; ++i) sums[i] += unpack<T>(packet, i);
    }
    const Tile<T> output = packet_part<T>(job.output, index);
    for (int i = 0; i < output.columns; ++i) output.data[i] = static_cast<T>(sums[i]);
  });
}

// Counts this call, for every thread.
__device__ inline uint32_t number_of_call(const Context& job) {
  count_call(job);
  __syncthreads();  // Thread 0 has counted.
  return static_cast<uint32_t>(job.due[blockIdx.x]);
}

// The flags are two inboxes, which calls use in turn. A peer can be one call ahead, but not two,
// since it needs this rank's packets to end that one.
template <class T>
__global__ void all_reduce_packets(Job<T> job) {
  const uint32_t call = number_of_call(job);
  const int64_t packets = count_packets<T>(job.m, job.n);
  uint64_t* inbox = job.flags + call % 2 * packets * job.heap.ranks;
  send_packets(job, inbox, call);
  sum_packets(job, [&](int rank, int64_t index) {
    return receive(job.heap, inbox + rank * packets + index, call);
  });
}

}  // namespace fenceline::kernels::detail
