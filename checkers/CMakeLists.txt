fenceline_library(fenceline_report STATIC SOURCES
  report/acceptance.cpp
  report/audit_text.cpp
  report/collection.cpp
  report/fuzz_text.cpp
  report/lines.cpp
  report/suppressions.cpp
  report/text.cpp
  LINKS fmt::fmt-header-only nlohmann_json::nlohmann_json)

fenceline_library(fenceline_checkers STATIC SOURCES
  all_checkers.cpp
  barriers.cpp
  bounds.cpp
  captures.cpp
  causes/accessors.cpp
  causes/chain.cpp
  causes/conclusion.cpp
  causes/diagnosis.cpp
  causes/early_uses.cpp
  causes/hardware.cpp
  causes/plain_flags.cpp
  causes/repairs.cpp
  causes/rounds.cpp
  causes/steps.cpp
  causes/time_outs.cpp
  causes/trace.cpp
  coarse_signals.cpp
  coverage.cpp
  deadlock.cpp
  describer.cpp
  diagrams/history.cpp
  diagrams/selection.cpp
  diagrams/timeline.cpp
  diagrams/wait_graph.cpp
  findings.cpp
  incidents.cpp
  race_detector.cpp
  races.cpp
  shadow/cells.cpp
  shadow/interval.cpp
  shadow/line.cpp
  shadow/shadow.cpp
  stalled_waits.cpp
  transfers.cpp
  uninitialized.cpp
    volatile_order.cpp
  weak_accesses.cpp
  LINKS fenceline_model fenceline_report)

# The checkers under free-running threads, for HIP-CPU. GCC's libbacktrace finds their lines.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET backtrace PARENT_PATH gcc_folder)
fenceline_library(fenceline_threaded STATIC SOURCES
  threaded/access_hooks.cpp
  threaded/host.cpp
  threaded/host_calls.cpp
  threaded/host_notes.cpp
  threaded/kernel_calls.cpp
  threaded/memory.cpp
  threaded/monitor.cpp
  threaded/sites.cpp
  threaded/stream.cpp
  threaded/workgroup.cpp
  LINKS fenceline_checkers ${backtrace})
target_compile_options(fenceline_threaded PRIVATE
  -fno-omit-frame-pointer -fno-optimize-sibling-calls -idirafter${gcc_folder}/include)
file(REAL_PATH ${PROJECT_SOURCE_DIR} source_folder)
target_compile_definitions(fenceline_threaded PRIVATE FENCELINE_SOURCE_DIR="${source_folder}")

if(NOT FENCELINE_BACKEND STREQUAL "sim")
  return()
endif()

# What the command line and the runtime both have.
fenceline_library(fenceline_exploration STATIC SOURCES
  explore/capacity.cpp
  explore/check.cpp
  explore/exploration.cpp
  explore/give_ups.cpp
  explore/input.cpp
  explore/interrupt.cpp
  explore/messages.cpp
  explore/outputs.cpp
  explore/protocol.cpp
  explore/supervision.cpp
  explore/transcript.cpp
  LINKS fenceline_report fenceline_schedule)

fenceline_public_headers(testing ${CMAKE_CURRENT_SOURCE_DIR}/testing)

# What programs link in place of libamdhip64. It has its own C++ library, because it has its own
# operator new.
add_library(fenceline_runtime SHARED explore/boot.cpp explore/ctest.cpp explore/run.cpp testing/bodies.cpp)
target_link_libraries(fenceline_runtime PRIVATE fenceline_engine fenceline_checkers fenceline_exploration)
target_link_options(fenceline_runtime PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/explore/runtime.map
  LINKER:-z,now LINKER:-z,defs LINKER:-Bsymbolic-functions)

fenceline_library(fenceline_explore STATIC SOURCES
  explore/illustrate.cpp
  explore/json_fields.cpp
  explore/pool.cpp
  explore/replay.cpp
  explore/replay_file.cpp
  explore/scenarios.cpp
  explore/subject.cpp
  explore/user_files.cpp
  explore/worker.cpp
  LINKS fenceline_driver fenceline_exploration TBB::tbb)
target_compile_definitions(fenceline_explore PRIVATE FENCELINE_SCENARIOS="fenceline-scenarios")

fenceline_library(fenceline_fuzz STATIC SOURCES
  fuzz/campaign.cpp
  fuzz/merge.cpp
  fuzz/share.cpp
  fuzz/share_files.cpp
  fuzz/shrink.cpp
  fuzz/space.cpp
  LINKS fenceline_explore rapidcheck)

fenceline_library(fenceline_audit STATIC SOURCES audit/audit.cpp audit/sites.cpp
  LINKS fenceline_exploration)

fenceline_library(fenceline_formats STATIC SOURCES
  formats/chrome_trace.cpp
  formats/html.cpp
  formats/json.cpp
  formats/junit.cpp
  formats/markup.cpp
  formats/sarif.cpp
  formats/svg.cpp
  formats/timeline_svg.cpp
  formats/wait_graph_svg.cpp
  LINKS fenceline_report)
target_compile_definitions(fenceline_formats PUBLIC FENCELINE_VERSION="${PROJECT_VERSION}")

add_executable(fenceline_cli
  cli/check_commands.cpp
  cli/doctor.cpp
  cli/flags.cpp
  cli/fuzz_commands.cpp
  cli/list.cpp
  cli/main.cpp
  cli/replay.cpp
  cli/report_files.cpp
  cli/subcommands.cpp)
set_target_properties(fenceline_cli PROPERTIES OUTPUT_NAME fenceline)
target_link_libraries(fenceline_cli PRIVATE fenceline_audit fenceline_formats fenceline_fuzz CLI11::CLI11)
add_dependencies(fenceline_cli fenceline_llvm fenceline_runtime)
