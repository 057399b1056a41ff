// MPI's values, its errors, and what its calls order.
#include <unistd.h>

#include <cstdlib>
#include <numeric>
#include <thread>

#include "ranks.h"

const auto kAll = MPI_COMM_WORLD;

CASE(launchers_variables, "clean -n 3") {
  const Ranks ranks;
  assert(ranks.count == 3 && std::atoi(std::getenv("OMPI_COMM_WORLD_LOCAL_RANK")) == ranks.own);
}

CASE(one_rank_without_the_flag, "clean") { assert(Ranks().count == 1); }

CASE(values_of_rooted_collectives, "clean -n 3") {
  const Ranks ranks;
  int value = ranks.own == 1 ? 7 : 0;
  MPI_Bcast(&value, 1, MPI_INT, 1, kAll);
  std::vector<int> all{-1, -1, 2};
  MPI_Gather(ranks.own == 2 ? MPI_IN_PLACE : &ranks.own, 1, MPI_INT, all.data(), 1, MPI_INT, 2,
             kAll);
  assert(value == 7 && (ranks.own != 2 || all == std::vector({0, 1, 2})));
  const int counts[] = {1, 1, 1};
  const int places[] = {2, 1, 0};
  MPI_Scatterv(all.data(), counts, places, MPI_INT, &value, 1, MPI_INT, 2, kAll);
  assert(value == 2 - ranks.own);
  struct {
    double value;
    int rank;
  } own{ranks.own == 1 ? 5.0 : 2.0, ranks.own}, most{};
  MPI_Reduce(&own, &most, 1, MPI_DOUBLE_INT, MPI_MAXLOC, 0, kAll);
  assert(ranks.own != 0 || (most.value == 5 && most.rank == 1));
}

CASE(values_of_other_collectives, "clean -n 3") {
  const Ranks ranks;
  const int own = ranks.own;
  int* on_gpu = own_zeros(3);
  std::iota(on_gpu, on_gpu + 3, 10 * own);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, on_gpu, 1, MPI_INT, kAll);
  assert(on_gpu[0] == own && on_gpu[2] == 20 + own);
  int sum = 0;
  MPI_Reduce_scatter_block(on_gpu, &sum, 1, MPI_INT, MPI_SUM, kAll);
  assert(sum == 30 * own + 3);
  float product = own + 2.F;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &product, 1, MPI_FLOAT, MPI_PROD, kAll, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  int before = -1;
  MPI_Scan(&own, &sum, 1, MPI_INT, MPI_SUM, kAll);
  MPI_Exscan(&own, &before, 1, MPI_INT, MPI_MAX, kAll);
  assert(product == 24 && sum == own * (own + 1) / 2 && before == own - 1 &&
         request == MPI_REQUEST_NULL);
}

CASE(own_operation_keeps_the_order_of_ranks, "clean -n 3") {
  const Ranks ranks;
  MPI_Op append = MPI_OP_NULL;
  MPI_Op_create([](void* left, void* right, int*,
                   MPI_Datatype*) { *static_cast<int*>(right) += 10 * *static_cast<int*>(left); },
                0, &append);
  int digits = ranks.own + 1;
  MPI_Allreduce(MPI_IN_PLACE, &digits, 1, MPI_INT, append, kAll);
  assert(digits == 123);
}

CASE(column_as_a_vector, "clean -n 2") {
  const Ranks ranks;
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_INT, &column);
  MPI_Type_commit(&column);
  const int matrix[] = {ranks.own, 9, 2, 9, 4, 9};
  int got[4] = {};
  MPI_Status status;
  MPI_Sendrecv(matrix, 1, column, ranks.next(), 5, got, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
               kAll, &status);
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  assert(count == 3 && status.MPI_TAG == 5 && got[0] == status.MPI_SOURCE && got[2] == 4);
}

CASE(communicators_and_groups, "clean -n 4") {
  const Ranks ranks;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(kAll, ranks.own % 2, -ranks.own, &half);
  int sum = 0;
  int place = 0;
  MPI_Comm_rank(half, &place);
  MPI_Allreduce(&ranks.own, &sum, 1, MPI_INT, MPI_SUM, half);
  assert(place == 1 - ranks.own / 2 && sum == 2 + ranks.own % 2 * 2);
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group ends = MPI_GROUP_NULL;
  const int chosen[] = {3, 0};
  MPI_Comm_group(kAll, &all);
  MPI_Group_incl(all, 2, chosen, &ends);
  if (ranks.own % 3 != 0) return;
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_create_group(kAll, ends, 0, &pair);
  place = ranks.own;
  MPI_Bcast(&place, 1, MPI_INT, 0, pair);
  assert(place == 3);
}

