#include "checkers/describer.h"
#include "checkers/members.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

std::vector<uint32_t> coordinates(const Dim3& extent, uint64_t index) {
  const Dim3 at = extent.coordinates(index);
  if (extent.z > 1) return {at.x, at.y, at.z};
  return extent.y > 1 ? std::vector{at.x, at.y} : std::vector{at.x};
}

Actor actor_of(const Activity& activity, const ThreadRegistry& registry) {
  return {.kind = activity.kind,
          .gpu = raw(activity.device),
          .ordinal = activity.ordinal,
          .kernel = activity.kernel ? activity.kernel->name : "",
          .stream = activity.stream,
          .rank = registry.has_ranks ? std::optional(registry.shown_rank(activity.rank))
                                     : std::nullopt};
}

// The variable in a call such as `hipMalloc((void**)&inbox[r], bytes)`, without its subscripts. A
// line may have several, so the search begins at the call's own column.
std::string allocated_name(const Frame& frame) {
  std::string_view line = frame.text;
  const auto find_call = [&](size_t from) {
    return std::min(line.find("alloc", from), line.find("Alloc", from));
  };
  const size_t call = find_call(frame.column > frame.indent ? frame.column - frame.indent - 1 : 0);
  if (call == std::string_view::npos) return {};
  line = line.substr(call, line.find_first_of(",;", call) - call);
  if (line.find('&') == std::string_view::npos) return {};
  std::string name;
  int depth = 0;
  for (const char c : line.substr(line.find('&') + 1)) {
    depth += c == '[' ? 1 : 0;
    if (depth == 0 && c != '(' && c != ')' && c != ' ') name += c;
    depth -= c == ']' ? 1 : 0;
  }
  return name;
}

// The variable in a line such as `float* inbox = world.zeros<float>(count);`.
std::string assigned_name(const Frame& frame) {
  std::string_view line = frame.text;
  if (std::ranges::count(line, '=') != 1) return {};
  line = line.substr(0, line.find_first_of("[="));
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  return line.ends_with(')') ? "" : std::string(line.substr(line.find_last_of(" *&.>") + 1));
}

// The same for Python, as in `self.flags = torch.zeros(count, device="cuda")`.
std::string tensor_name(const Frame& frame) {
  const size_t before = frame.text.rfind("; ", frame.column - frame.indent - 1);
  const std::string text = frame.text.substr(before == std::string::npos ? 0 : before + 2);
  const size_t end = text.find_first_of(" =:");
  const size_t next = text.find_first_not_of(' ', end);
  const std::string name = text.substr(0, end);
  const bool assigns = next != std::string::npos && text[next] == '=' &&
                       name.find_first_of("([,") == std::string::npos;
  return assigns ? name : "";
}

}  // namespace

Location Describer::at(std::string role, SiteId site, std::string note) const {
  return {std::move(role), sites.stack(site), std::nullopt, std::move(note)};
}

Location Describer::at(std::string role, ActivityId activity, std::string note) const {
  Location location = at(std::move(role), registry[activity].site, std::move(note));
  location.actor = actor_of(registry[activity], registry);
  return location;
}

Location Describer::at(std::string role, const ThreadAt& where, std::string note, Time time) const {
  Location location = at(std::move(role), where.site, std::move(note));
  const GroupId group = where.thread.group();
  if (group == GroupId{}) return location;
  const Activity& activity = registry.activity_of(group);
  Actor& actor = location.actor.emplace(actor_of(activity, registry));
  actor.origin = where;
  actor.time = time;
  if (activity.kernel) {
    actor.block = coordinates(activity.grid, registry[group].index);
    actor.thread = coordinates(activity.block, activity.rank_of(where.thread));
  }
  return location;
}

SourceLine Describer::source_line(SiteId site) const {
  const Frame* frame = sites.user_frame(site);
  return frame ? SourceLine{frame->file, frame->line} : SourceLine{};
}

std::string Describer::line_of(SiteId site) const {
  const Frame* frame = sites.user_frame(site);
  return frame ? line_of(*frame) : "an unknown line";
}

std::string Describer::line_of(const Frame& frame) {
  return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

std::string Describer::name_of(const Region& region) const {
  if (region.name) return *region.name;
  const Frame* frame = sites.user_frame(region.allocated_at);
  if (!frame) return {};
  if (frame->is_python()) return tensor_name(*frame);
  return region.symmetric ? assigned_name(*frame) : allocated_name(*frame);
}

std::string Describer::describe_as(const Region& region, const std::string& name) const {
  if (region.device == kHost) return "a host variable";
  if (region.kind == RegionKind::kShared) return "__shared__ " + name;
  const bool is_on_gpu = region.kind == RegionKind::kDevice || region.kind == RegionKind::kVariable;
  const std::string kind = region.kind == RegionKind::kPinned ? "pinned" : "managed";
  const std::string owner = is_on_gpu ? fmt::format("GPU {}'s", raw(region.device)) : kind;
  const std::string what =
      !is_on_gpu && name.starts_with(kind) ? name : owner + " " + (name.empty() ? "memory" : name);
  return region.name ? what
                     : fmt::format("{} (allocated at {})", what, line_of(region.allocated_at));
}

std::string Describer::describe(const Region& region) const {
  return describe_as(region, name_of(region));
}

std::string Describer::describe_part(const Region& region, const MemberPath& path) const {
  const std::string name = name_of(region);
  if (!name.empty()) return describe_as(region, name + path.text);
  const std::string_view member =
      std::string_view(path.text).substr(path.text.starts_with("->") ? 2 : 0);
  return fmt::format("{} {} of {}", member.starts_with('[') ? "element" : "member", member,
                     describe(region));
}

std::string Describer::describe(const Region& region, int64_t offset, uint64_t size) const {
  const MemberPath path = path_to(region, offset, size);
  if (!path.members.empty()) return (path.is_exact ? "" : "part of ") + describe_part(region, path);
  if (size == 1) return fmt::format("byte {} of {}", offset, describe(region));
  return fmt::format("bytes {}..{} of {}", offset, offset + static_cast<int64_t>(size) - 1,
                     describe(region));
}

std::string Describer::describe_word(const Region& region, uint64_t offset, uint32_t size) const {
  const MemberPath path = path_to(region, offset, size);
  if (region.device == kHost || (size == region.size && path.members.empty()))
    return describe(region);
  return path.is_exact ? describe_part(region, path)
                       : describe(region, static_cast<int64_t>(offset), size);
}

std::string Describer::describe_operation(SiteId id) const {
  const Site& site = sites[id];
  const std::string_view what = name(site.op);
  if (site.is_volatile && site.order == Order::kRelaxed) return fmt::format("volatile {}", what);
  return fmt::format("{} {}, {} scope", name(site.order), what, name(site.scope));
}

void Describer::add_allocation(Finding& finding, const Region& region) const {
  if (region.allocated_at != kNoSite)
    finding.locations.push_back(at(roles::kAllocation, region.allocated_at));
}

}  // namespace fenceline
