// Turns the changes that a finding asks for into edits of the user's files.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "checkers/tool/fixes/source_text.h"

namespace fenceline {

class Patch {
 public:
  // Returns the file's contents, or nothing.
  using ReadFile = std::function<std::string(const std::string& file)>;

  // It is empty unless every change can be made.
  Patch(const std::vector<Change>& changes, ReadFile read_file);

  bool empty() const { return edits_.empty(); }
  const std::vector<Edit>& edits() const { return edits_; }
  std::string diff() const;
  // Then only a compiler can tell whether the arguments still fit.
  bool changes_a_function_to_a_builtin() const;
  // The edited files, by name. No line is added to them, so that findings keep their keys.
  std::map<std::string, std::string> files_for_trial() const;

 private:
  const SourceText& source(const std::string& file);
  std::vector<Edit> edits_for(const Change& change);
  std::vector<Edit> barrier_for(const Change& change);

  std::map<std::string, std::map<uint32_t, std::string>> edited_lines(bool adds_lines) const;

  ReadFile read_file_;
  std::map<std::string, SourceText> sources_;
  std::vector<Edit> edits_;  // In the order of the text.
};

}  // namespace fenceline