CASE(either_sender_may_match, "program-failed -n 3") {
  const Ranks ranks;
  if (ranks.own != 0) return void(MPI_Send(&ranks.own, 1, MPI_INT, 0, 0, kAll));
  int first = 0;
  int second = 0;
  MPI_Recv(&first, 1, MPI_INT, MPI_ANY_SOURCE, 0, kAll, MPI_STATUS_IGNORE);
  MPI_Recv(&second, 1, MPI_INT, MPI_ANY_SOURCE, 0, kAll, MPI_STATUS_IGNORE);
  assert(first == 1);  // <- either_sender_may_match
}

// Rank 1 writes a word, and rank 0 reads it after the call.
template <class Meet>
void write_then_read(Meet meet) {
  const Ranks ranks;
  int* word = word_of_first(ranks);
  if (ranks.own == 1) launch(1, 1, 1, [=] __device__ { *word = 1; });  // <- broadcast_is_no_barrier
  (void)hipDeviceSynchronize();
  int token = 0;
  meet(ranks, token);
  if (ranks.own == 0)
    launch(0, 1, 1, [=] __device__ { *word += 1; });  // <- broadcast_is_no_barrier
  (void)hipDeviceSynchronize();
}

CASE(barrier_orders, "clean -n 2") {
  write_then_read([](const Ranks&, int&) { MPI_Barrier(kAll); });
}
CASE(broadcast_orders_its_root_first, "clean -n 2") {
  write_then_read([](const Ranks&, int& token) { MPI_Bcast(&token, 1, MPI_INT, 1, kAll); });
}
CASE(broadcast_is_no_barrier, "race/missing-host-dependency -n 2") {
  write_then_read([](const Ranks&, int& token) { MPI_Bcast(&token, 1, MPI_INT, 0, kAll); });
}

template <auto Send>
void send_from_the_reader(const Ranks& ranks, int& token) {
  if (ranks.own == 0) Send(&token, 1, MPI_INT, 1, 0, kAll);
  if (ranks.own == 1) MPI_Recv(&token, 1, MPI_INT, 0, 0, kAll, MPI_STATUS_IGNORE);
}

CASE(synchronous_send_follows_its_receive, "clean -n 2") {
  write_then_read(send_from_the_reader<MPI_Ssend>);
}
CASE(plain_send_does_not, "race -n 2") { write_then_read(send_from_the_reader<MPI_Send>); }

template <bool Synchronizes, bool Waits>
void pass_a_device_buffer() {
  const Ranks ranks;
  int* out = own_zeros();
  int* in = own_zeros();
  launch(ranks.own, 1, 1, [=] __device__ { *out = 5; });  // <- send_before_the_kernel_ends
  if (Synchronizes) (void)hipDeviceSynchronize();
  MPI_Request requests[2];
  const int peer = ranks.next();
  MPI_Irecv(in, 1, MPI_INT, peer, 0, kAll, &requests[0]);   // <- kernel_before_the_wait
  MPI_Isend(out, 1, MPI_INT, peer, 0, kAll, &requests[1]);  // <- send_before_the_kernel_ends
  if (Waits) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  launch(ranks.own, 1, 1, [=] __device__ { *in += 1; });  // <- kernel_before_the_wait
  (void)hipDeviceSynchronize();
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  assert(!Synchronizes || !Waits || *in == 6);
}

CASE(device_buffers, "clean -n 2") { pass_a_device_buffer<true, true>(); }
CASE(send_before_the_kernel_ends, "race/missing-host-dependency -n 2") {
  pass_a_device_buffer<false, true>();
}
CASE(kernel_before_the_wait, "race/missing-wait -n 2") { pass_a_device_buffer<true, false>(); }

