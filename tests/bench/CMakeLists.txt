add_executable(bench bench.cpp measure.cpp)
target_link_libraries(bench PRIVATE fenceline_support fmt::fmt)
target_compile_definitions(bench PRIVATE
  FENCELINE_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}" FENCELINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  FENCELINE_CXX="${CMAKE_CXX_COMPILER}")

find_package(hip_cpu_rt CONFIG QUIET)
set(hip_cpu_headers "")
if(hip_cpu_rt_FOUND)
  get_target_property(hip_cpu_headers hip_cpu_rt::hip_cpu_rt INTERFACE_INCLUDE_DIRECTORIES)
  list(GET hip_cpu_headers 0 hip_cpu_headers)
endif()
target_compile_definitions(bench PRIVATE FENCELINE_HIP_CPU_HEADERS="${hip_cpu_headers}")

# Each library that a process has makes its forks slower.
add_executable(forks forks.cpp)
target_link_libraries(forks PRIVATE fenceline_options)
target_link_options(forks PRIVATE LINKER:--as-needed)

add_dependencies(bench forks fenceline)
set_target_properties(bench forks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
