#include "checkers/tool/fuzz/space.h"

#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "sim/schedule/policy.h"

namespace fenceline::fuzz {
namespace {

// A number's range is usually far too wide to run. Most values stay within kNear times its default,
// and in one case of kOneInFar, one number goes up to kFar times.
constexpr int64_t kNear = 4;
constexpr int64_t kFar = 64;
constexpr int kOneInFar = 6;
constexpr int64_t kLeastReach = 8;  // For numbers whose default is about their least.
constexpr int kFewComputeUnits = 8;
constexpr int kSchedulesInMix = 1 << 20;
constexpr int kStepBits = 14;

using rc::Gen;

Gen<int> between(int64_t least, int64_t most) {
  return rc::gen::cast<int>(rc::gen::inRange(least, std::max(least, most) + 1));
}

// Every order of magnitude is as likely as any other.
Gen<int> any_magnitude(int64_t least, int64_t most) {
  return rc::gen::mapcat(between(0, std::bit_width(static_cast<uint64_t>(most - least))),
                         [=](int bits) {
                           return between(least + (int64_t{1} << bits) / 2,
                                          std::min(most, least + (int64_t{1} << bits) - 1));
                         });
}

Gen<int> parameter(const Dimension& one, bool far) {
  if (!one.choices.empty()) return between(one.least, one.most);
  const int64_t unit = std::max(int64_t{one.fallback} - one.least + 1, kLeastReach / kNear);
  const auto reach = [&](int64_t times) {
    return std::min<int64_t>(one.most, one.least + times * unit);
  };
  if (far) return between(one.fallback, reach(kFar));
  return rc::gen::weightedOneOf<int>({{2, rc::gen::just(one.fallback)},
                                      {2, any_magnitude(one.least, reach(kNear))},
                                      {1, between(one.least, reach(kNear))}});
}

// Half of the time, a GPU has so few that they run out.
Gen<int> resource(const Dimension& one, int few) {
  return rc::gen::oneOf(rc::gen::just(one.fallback), between(one.least, std::min(few, one.most)));
}

Gen<Case> any_case(const Space& space) {
  return rc::gen::exec([&space] {
    const std::vector<Dimension>& all = space.dimensions;
    Case one{{*between(all[Space::kGpus].least, all[Space::kGpus].most),
              *resource(all[Space::kComputeUnits], kFewComputeUnits),
              *resource(all[Space::kHardwareQueues], all[Space::kHardwareQueues].most)}};
    const size_t far = Space::kFirstParameter +
                       *between(0, kOneInFar * (all.size() - Space::kFirstParameter) - 1L);
    for (size_t i = Space::kFirstParameter; i < all.size(); ++i)
      one.values.push_back(*parameter(all[i], i == far));

    const uint64_t seed = *rc::gen::arbitrary<uint64_t>();
    const SeededSchedule schedule = schedule_at(*between(1, kSchedulesInMix), seed, "");
    one.schedule = schedule_of(schedule, uint64_t{1} << *between(4, kStepBits));
    return one;
  });
}

std::string spelling(const Dimension& dimension, int value) {
  return dimension.choices.empty() ? std::to_string(value) : dimension.choices[value];
}

}  // namespace

std::vector<Space> parse_spaces(const std::string& description, const MachineOptions& machine) {
  const auto up_to = [](const char* name, int least, uint32_t most) {
    return Dimension{name, static_cast<int>(most), least, static_cast<int>(most)};
  };
  std::vector<Space> spaces;
  for (const nlohmann::json& scenario : nlohmann::json::parse(description)) {
    spaces.push_back(
        {scenario.at("name"),
         scenario.at("finding") != "",
         {up_to("gpus", std::max(1, scenario.at("least_ranks").get<int>()), machine.gpus),
          up_to("compute-units", 1, machine.compute_units),
          up_to("hardware-queues", 1, machine.hardware_queues)}});
    for (const nlohmann::json& one : scenario.at("parameters"))
      spaces.back().dimensions.push_back(
          {one.at("name"), one.at("default"), one.at("least"), one.at("most"), one.at("choices")});
  }
  return spaces;
}

Case generate(const Space& space, uint64_t seed, uint64_t index) {
  if (index == 0) {
    Case defaults{.schedule = default_schedule()};
    for (const Dimension& one : space.dimensions) defaults.values.push_back(one.fallback);
    return defaults;
  }
  uint64_t name = 0;
  for (const unsigned char letter : space.scenario) name = scramble(name + letter);
  return any_case(space)(rc::Random({seed, name, index, 0}), rc::kNominalSize).value();
}

std::vector<std::string> arguments_of(const Space& space, const Case& one) {
  std::vector<std::string> arguments{space.scenario};
  for (const auto& [name, value] : describe(space, one, 0, {}).parameters) {
    arguments.insert(arguments.end(), {"--" + name, value});
  }
  return arguments;
}

MachineOptions machine_of(const Case& one, MachineOptions limits) {
  limits.gpus = one.values[Space::kGpus];
  limits.compute_units = one.values[Space::kComputeUnits];
  limits.hardware_queues = one.values[Space::kHardwareQueues];
  return limits;
}

FuzzedCase describe(const Space& space, const Case& one, uint64_t index,
                    Disturbances disturbances) {
  const MachineOptions machine = machine_of(one, {});
  FuzzedCase described{space.scenario,
                       index,
                       machine.gpus,
                       machine.compute_units,
                       machine.hardware_queues,
                       {},
                       disturbances.preemptions,
                       disturbances.stale_values};
  for (size_t i = Space::kFirstParameter; i < one.values.size(); ++i) {
    described.parameters.emplace_back(space.dimensions[i].name,
                                      spelling(space.dimensions[i], one.values[i]));
  }
  return described;
}

}  // namespace fenceline::fuzz
