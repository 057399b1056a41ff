// The program that is being checked.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "checkers/tool/worker/input.h"
#include "sim/support/scratch.h"

namespace fenceline {

// How the user named the program.
struct SubjectSpec {
  std::vector<std::string> files;  // Sources and objects, one script, or one built program.
  std::vector<std::string> compile_flags;
  std::vector<std::string> arguments;
};

class Subject {
 public:
  using Digests = std::map<std::string, std::string>;

  // Builds it if need be. Throws InputError or CompileError.
  explicit Subject(SubjectSpec spec);

  // The same program, not built again.
  Subject with_arguments(std::vector<std::string> arguments) const;

  // The same program, built as if these of its sources had other contents. Throws CompileError.
  Subject with_files(const std::map<std::string, std::string>& contents) const;
  bool is_made_from(const std::string& file) const;

  // Null if its standard input is empty.
  const std::shared_ptr<Input>& input() const { return input_; }
  void set_input(std::shared_ptr<Input> input) { input_ = std::move(input); }

  const SubjectSpec& spec() const { return spec_; }
  const std::filesystem::path& executable() const { return executable_; }
  bool runs_script() const { return !interpreter_.empty(); }
  std::string name() const;
  // What the executable sees as argv. A built program's first element is its name.
  std::vector<std::string> argv() const;
  // The files that it was made from, headers included.
  const std::vector<std::string>& sources() const { return sources_; }
  // A digest for each of them, or else for the program itself.
  const Digests& fingerprints() const;

 private:
  std::vector<std::string> compiler_arguments() const;

  SubjectSpec spec_;
  std::shared_ptr<const ScratchFolder> scratch_ = std::make_shared<ScratchFolder>();
  std::filesystem::path executable_;
  std::vector<std::string> interpreter_;  // The command that runs a script.
  std::shared_ptr<Input> input_;
  std::vector<std::string> sources_;
  std::shared_ptr<Digests> fingerprints_ = std::make_shared<Digests>();
};

}  // namespace fenceline
