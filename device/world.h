// The host side: ranks as threads or processes, one for each GPU, and their symmetric heap.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <typeinfo>
#include <vector>

#include "bytes.h"
#include "error.h"
#include "heap.h"
#include "random.h"

namespace fenceline::device {

struct WorldOptions {
  int ranks = 0;  // 0 for one on every GPU.
  size_t heap_bytes = size_t{1} << 30;
  int seconds_after_failure = 10;  // See run_world.
  // With fewer GPUs than ranks, rank r gets GPU r modulo their number. Where a call waits for the
  // rank's GPU, it then waits for the world's streams alone, so all work must be in those.
  bool share_gpus = false;
  // Unless it is 0, ranks are delayed at random, and `empty` memory starts as garbage.
  uint64_t stress_seed = 0;
  int seconds_to_join = 120;  // For which processes wait for each other at the start.
};

// The most ranks that one GPU gets in a world of that many threads.
int ranks_per_gpu(int ranks);

class World;

namespace detail {

class Rendezvous;
struct RankPlace;
struct WorldState;

void run_rank(const WorldOptions& options, Rendezvous& rendezvous, const RankPlace& place,
              const std::function<void(World&)>& body);
WorldState& state_of(World& world);

}  // namespace detail

// Runs `body` on a thread for each rank, with GPU r current on rank r.
//
// If a rank throws, the others get an Error from their next collective call, and run_world throws
// the first failure. A kernel that waits for the failed rank cannot be stopped, so if a rank has
// still not ended after `seconds_after_failure`, the failure is printed and the process exits.
void run_world(const WorldOptions& options, const std::function<void(World&)>& body);

struct Launched {
  Rank rank;
  int ranks = 0;
};

// What a launcher has told this process, if one has started it.
std::optional<Launched> launched();

// As run_world, but each of a launcher's processes is one rank, and runs `body` on the calling
// thread. They must be on one machine. It returns, or throws the first failure, once all have
// ended.
void join_world(const WorldOptions& options, const std::function<void(World&)>& body,
                Caller caller = Caller::current());

// One rank's handle. Every rank must make the same collective calls in the same order; if they
// differ, all ranks get an Error that names both, and the call has no effect.
class World {
 public:
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  Rank rank() const { return heap_.rank; }
  int size() const { return heap_.ranks; }
  const Heap& heap() const { return heap_; }

  // Non-blocking streams, made on first use and kept until the world ends.
  hipStream_t stream(int index = 0);

  // With a stress seed, waits for a random time. Collective calls and stream() do this themselves.
  void dawdle();

  // Collective. Waits for all work on the rank's GPU, completes its puts and gets, and meets the
  // other ranks.
  void barrier(Caller caller = Caller::current());

  // Collective. Returns the root's value on every rank. It does not wait for the GPU. Between
  // processes, the type must be trivially copyable, a vector of such, or a string.
  template <class T>
  T broadcast(const T& value, Rank root, Caller caller = Caller::current()) {
    const bool is_root = root == rank();
    if constexpr (detail::Portable<T>) {
      return detail::from_bytes<T>(
          share_bytes(is_root ? detail::to_bytes(value) : "", typeid(T), root, caller));
    } else {
      return *static_cast<const T*>(
          share_object(is_root ? std::make_shared<T>(value) : nullptr, typeid(T), root, caller)
              .get());
    }
  }

  // Collective. Returns every rank's value, by rank. It does not wait for the GPU either.
  template <detail::Portable T>
  std::vector<T> gather(const T& value, Caller caller = Caller::current()) {
    std::vector<T> values;
    for (const std::string& bytes : gather_bytes(detail::to_bytes(value), typeid(T), caller))
      values.push_back(detail::from_bytes<T>(bytes));
    return values;
  }

  // Collective. Throws on every rank unless all give the same words, such as "uses 4 slots".
  void agree(const std::string& what, Caller caller = Caller::current());

