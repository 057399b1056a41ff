// What each subcommand does once its arguments are parsed. Each returns the exit status.
#pragma once

#include "checkers/tool/cli/report_files.h"
#include "checkers/tool/fuzz/campaign.h"

namespace fenceline {

struct CheckCommand {
  SubjectSpec subject;
  CheckOptions options;
  std::vector<std::string> suppression_files;
  ReportFiles reports;
  std::string replay_folder = "fenceline-replays";
  uint32_t time_limit = 0;

  int run();
  // `subject` names a scenario, or files that hold one.
  int run_scenario();

 protected:
  using Work = std::function<CheckResult(Runner&)>;

  // Reads the suppressions and builds the program, unless a report could not be written.
  Subject prepare();
  int run_built(Subject built, bool is_scenario, const Work& work);
  void save(const Subject& built, const MachineOptions& machine, CheckResult& result,
            std::string name) const;
};

// Its `subject` names a program or a scenario.
struct AuditCommand : CheckCommand {
  bool library = false;  // Whether the device library's own sites are weakened too.

  int run();
};

struct FuzzCommand : CheckCommand {
  static constexpr uint64_t kDefaultCases = 200;
  static constexpr uint32_t kDefaultSecondsPerCase = 5;

  fuzz::Budget budget;
  bool all = false;
  std::string campaign;  // A folder.
  std::optional<fuzz::CampaignShare> share;

  int run();

 private:
  fuzz::Progress run_share(const Subject& built, const std::vector<fuzz::Space>& spaces);
  int conclude_share(const fuzz::Progress& own) const;
  std::vector<fuzz::Space> choose(std::vector<fuzz::Space> spaces,
                                  const std::vector<std::string>& names) const;
};

struct MergeCommand {
  std::vector<std::string> places;
  ReportFiles reports;

  int run();
};

struct ListCommand {
  SubjectSpec subject;
  bool names_only = false;

  int run();
};

struct DoctorCommand {
  std::string rocm_path;
  std::string python = "python3";
  bool supported = false;

  int run() const;
};

struct ReplayCommand {
  std::string file;
  ReportFiles reports;
  bool steps = false;
  bool gdb = false;
  std::vector<std::string> gdb_arguments;

  int run();
};

}  // namespace fenceline
