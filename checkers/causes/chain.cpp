#include "checkers/causes/chain.h"

namespace fenceline {
namespace {

constexpr int kMaxLinks = 8;
constexpr size_t kMaxWork = 20'000'000;

// The search runs backwards from the later access: first the waits that lead to it, then the
// signals that those saw, then the waits that lead to those signals.
class Search {
 public:
  Search(const Trace& trace, const Moment& from, const Moment& to)
      : trace_(trace), from_(from), to_(to) {}

  std::optional<Chain> run() {
    std::vector<Partial> frontier{{&to_, {}}};
    for (int depth = 0; depth < kMaxLinks && !frontier.empty() && !best_; ++depth) {
      std::vector<Partial> next;
      for (const Partial& partial : frontier) extend(partial, depth == 0, next);
      frontier = std::move(next);
    }
    return best_;
  }

 private:
  // The links from `start` to the later access.
  struct Partial {
    const Moment* start;
    std::vector<Link> links;
  };

  bool leads_to(const Moment& a, const Moment& b) {
    ++work_;
    return trace_.happens_before(a, b) || trace_.lacks_only_barrier(a, b);
  }

  // The race is on the flag, as when its waiter resets it. Between two volatile or cache-bit
  // accesses, it is on data.
  bool is_itself(const Step& signal) const {
    return signal.thread() == from_.thread() && signal.time == from_.time &&
           signal.where.site == from_.where.site && !(from_.is_data && to_.is_data);
  }

  void extend(const Partial& partial, bool anywhere, std::vector<Partial>& next) {
    const auto try_wait = [&](const Step& wait) {
      if (work_ > kMaxWork || !is_wait(trace_, wait) || !leads_to(wait, *partial.start)) return;
      trace_.walk_release_sequence(wait, [&](const Step& signal) {
        try_link({&signal, &wait}, partial, next);
        return true;
      });
    };
    // Latest first, so that of equal chains the one nearest to the access wins.
    if (anywhere) {
      std::for_each(trace_.steps.rbegin(), trace_.steps.rend(), try_wait);
      return;
    }
    const std::vector<uint32_t>& own = trace_.steps_by_group.at(partial.start->group());
    std::for_each(own.rbegin(), own.rend(), [&](uint32_t index) { try_wait(trace_.steps[index]); });
  }

  void try_link(const Link& link, const Partial& partial, std::vector<Partial>& next) {
    const Step& signal = *link.signal;
    const bool polls = signal.reads() && signal.atomic->value_read == signal.atomic->value_written;
    if (polls || signal.thread() == link.wait->thread()) return;
    // Whatever else two threads of a workgroup have to do with others, a barrier is what they lack.
    const auto is_outside = [&](const Step& step) {
      return from_.group() == to_.group() && step.group() != to_.group();
    };
    if (is_outside(signal) || is_outside(*link.wait)) return;
    const bool arrives = is_itself(signal) || leads_to(from_, signal);
    if (!arrives && !reached_.insert(&signal).second) return;

    std::vector<Link> links{link};
    links.insert(links.end(), partial.links.begin(), partial.links.end());
    if (!arrives) return next.push_back({&signal, std::move(links)});
    Chain chain = judge(std::move(links));
    if (!chain.defects.empty() && (!best_ || chain.cost() < best_->cost())) {
      best_ = std::move(chain);
    }
  }

  Chain judge(std::vector<Link> links) {
    Chain chain{std::move(links)};
    for (size_t i = 0; i < chain.links.size(); ++i) {
      const auto& [signal, wait] = chain.links[i];
      const size_t earlier_defects = chain.defects.size();
      const Moment& before = i == 0 ? from_ : *chain.links[i - 1].wait;
      const Moment& after = i + 1 < chain.links.size() ? *chain.links[i + 1].signal : to_;
      const Scope needed = distance(trace_.registry.place_of(signal->thread()),
                                    trace_.registry.place_of(wait->thread()));
      if (i == 0 && !is_itself(*signal) && !trace_.happens_before(before, *signal)) {
        chain.defects.push_back({Defect::Kind::kNoBarrierBeforeSignal, signal, needed,
                                 trace_.has_bare_barrier_between(before, *signal)});
      }
      judge_half(*signal, before, true, needed, chain.defects);
      judge_half(*wait, after, false, needed, chain.defects);
      judge_sequence(*signal, *wait, chain.defects);
      if (!trace_.happens_before(*wait, after)) {
        chain.defects.push_back({Defect::Kind::kNoBarrierAfterWait, wait, needed,
                                 trace_.has_bare_barrier_between(*wait, after)});
      }
      for (Defect& defect : std::span(chain.defects).subspan(earlier_defects)) defect.link = i;
    }
    drop_needless_orders(chain);
    std::ranges::sort(chain.defects, {},
                      [](const Defect& one) { return std::pair(one.kind, one.step); });
    return chain;
  }