  // Allocations are collective, and aligned to 256 bytes. On return, every rank's copy is filled.
  // Counts must agree between ranks; values need not.
  template <class T>
  T* empty(size_t count, Caller caller = Caller::current()) {
    return static_cast<T*>(allocate({typeid(T), sizeof(T), count}, {}, caller));
  }
  template <class T>
  T* zeros(size_t count, Caller caller = Caller::current()) {
    return static_cast<T*>(allocate({typeid(T), sizeof(T), count, true}, {}, caller));
  }
  // Element i is element(i).
  template <class T, class Element>
  T* generate(size_t count, Element element, Caller caller = Caller::current()) {
    const auto fill = [&](void* start) {
      std::vector<Stored<T>> values;
      values.reserve(count);
      for (size_t i = 0; i < count; ++i) values.push_back(static_cast<T>(element(i)));
      copy_now(start, values.data(), count * sizeof(T), caller);
    };
    return static_cast<T*>(allocate({typeid(T), sizeof(T), count}, fill, caller));
  }
  template <class T>
  T* full(size_t count, T value, Caller caller = Caller::current()) {
    return generate<T>(count, [&](size_t) { return value; }, caller);
  }
  // From `start` in steps of `step`, stopping short of `end`.
  template <class T, class Bound = std::conditional_t<std::is_integral_v<T>, int64_t, double>>
  T* arange(std::type_identity_t<Bound> start, std::type_identity_t<Bound> end,
            std::type_identity_t<Bound> step = 1, Caller caller = Caller::current()) {
    const auto element = [&](size_t i) { return start + static_cast<Bound>(i) * step; };
    return generate<T>(count_steps(start, end, step, caller), element, caller);
  }
  // `count` values at equal distances, the first `first` and the last `last`.
  template <class T>
  T* linspace(double first, double last, size_t count, Caller caller = Caller::current()) {
    const auto element = [&](size_t i) {
      if (i == 0 || i + 1 == count) return i == 0 ? first : last;
      return first + (last - first) * static_cast<double>(i) / static_cast<double>(count - 1);
    };
    return generate<T>(count, element, caller);
  }
  // Element i is random_value(seed, i, low, high). Give ranks different seeds for different data.
  template <class T>
  T* random(size_t count, uint64_t seed, T low, T high, Caller caller = Caller::current()) {
    using Ordered = std::conditional_t<std::is_integral_v<T>, T, double>;
    if (!(static_cast<Ordered>(low) <= static_cast<Ordered>(high))) {
      throw Error("random at " + detail::place_of(caller) + " has `low` above `high`");
    }
    return generate<T>(count, [&](size_t i) { return random_value(seed, i, low, high); }, caller);
  }

  // Collective, and a barrier, so that no peer still uses the memory. Null is allowed.
  void free(const void* allocation, Caller caller = Caller::current());

  // These two wait for all work on the rank's GPU, and then copy. They involve no other rank.
  template <class T>
  std::vector<T> read(const T* on_gpu, size_t count, Caller caller = Caller::current()) {
    std::vector<Stored<T>> values(count);
    synchronize_and_copy(values.data(), on_gpu, count * sizeof(T), caller);
    return {values.begin(), values.end()};
  }
  template <class T>
  void write(T* on_gpu, const std::vector<T>& values, Caller caller = Caller::current()) {
    const std::vector<Stored<T>> stored(values.begin(), values.end());
    synchronize_and_copy(on_gpu, stored.data(), values.size() * sizeof(T), caller);
  }

 private:
  friend void detail::run_rank(const WorldOptions& options, detail::Rendezvous& rendezvous,
                               const detail::RankPlace& place,
                               const std::function<void(World&)>& body);
  friend detail::WorldState& detail::state_of(World& world);

  // A vector of bool holds bits.
  template <class T>
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

  struct Request {
    const std::type_info& type;
    size_t element_bytes;
    size_t count;
    bool zeroed = false;
  };

  World(const Heap& heap, detail::WorldState& state) : heap_(heap), state_(state) {}

  void* allocate(const Request& request, const std::function<void(void*)>& fill, Caller caller);
  std::string share_bytes(std::string bytes, const std::type_info& type, Rank root, Caller caller);
  std::shared_ptr<const void> share_object(std::shared_ptr<const void> object,
                                           const std::type_info& type, Rank root, Caller caller);
  std::vector<std::string> gather_bytes(std::string bytes, const std::type_info& type,
                                        Caller caller);
  static size_t count_steps(int64_t start, int64_t end, int64_t step, Caller caller);
  static size_t count_steps(double start, double end, double step, Caller caller);
  static void copy_now(void* to, const void* from, size_t bytes, Caller caller);
  void synchronize_and_copy(void* to, const void* from, size_t bytes, Caller caller);

  Heap heap_;
  detail::WorldState& state_;
};

}  // namespace fenceline::device
