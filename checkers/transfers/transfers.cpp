#include "checkers/transfers/transfers.h"

#include <fmt/core.h>

#include "checkers/region_key.h"

namespace fenceline {
namespace {

using Role = BufferInUse::Role;

// Keeps these findings apart from ordinary races between the same lines.
constexpr auto kTransfer = FindingKey::Variant::kTransfer;

const char* operation_of(const BufferInUse& buffer) {
  return buffer.role <= Role::kPutDestination ? roles::kPut : roles::kGet;
}

bool is_free_for(const BufferInUse& buffer, Thread thread, bool fence_orders_it) {
  const ThreadRegistry& registry = thread.group().registry;
  if (buffer.role != Role::kPutDestination) {
    return is_complete(registry, buffer.transfer, thread.clock());
  }
  return fence_orders_it ? stays_ahead(buffer.transfer, thread)
                         : has_arrived(registry, buffer.transfer, thread.clock());
}

template <class Map>
auto first_reaching(Map& stretches, uint64_t offset) {
  const auto next = stretches.upper_bound(offset);
  return next != stretches.begin() && std::prev(next)->second.end > offset ? std::prev(next) : next;
}

template <class Map>
void split_at(Map& stretches, uint64_t offset) {
  const auto whole = first_reaching(stretches, offset);
  if (whole == stretches.end() || whole->first >= offset) return;
  stretches.emplace(offset, whole->second);
  whole->second.end = offset;
}

}  // namespace

void TransferChecker::check_access(const Access& access) {
  if (!regions_.contains(access.region->id) || findings_.sites[access.site].in_transfer) return;
  const bool in_kernel = findings_.registry.activity_of(access.thread.group().id).kernel != nullptr;
  check(access, access.writes ? roles::kWrite : roles::kRead,
        in_kernel && (access.writes || access.atomic));
}

void TransferChecker::check(const Access& use, const char* role, bool fence_orders_it) {
  const auto region = regions_.find(use.region->id);
  if (region == regions_.end()) return;
  const Stretches& stretches = region->second;
  const uint64_t end = use.offset + use.size;
  for (auto one = first_reaching(stretches, use.offset); one != stretches.end() && one->first < end;
       ++one) {
    const auto look_at = [&](const BufferInUse& buffer) {
      if (is_free_for(buffer, use.thread, fence_orders_it) ||
          use.thread.unordered(buffer.transfer.issued) != 0)
        return;
      Access shared = use;
      shared.offset = std::max(one->first, use.offset);
      shared.size = std::min(one->second.end, end) - shared.offset;
      report(buffer, shared, role, fence_orders_it);
    };
    if (one->second.written) look_at(*one->second.written);
    if (use.writes) std::ranges::for_each(one->second.read, look_at);
  }
}

void TransferChecker::report(const BufferInUse& buffer, const Access& use, const char* role,
                             bool fence_orders_it) {
  if (Finding* finding = findings_.add(Kind::kRace, buffer.site, use.site, kTransfer)) {
    const ThreadAt where{use.thread.id(), use.site};
    finding->locations = {
        findings_.at(operation_of(buffer), buffer.where(), "", buffer.transfer.issued.time),
        findings_.at(role, where)};
    findings_.add_allocation(*finding, *use.region);
    const Group& group = use.thread.group();
    early_uses_[finding->key] = {
        buffer,          where,      group.now, group.last_barrier, use.thread.clock(),
        fence_orders_it, *use.region};
  }
  EarlyUse& first = early_uses_[findings_.latest().key];
  if (RegionKey(first.region) == RegionKey(*use.region)) first.bytes.add(use.offset, use.size);
}

void TransferChecker::record(const Access& range, const BufferInUse& buffer) {
  Stretches& stretches = regions_[range.region->id];
  const uint64_t end = range.offset + range.size;
  split_at(stretches, range.offset);
  split_at(stretches, end);
  auto one = stretches.lower_bound(range.offset);
  if (range.writes) {
    stretches.erase(one, stretches.lower_bound(end));
    stretches[range.offset] = {end, buffer};
    return;
  }
  for (uint64_t offset = range.offset; offset < end; offset = one++->second.end) {
    if (one == stretches.end() || one->first > offset) {
      const uint64_t next = one == stretches.end() ? end : std::min(end, one->first);
      one = stretches.emplace_hint(one, offset, Stretch{next});
    }
    // A quiet that covers this transfer covers those of its GPU that came before it.
    std::vector<BufferInUse>& read = one->second.read;
    while (!read.empty() && read.back().transfer.issuer == buffer.transfer.issuer &&
           range.thread.unordered(read.back().transfer.issued) == 0) {
      read.pop_back();
    }
    read.push_back(buffer);
  }
}

void TransferChecker::on_transfer(const TransferIssue& issue) {
  const auto range = [&](const TransferIssue::Buffer& buffer, bool writes) {
    return Access{issue.thread, issue.site, writes, buffer.region, buffer.offset, issue.size};
  };
  const Access source = range(issue.source, false);
  const Access destination = range(issue.destination, true);
  const char* role = issue.is_put ? roles::kPut : roles::kGet;
  if (source.region) check(source, role, false);
  if (destination.region) check(destination, role, issue.is_put);

  if (source.region && !issue.blocking) {
    record(source,
           {issue.transfer, issue.site, issue.is_put ? Role::kPutSource : Role::kGetSource});
  }
  if (destination.region) {
    record(destination, {issue.transfer, issue.site,
                         issue.is_put ? Role::kPutDestination : Role::kGetDestination});
  }
}

void TransferChecker::check_end_of_workgroup(const Region& region, const Stretches& stretches) {
  const auto look_at = [&](const BufferInUse& buffer) {
    if (is_complete(findings_.registry, buffer.transfer, all_quiets_)) return;
    Finding* finding = findings_.add(Kind::kUseAfterFree, buffer.site, kNoSite, kTransfer);
    if (!finding) return;
    finding->cause = "missing-quiet";
    finding->message = fmt::format("a workgroup ends while a {} may still use its {}",
                                   operation_of(buffer), findings_.describe(region));
    finding->locations = {
        findings_.at(operation_of(buffer), buffer.where(), "", buffer.transfer.issued.time)};
    finding->fixes = {"call shmem::quiet before the workgroup ends"};
  };
  for (const auto& [offset, stretch] : stretches) {
    if (stretch.written) look_at(*stretch.written);
    std::ranges::for_each(stretch.read, look_at);
  }
}

void TransferChecker::on_region_destroyed(const Region& region, const Thread* by) {
  const auto found = regions_.find(region.id);
  if (found == regions_.end()) return;
  if (by) {
    check({*by, region.freed_at, true, &region, 0, region.size}, "free", false);
  } else {
    check_end_of_workgroup(region, found->second);
  }
  regions_.erase(found);
}

}  // namespace fenceline
