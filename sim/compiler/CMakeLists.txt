fenceline_library(fenceline_driver STATIC SOURCES driver LINKS fenceline_abi fenceline_support)
fenceline_use_llvm(fenceline_driver clangOptions LLVMOption LLVMTargetParser LLVMSupport LLVMDemangle)
file(READ driver/prelude.h prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"(@prelude@)\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS driver/prelude.h)
target_include_directories(fenceline_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(fenceline_driver PRIVATE
  FENCELINE_CLANG="${FENCELINE_CLANG}"
  FENCELINE_ROCM_PATH="${FENCELINE_ROCM_PATH}"
  FENCELINE_DEVICE_LIBRARIES="${FENCELINE_DEVICE_LIBRARIES}"
  FENCELINE_HOST_LIBRARY="libfenceline_host.a"
  FENCELINE_LLVM_PROGRAM="fenceline-llvm"
  FENCELINE_RUNTIME="libfenceline_runtime.so")

add_executable(fenceline_llvm)
fenceline_sources(fenceline_llvm . builtins device host loops real_code taints wave_code)
fenceline_optimise_lightly(fenceline_llvm)
target_link_libraries(fenceline_llvm PRIVATE LLVM fenceline_driver)
set_target_properties(fenceline_llvm PROPERTIES
  OUTPUT_NAME fenceline-llvm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(fenceline_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