  // Data and flags that all go past the caches are ordered by a wait and a barrier alone.
  void drop_needless_orders(Chain& chain) const {
    const auto goes_through = [&](const Moment& moment) {
      return trace_.sites[moment.where.site].cache_bits;
    };
    if (!goes_through(from_) || !goes_through(to_) ||
        std::ranges::none_of(chain.defects, &Defect::needs_barrier))
      return;
    std::erase_if(chain.defects, [&](const Defect& defect) {
      return (defect.kind == Defect::Kind::kMissingRelease ||
              defect.kind == Defect::Kind::kMissingAcquire) &&
             goes_through(*defect.step);
    });
  }

  // The widest fence by the atomic's own thread that stands between it and `other`.
  const Step* fence_between(const Step& atomic, const Moment& other, bool release) {
    const Step* widest = nullptr;
    last_fence_ = nullptr;
    const bool ordered =
        release ? trace_.happens_before(other, atomic) : trace_.happens_before(atomic, other);
    for (const uint32_t index : trace_.steps_by_group.at(atomic.group())) {
      ++work_;
      const Step& fence = trace_.steps[index];
      const Site& site = trace_.sites[fence.where.site];
      if (fence.atomic || fence.thread() != atomic.thread() ||
          (fence.time < atomic.time) != release ||
          !(release ? releases(site.order) : acquires(site.order))) {
        continue;
      }
      if (release || !last_fence_) last_fence_ = &fence;
      const Moment& first = release ? other : fence;
      const Moment& second = release ? static_cast<const Moment&>(fence) : other;
      const bool between = ordered ? trace_.happens_before(first, second) : leads_to(first, second);
      if (between && (!widest || site.scope > trace_.sites[widest->where.site].scope))
        widest = &fence;
    }
    return widest;
  }

  // Barriers are fences at workgroup scope, and the ends of kernels at agent scope.
  bool has_implicit_fence(const Step& atomic, const Moment& other, Scope needed) const {
    if (trace_.registry[atomic.group()].activity != trace_.registry[other.group()].activity) {
      return needed <= Scope::kAgent &&
             trace_.registry[atomic.group()].timeline == trace_.registry[other.group()].timeline;
    }
    return needed <= Scope::kWorkgroup && atomic.last_barrier != other.last_barrier;
  }

  void judge_half(const Step& atomic, const Moment& other, bool release, Scope needed,
                  std::vector<Defect>& defects) {
    if (atomic.atomic->scope < needed)
      defects.push_back({Defect::Kind::kScopeTooNarrow, &atomic, needed});
    const Order order = atomic.atomic->order;
    if ((release ? releases(order) : acquires(order)) || has_implicit_fence(atomic, other, needed))
      return;
    last_fence_ = nullptr;
    const Step* fence = is_itself(atomic) ? nullptr : fence_between(atomic, other, release);
    if (!fence) {
      defects.push_back({release ? Defect::Kind::kMissingRelease : Defect::Kind::kMissingAcquire,
                         &atomic, needed, false, last_fence_});
    } else if (trace_.sites[fence->where.site].scope < needed) {
      defects.push_back({Defect::Kind::kScopeTooNarrow, fence, needed});
    }
  }

  // A release sequence ends at a read-modify-write that is not inclusive with the store it reads.
  void judge_sequence(const Step& signal, const Step& wait, std::vector<Defect>& defects) {
    const Step* later = trace_.writer_of(wait.atomic->read_from);
    for (; later != &signal; ++work_) {
      const Step* earlier = trace_.writer_of(later->atomic->read_from);
      const Scope needed = distance(trace_.registry.place_of(earlier->thread()),
                                    trace_.registry.place_of(later->thread()));
      for (const Step* step : {earlier, later}) {
        const bool listed = std::ranges::any_of(defects, [&](const Defect& defect) {
          return defect.kind == Defect::Kind::kScopeTooNarrow &&
                 defect.step->where.site == step->where.site;
        });
        if (step->atomic->scope < needed && !listed)
          defects.push_back({Defect::Kind::kScopeTooNarrow, step, needed});
      }
      later = earlier;
    }
  }

  const Trace& trace_;
  const Moment& from_;
  const Moment& to_;
  std::set<const Step*> reached_;
  std::optional<Chain> best_;
  const Step* last_fence_ = nullptr;  // The nearest candidate of the latest fence_between.
  size_t work_ = 0;
};

}  // namespace

size_t Chain::cost() const {
  constexpr size_t kBarrierCost = 5;
  size_t cost = 0;
  for (const Defect& defect : defects) cost += defect.needs_barrier() ? kBarrierCost : 1;
  return cost;
}

bool is_wait(const Trace& trace, const Step& step) {
  // A library's own atomics, such as reference counts, are not the program's signals.
  const Site& site = trace.sites[step.where.site];
  return step.reads() && !site.result_ignored &&
         !(site.is_weak() && site.role == ReadRole::kData) &&
         trace.sites.user_frame(step.where.site);
}

std::optional<Chain> find_chain(const Trace& trace, const Moment& from, const Moment& to) {
  return Search(trace, from, to).run();
}

}  // namespace fenceline
