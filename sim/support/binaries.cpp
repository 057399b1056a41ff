#include "sim/support/binaries.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace fenceline {
namespace {

using Elf = llvm::object::ELF64LEFile;
using llvm::file_magic;

file_magic::Impl type_of(const std::filesystem::path& file) {
  file_magic type;
  return llvm::identify_magic(file.string(), type) ? file_magic::unknown : file_magic::Impl{type};
}

template <class T>
T or_empty(llvm::Expected<T> read) {
  return llvm::expectedToStdOptional(std::move(read)).value_or(T());
}

bool any_section(const std::filesystem::path& file,
                 llvm::function_ref<bool(const Elf&, const Elf::Elf_Shdr&)> suits) {
  const auto bytes = llvm::MemoryBuffer::getFile(file.string(), false, false);
  if (!bytes || !(*bytes)->getBuffer().starts_with(llvm::ELF::ElfMagic)) return false;
  const auto elf = llvm::expectedToStdOptional(Elf::create((*bytes)->getBuffer()));
  return elf &&
         llvm::any_of(or_empty(elf->sections()), [&](const auto& one) { return suits(*elf, one); });
}

bool any_dynamic_symbol(const std::filesystem::path& file,
                        llvm::function_ref<bool(llvm::StringRef, const Elf::Elf_Sym&)> suits) {
  return any_section(file, [&](const Elf& elf, const Elf::Elf_Shdr& section) {
    if (section.sh_type != llvm::ELF::SHT_DYNSYM) return false;
    const llvm::StringRef names = or_empty(elf.getStringTableForSymtab(section));
    return llvm::any_of(or_empty(elf.symbols(&section)), [&](const Elf::Elf_Sym& symbol) {
      return suits(or_empty(symbol.getName(names)), symbol);
    });
  });
}

}  // namespace

bool is_elf(const std::filesystem::path& file) {
  const file_magic::Impl type = type_of(file);
  return type >= file_magic::elf && type <= file_magic::elf_core;
}

bool is_archive(const std::filesystem::path& file) { return type_of(file) == file_magic::archive; }

bool has_section(const std::filesystem::path& file, std::string_view name) {
  return any_section(file, [&](const Elf& elf, const Elf::Elf_Shdr& section) {
    return or_empty(elf.getSectionName(section)) == llvm::StringRef(name);
  });
}

std::set<std::string> exported_symbols(const std::filesystem::path& file) {
  std::set<std::string> names;
  any_dynamic_symbol(file, [&](llvm::StringRef name, const Elf::Elf_Sym& symbol) {
    if (symbol.isDefined()) names.emplace(name);
    return false;
  });
  return names;
}

bool has_dynamic_symbol(const std::filesystem::path& file, std::string_view name) {
  return any_dynamic_symbol(file, [&](llvm::StringRef own, const Elf::Elf_Sym& /*symbol*/) {
    return own == llvm::StringRef(name);
  });
}

}  // namespace fenceline
