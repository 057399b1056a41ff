# AMD's HIP-CPU, as the user has installed it: HIP sources are ordinary C++, built by clang.
find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(hip_cpu_rt CONFIG QUIET)
if(NOT hip_cpu_rt_FOUND)
  message(FATAL_ERROR "This backend needs AMD's HIP-CPU, which was not found. Install it, and give "
    "its prefix in CMAKE_PREFIX_PATH.")
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "This backend needs clang, whose hooks report a kernel's plain accesses.")
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(shim ${PROJECT_SOURCE_DIR}/device/backend/hip_cpu)
get_target_property(hip_cpu_headers hip_cpu_rt::hip_cpu_rt INTERFACE_INCLUDE_DIRECTORIES)
list(GET hip_cpu_headers 0 hip_cpu_headers)
target_include_directories(fenceline_hip_headers INTERFACE ${shim})
target_link_libraries(fenceline_hip_headers INTERFACE hip_cpu_rt::hip_cpu_rt)
target_compile_options(fenceline_hip_headers INTERFACE
  -gdwarf-4 -gline-tables-only -Wno-pass-failed)
set(FENCELINE_BACKEND_SOURCE hip_cpu.cpp)

set(FENCELINE_HIPCC ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-hipcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/hip-cpu-hipcc.in ${FENCELINE_HIPCC} @ONLY)
set(FENCELINE_HIPCC_DEPENDS ${FENCELINE_HIPCC} fenceline_threaded)
