// Makes a site of each place in the program as it is first reached, from its debug information.
#pragma once

#include <map>
#include <tuple>

#include "sim/abi/manifest.h"
#include "sim/model/ids.h"
#include "sim/model/site_table.h"

namespace fenceline::threaded {

using ReturnAddresses = std::vector<uintptr_t>;

// Whether the file is one of HIP's own. A user's project may have an include/hip too.
bool is_hip_header(const std::string& path);

class Sites {
 public:
  // `site` lacks only its stack and its position.
  SiteId find(const ReturnAddresses& addresses, Site site);
  // Of the calling host thread's call.
  SiteId here();

  const SiteTable& table() const { return table_; }

 private:
  using Form = std::tuple<Op, Order, Order, Scope, uint8_t>;

  Frame frame_at(const std::string& file, const char* function, uint32_t line);

  SiteTable table_;
  std::map<std::pair<ReturnAddresses, Form>, SiteId> by_addresses_;
  std::map<std::pair<std::string, Form>, SiteId> by_lines_;  // The optimiser copies code.
  std::map<std::string, std::vector<std::string>> sources_;
  uint32_t position_ = 0;
};

}  // namespace fenceline::threaded