CASE(host_buffer_changes_before_the_wait, "api-misuse/buffer-in-use") {
  const Ranks ranks;
  int value = 1;
  int got = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&value, 1, MPI_INT, 0, 0, kAll, &request);  // <- host_buffer_changes_before_the_wait
  value = 2;
  MPI_Recv(&got, 1, MPI_INT, 0, 0, kAll, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(unwritten_value_travels, "uninitialized -n 2") {
  const Ranks ranks;
  int* never = nullptr;
  (void)hipMalloc(&never, sizeof(int));
  int got = 0;
  if (ranks.own == 0) return void(MPI_Send(never, 1, MPI_INT, 1, 0, kAll));
  MPI_Recv(&got, 1, MPI_INT, 0, 0, kAll, MPI_STATUS_IGNORE);
  if (got == 3) std::puts("three");  // <- unwritten_value_travels
}

CASE(both_send_first, "deadlock -n 2") {
  const Ranks ranks;
  int got = 0;
  MPI_Send(&ranks.own, 1, MPI_INT, ranks.next(), 0, kAll);  // <- both_send_first
  MPI_Recv(&got, 1, MPI_INT, ranks.next(), 0, kAll, MPI_STATUS_IGNORE);
}

CASE(test_that_never_succeeds, "deadlock -n 2") {
  const Ranks ranks;
  int got = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&got, 1, MPI_INT, ranks.next(), 0, kAll, &request);
  for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

CASE(test_that_succeeds, "clean -n 2") {
  const Ranks ranks;
  MPI_Request request = MPI_REQUEST_NULL;
  if (ranks.own == 1) usleep(100'000);
  MPI_Ibarrier(kAll, &request);
  for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

CASE(one_probe_may_miss, "program-failed -n 2") {
  const Ranks ranks;
  MPI_Request request = MPI_REQUEST_NULL;
  int value = 0;
  MPI_Isend(&ranks.own, 1, MPI_INT, ranks.next(), 0, kAll, &request);
  MPI_Barrier(kAll);
  MPI_Iprobe(ranks.next(), 0, kAll, &value, MPI_STATUS_IGNORE);
  assert(value != 0);  // <- one_probe_may_miss
  MPI_Recv(&value, 1, MPI_INT, ranks.next(), 0, kAll, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(request_left_open, "api-misuse/never-completed") {
  const Ranks ranks;
  static int got;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&got, 1, MPI_INT, 0, 0, kAll, &request);  // <- request_left_open
}

CASE(buffer_changes_in_a_collective, "api-misuse/buffer-in-use") {
  const Ranks ranks;
  int values[2] = {};
  MPI_Request open = MPI_REQUEST_NULL;
  MPI_Iallreduce(values, values + 1, 1, MPI_INT, MPI_SUM, kAll, &open);
  values[0] = 1;
  MPI_Wait(&open, MPI_STATUS_IGNORE);  // <- buffer_changes_in_a_collective
}

CASE(reduction_into_its_source, "api-misuse/same-buffer") {
  const Ranks ranks;
  int value = 0;
  MPI_Allreduce(&value, &value, 1, MPI_INT, MPI_SUM, kAll);  // <- reduction_into_its_source
}

CASE(call_from_another_thread, "api-misuse/thread-level") {
  const Ranks ranks;
  std::thread([] { MPI_Barrier(kAll); }).join();  // <- call_from_another_thread
}

CASE(types_differ, "api-misuse/mismatched-type -n 2") {
  const Ranks ranks;
  int value = 0;
  MPI_Bcast(&value, 1, ranks.own == 0 ? MPI_INT : MPI_FLOAT, 0, kAll);  // <- types_differ
}

CASE(roots_differ, "api-misuse/mismatched-collective -n 2") {
  const Ranks ranks;
  int value = 0;
  MPI_Bcast(&value, 1, MPI_INT, ranks.own, kAll);  // <- roots_differ
}

CASE(counts_differ, "api-misuse/mismatched-collective -n 2") {
  const Ranks ranks;
  int values[2] = {};
  MPI_Allreduce(MPI_IN_PLACE, values, ranks.own + 1, MPI_INT, MPI_SUM, kAll);  // <- counts_differ
}

CASE(message_too_long, "api-misuse/truncated-message") {
  const Ranks ranks;
  int values[3] = {};
  MPI_Sendrecv(values, 2, MPI_INT, 0, 0, values + 2, 1, MPI_INT, 0, 0, kAll, MPI_STATUS_IGNORE);
}

CASE(exit_without_finalize, "program-failed -n 2") {
  const Ranks ranks;
  if (ranks.own == 1) std::exit(0);  // <- exit_without_finalize
}

CASE(other_call, "unsupported") {
  const Ranks ranks;
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);  // <- other_call
}

struct Window {
  explicit Window(int* words) {
    MPI_Win_create(words, 2 * sizeof(int), sizeof(int), MPI_INFO_NULL, kAll, &handle);
  }
  Window(const Window&) = delete;
  ~Window() { MPI_Win_free(&handle); }

  MPI_Win handle = MPI_WIN_NULL;
};

CASE(window_between_fences, "clean -n 3") {
  const Ranks ranks;
  int words[2] = {ranks.own, 0};
  const Window window(words);
  int got = -1;
  MPI_Win_fence(0, window.handle);
  MPI_Get(&got, 1, MPI_INT, ranks.next(), 0, 1, MPI_INT, window.handle);
  MPI_Accumulate(&ranks.own, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, window.handle);
  MPI_Win_fence(0, window.handle);
  assert(got == ranks.next() && words[1] == (ranks.own == 0 ? 3 : 0));
}

template <bool Flushes>
void put_and_signal() {
  const Ranks ranks;
  int* words = own_zeros(2);
  const Window window(words);
  const int one = 1;
  int flag = 0;
  MPI_Win_lock_all(0, window.handle);
  if (ranks.own == 0) {
    MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, window.handle);  // <- put_without_a_flush
    if (Flushes) MPI_Win_flush(1, window.handle);
    const int zero = 0;
    MPI_Compare_and_swap(&one, &zero, &flag, MPI_INT, 1, 1, window.handle);
    MPI_Win_flush_local(1, window.handle);
  }
  while (ranks.own == 1 && flag == 0) {
    MPI_Fetch_and_op(nullptr, &flag, MPI_INT, 1, 1, MPI_NO_OP, window.handle);
    MPI_Win_flush(1, window.handle);
  }
  assert(ranks.own == 0 || words[0] == 1);  // <- put_without_a_flush
  MPI_Win_unlock_all(window.handle);
}

CASE(put_flush_and_signal, "clean -n 2") { put_and_signal<true>(); }
CASE(put_without_a_flush, "race -n 2") { put_and_signal<false>(); }

template <bool Flushes>
void add_then_meet() {
  const Ranks ranks;
  int* words = own_zeros(2);
  const Window window(words);
  const int one = 1;
  MPI_Win_lock_all(0, window.handle);
  MPI_Accumulate(&one, 1, MPI_INT, ranks.next(), 0, 1, MPI_INT, MPI_SUM, window.handle);
  if (Flushes) MPI_Win_flush_all(window.handle);
  MPI_Barrier(kAll);
  assert(words[0] == 1);  // <- accumulate_without_a_flush
  MPI_Win_unlock_all(window.handle);
}

CASE(accumulate_and_flush, "clean -n 2") { add_then_meet<true>(); }
CASE(accumulate_without_a_flush, "race -n 2") { add_then_meet<false>(); }

CASE(fetch_that_only_reads, "clean -n 2") {
  const Ranks ranks;
  int* words = own_zeros(2);
  const Window window(words);
  int got = 1;
  MPI_Win_lock_all(0, window.handle);
  MPI_Fetch_and_op(nullptr, &got, MPI_INT, ranks.next(), 0, MPI_NO_OP, window.handle);
  MPI_Win_unlock_all(window.handle);
  assert(got == 0 && words[0] == 0);
}

CASE(fetch_for_ever, "deadlock -n 2") {
  const Ranks ranks;
  const Window window(own_zeros(2));
  MPI_Win_lock_all(0, window.handle);
  for (int flag = 0; flag == 0;) {
    MPI_Fetch_and_op(nullptr, &flag, MPI_INT, ranks.next(), 0, MPI_NO_OP, window.handle);
    MPI_Win_flush_all(window.handle);
  }
}

template <bool Fences>
void put_and_change() {
  const Ranks ranks;
  int words[2] = {};
  const Window window(words);
  int value = 1;
  MPI_Win_fence(0, window.handle);
  MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window.handle);  // <- put_left_open changed_put
  value = 2;
  if (Fences) MPI_Win_fence(0, window.handle);
}

CASE(put_left_open, "api-misuse/never-completed") { put_and_change<false>(); }
CASE(changed_put, "api-misuse/buffer-in-use") { put_and_change<true>(); }

CASE(window_that_is_not_freed, "clean -n 2") {
  const Ranks ranks;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(own_zeros(), sizeof(int), 1, MPI_INFO_NULL, kAll, &window);
  if (ranks.own == 0) return;
  usleep(1000);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Put(&ranks.own, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_unlock(0, window);
}

CASE(put_past_the_window, "api-misuse/past-end") {
  const Ranks ranks;
  int words[2] = {};
  const Window window(words);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.handle);
  MPI_Put(words, 1, MPI_INT, 0, 2, 1, MPI_INT, window.handle);  // <- put_past_the_window
}
