#include "checkers/causes/repairs.h"

#include <fmt/format.h>

#include <algorithm>

#include "checkers/causes/python_words.h"

namespace fenceline {
namespace {

std::vector<Frame> own_frames(const SiteTable& sites, SiteId id) {
  std::vector<Frame> frames = sites.stack(id);
  std::erase_if(frames, [](const Frame& frame) { return frame.system; });
  return frames;
}

bool begins_with(const std::vector<Frame>& stack, std::span<const Frame> start) {
  return std::ranges::mismatch(start, stack, is_same_place).in1 == start.end();
}

}  // namespace

// The operation's own line, and as many of its callers as it takes to fix its order and scope.
std::vector<Frame> Repairs::source_of(SiteId id) const {
  const Site& site = sites_[id];
  std::vector<Frame> frames = own_frames(sites_, id);
  const auto is_alike = [&](SiteId copy) {
    const Site& other = sites_[copy];
    return other.order == site.order && other.scope == site.scope &&
           other.failure_order == site.failure_order;
  };
  size_t count = std::min<size_t>(1, frames.size());
  while (count < frames.size() &&
         !std::ranges::all_of(sites_at(id, std::span(frames).first(count)), is_alike))
    ++count;
  frames.resize(count);
  return frames;
}

std::vector<SiteId> Repairs::sites_at(SiteId id, std::span<const Frame> source) const {
  std::vector<SiteId> copies;
  for (uint32_t number = 1; number < sites_.size(); ++number) {
    const SiteId other{number};
    const Frame* there = sites_[other].op == sites_[id].op ? sites_.user_frame(other) : nullptr;
    const bool same_source = there && !source.empty() && is_same_place(*there, source.front()) &&
                             begins_with(own_frames(sites_, other), source);
    if (other == id || same_source) copies.push_back(other);
  }
  return copies;
}

std::vector<Override> Repairs::add(const Override& change) {
  finding_.faults.push_back(findings_.fault_at(Fault::Type::kSynchronization, change.site));
  if (std::ranges::count(repaired_, change.site) == 0) repaired_.push_back(change.site);
  // What the faulty copy has already is not asked of the others.
  const Site& faulty = sites_[change.site];
  const Order order = change.order == faulty.order ? Order::kRelaxed : change.order;
  const Scope scope = change.scope == faulty.scope ? Scope::kThread : change.scope;
  std::vector<Override> changes;
  for (const SiteId id : copies_of(change.site)) {
    const Site& site = sites_[id];
    strengthen(changes, {id, site.order, site.scope});
    strengthen(changes, {id, order, scope,
                         change.failure_order ? std::max(change.failure_order, {site.failure_order})
                                              : std::nullopt});
  }
  for (const Override& one : changes) strengthen(finding_.repair, one);
  return changes;
}

void Repairs::add_barrier(Change::Type side, SiteId site, SiteId other) {
  finding_.changes.push_back({side, sites_.stack(site), sites_.stack(other)});
}

const Override& Repairs::repair_of(SiteId id) const {
  return *std::ranges::find(finding_.repair, id, &Override::site);
}

Change Repairs::change_of(SiteId id) const {
  const Site& site = sites_[id];
  const Override& repair = repair_of(id);
  Change change{.stack = sites_.stack(id), .op = site.op};
  if (repair.order != site.order) change.order = repair.order;
  if (repair.failure_order != site.failure_order) change.failure_order = repair.failure_order;
  if (repair.scope != site.scope) change.scope = repair.scope;
  if (source_of(id).size() > 1 || !std::ranges::all_of(copies_of(id), [&](SiteId copy) {
        const Override& other = repair_of(copy);
        return other.order == repair.order && other.scope == repair.scope &&
               other.failure_order == repair.failure_order;
      }))
    change.type = Change::Type::kByHand;
  return change;
}

// In the words of whichever the operation is written in: Triton, the device library or HIP.
std::string Repairs::words_for(SiteId id, const Change& change) const {
  if (std::ranges::any_of(change.stack, &Frame::is_python))
    return triton_words_for(sites_[id], change, findings_.line_of(id));
  const bool library = std::ranges::any_of(change.stack, &Frame::library);
  const auto spelling = [&](Order order) {
    return library ? library_spelling(order) : hip_spelling(order);
  };
  std::string what = fmt::format("the {} at {}", name(change.op), findings_.line_of(id));
  if (const std::vector<Frame> source = source_of(id); source.size() > 1)
    what += fmt::format(", as it is called from {},", Describer::line_of(source.back()));
  std::string scope;
  if (change.scope)
    scope =
        library ? library_spelling(*change.scope) : fmt::format("{} scope", name(*change.scope));
  std::string failure;
  if (change.failure_order)
    failure = fmt::format("the failure order {}", spelling(*change.failure_order));
  if (!change.order)
    return fmt::format("give {} {}{}{}", what, scope,
                       change.scope && change.failure_order ? " and " : "", failure);
  return fmt::format("make {} {}{}{}{}{}{}", what, sites_[id].is_volatile ? "an atomic with " : "",
                     spelling(*change.order), change.scope ? " at " : "", scope,
                     change.failure_order ? ", with " : "", failure);
}

void Repairs::describe() {
  for (const SiteId id : repaired_) {
    Change change = change_of(id);
    if (!change.order && !change.failure_order && !change.scope) continue;
    std::string fix = words_for(id, change);
    if (std::ranges::count(finding_.fixes, fix) == 0) finding_.fixes.push_back(std::move(fix));
    finding_.changes.push_back(std::move(change));
  }
}

}  // namespace fenceline
