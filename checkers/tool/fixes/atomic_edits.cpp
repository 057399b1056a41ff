#include "checkers/tool/fixes/atomic_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace fenceline {
namespace {

using Span = SourceText::Span;

constexpr std::array kStandardOrders{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
constexpr std::array kHipScopes{"SINGLETHREAD", "WAVEFRONT", "WORKGROUP", "AGENT", "SYSTEM"};
constexpr std::array kFenceScopes{"singlethread", "wavefront", "workgroup", "agent", ""};

using fenceline::hip_spelling;

std::string hip_spelling(Scope scope) {
  return fmt::format("__HIP_MEMORY_SCOPE_{}", kHipScopes[raw(scope)]);
}

// The argument with another order, if it names one in a way that is known.
std::optional<std::string> with_order(std::string_view argument, Order order) {
  for (uint8_t i = 0; i <= raw(Order::kSeqCst); ++i) {
    const auto swapped = [&](std::string_view before, std::string_view after) {
      return std::string(argument.substr(0, argument.size() - before.size())).append(after);
    };
    if (argument == hip_spelling(Order{i})) return hip_spelling(order);
    if (argument.ends_with(library_spelling(Order{i})))
      return swapped(library_spelling(Order{i}), library_spelling(order));
    if (argument.find("memory_order") != argument.npos && argument.ends_with(kStandardOrders[i]))
      return swapped(kStandardOrders[i], kStandardOrders[raw(order)]);
  }
  return std::nullopt;
}

class AtomicEditor {
 public:
  AtomicEditor(const SourceText& source, SourceText::Call call, const Change& change)
      : source_(source), call_(std::move(call)), name_(source[call_.name]), change_(change) {}

  std::vector<Edit> run() {
    bool is_whole = false;
    if (name_.starts_with("__hip_atomic_") || name_.starts_with("__atomic_")) {
      is_whole = edit_builtin();
    } else if (name_ == "__builtin_amdgcn_fence") {
      is_whole = edit_amd_fence();
    } else if (name_.starts_with("__threadfence")) {
      is_whole = !change_.order && change_.scope >= Scope::kAgent &&
                 put(call_.name,
                     change_.scope == Scope::kSystem ? "__threadfence_system" : "__threadfence");
    } else {
      is_whole = edit_hip_function() || edit_named_arguments();
    }
    return is_whole ? edits_ : std::vector<Edit>{};
  }

 private:
  bool put(Span span, std::string text) {
    const std::optional<Edit> edit = source_.replace(span, std::move(text));
    if (edit) edits_.push_back(*edit);
    return edit.has_value();
  }

  size_t argument_count() const {
    const bool is_hip = name_.starts_with("__hip");
    switch (change_.op) {
      case Op::kFence: return 1;
      case Op::kCas: return 6;
      case Op::kLoad: return name_ == "__atomic_load_n" ? 2 : 3;
      default: return is_hip || name_ == "__atomic_exchange" ? 4 : 3;
    }
  }

  // Their last arguments are the order, that of a failure, and the scope, as far as they have them.
  bool edit_builtin() {
    std::vector<Span> rest = call_.arguments;
    // A macro may stand for several of them.
    if (rest.size() != argument_count()) return false;
    const auto take = [&](std::optional<std::string> text) {
      const Span argument = rest.back();
      rest.pop_back();
      return !text || put(argument, *text);
    };
    const auto spelled = [](const auto& value) {
      return value ? std::optional<std::string>(hip_spelling(*value)) : std::nullopt;
    };
    return (name_.starts_with("__hip") ? take(spelled(change_.scope)) : !change_.scope) &&
           (change_.op != Op::kCas || take(spelled(change_.failure_order))) &&
           take(spelled(change_.order));
  }

  bool edit_amd_fence() {
    return call_.arguments.size() >= 2 &&
           (!change_.order || put(call_.arguments[0], hip_spelling(*change_.order))) &&
           (!change_.scope ||
            put(call_.arguments[1], fmt::format("\"{}\"", kFenceScopes[raw(*change_.scope)])));
  }

  // These are relaxed, and cover one GPU unless their name says "_system".
  bool edit_hip_function() {
    static const std::map<std::string_view, std::string_view> kBuiltins{
        {"atomicAdd", "fetch_add"}, {"atomicSub", "fetch_sub"}, {"atomicExch", "exchange"},
        {"atomicAnd", "fetch_and"}, {"atomicOr", "fetch_or"},   {"atomicXor", "fetch_xor"},
        {"atomicMax", "fetch_max"}, {"atomicMin", "fetch_min"}, {"atomicCAS", ""}};
    const std::string_view stem = name_.substr(0, name_.find("_system"));
    const auto builtin = kBuiltins.find(stem);
    if (builtin == kBuiltins.end() || change_.failure_order || !is_in_header_function(stem))
      return false;
    if (!change_.order)
      return change_.scope == Scope::kSystem && put(call_.name, fmt::format("{}_system", stem));
    const Scope scope = change_.scope.value_or(stem == name_ ? Scope::kAgent : Scope::kSystem);
    return change_.op == Op::kRmw && !builtin->second.empty() &&
           put({call_.closing, call_.closing},
               fmt::format(", {}, {}", hip_spelling(*change_.order), hip_spelling(scope))) &&
           put(call_.name, fmt::format("__hip_atomic_{}", builtin->second));
  }

  bool is_in_header_function(std::string_view stem) const {
    return change_.stack.front().system &&
           std::ranges::any_of(change_.stack, [&](const Frame& frame) {
             return frame.system && frame.function.starts_with(stem);
           });
  }

  // As for std::atomic and the device library, whose first order is that of a success.
  bool edit_named_arguments() {
    edits_.clear();
    std::vector<Span> all = call_.template_arguments;
    all.insert(all.end(), call_.arguments.begin(), call_.arguments.end());
    std::vector<Span> orders;
    std::vector<Span> scopes;
    for (const Span argument : all) {
      if (with_order(source_[argument], Order::kRelaxed)) orders.push_back(argument);
      if (const size_t at = source_[argument].rfind("Scope::k"); at != std::string::npos)
        scopes.push_back({argument.begin + at, argument.end});
    }
    const auto put_order = [&](size_t index, std::optional<Order> order) {
      return !order || (index < orders.size() &&
                        put(orders[index], *with_order(source_[orders[index]], *order)));
    };
    // What a macro or a function of the user's does with its arguments is not known.
    return change_.stack.front().system && orders.size() <= (change_.op == Op::kCas ? 2 : 1) &&
           put_order(0, change_.order) && put_order(1, change_.failure_order) &&
           (!change_.scope ||
            (scopes.size() == 1 && put(scopes[0], library_spelling(*change_.scope))));
  }

  const SourceText& source_;
  const SourceText::Call call_;
  const std::string_view name_;
  const Change& change_;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> edit_atomic(const SourceText& source, size_t place, const Change& change) {
  const std::optional<SourceText::Call> call = source.call_at(place);
  return call ? AtomicEditor(source, *call, change).run() : std::vector<Edit>{};
}

}  // namespace fenceline
