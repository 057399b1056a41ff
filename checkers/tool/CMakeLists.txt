# What the command line and the runtime both have.
fenceline_library(fenceline_exploration STATIC SOURCES
  explore/check.cpp
  explore/deadlocks.cpp
  explore/exploration.cpp
  explore/give_ups.cpp
  explore/outputs.cpp
  worker/capacity.cpp
  worker/encoding.cpp
  worker/input.cpp
  worker/interrupt.cpp
  worker/messages.cpp
  worker/protocol.cpp
  worker/runnable.cpp
  worker/supervision.cpp
  worker/transcript.cpp
  LINKS fenceline_report fenceline_schedule)

fenceline_public_headers(testing ${CMAKE_CURRENT_SOURCE_DIR}/testing)

# What programs link in place of libamdhip64. It has its own C++ library, because it has its own
# operator new.
add_library(fenceline_runtime SHARED)
fenceline_sources(fenceline_runtime worker/boot.cpp worker/ctest.cpp worker/run.cpp testing)
target_link_libraries(fenceline_runtime PRIVATE
  fenceline_runtime_calls fenceline_runtime_libraries fenceline_checkers fenceline_exploration)
# All processes of a run must have it at one address, so it asks for one that nothing else uses.
target_link_options(fenceline_runtime PRIVATE LINKER:--image-base=0x540000000000)
target_link_options(fenceline_runtime PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/worker/runtime.map
  LINKER:-z,now LINKER:-z,defs LINKER:-Bsymbolic-functions)

fenceline_library(fenceline_replay_file STATIC SOURCES explore/json_fields.cpp explore/replay_file.cpp
  LINKS fenceline_exploration)

fenceline_library(fenceline_fixes STATIC SOURCES fixes LINKS fenceline_report)

fenceline_library(fenceline_explore STATIC SOURCES
  explore/illustrate.cpp
  explore/offer_edits.cpp
  explore/python.cpp
  explore/replay.cpp
  explore/scenarios.cpp
  explore/subject.cpp
  explore/user_files.cpp
  worker/pool.cpp
  worker/worker.cpp
  LINKS fenceline_driver fenceline_fixes fenceline_replay_file TBB::tbb)
target_compile_definitions(fenceline_explore PRIVATE FENCELINE_SCENARIOS="fenceline-scenarios")

add_executable(fenceline_cli)
fenceline_sources(fenceline_cli audit cli fuzz)
fenceline_optimise_lightly(fenceline_cli)
set_target_properties(fenceline_cli PROPERTIES OUTPUT_NAME fenceline)
target_link_libraries(fenceline_cli PRIVATE fenceline_explore fenceline_formats CLI11::CLI11 rapidcheck)
add_dependencies(fenceline_cli fenceline_llvm fenceline_runtime)
