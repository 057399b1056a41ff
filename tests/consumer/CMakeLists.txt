# Somebody else's project. REPOSITORY names a git URL to take Fenceline from, if it is not installed.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Fenceline GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(Fenceline)
else()
  find_package(Fenceline 0.1 REQUIRED)
endif()

enable_testing()
add_library(order INTERFACE)
target_compile_definitions(order INTERFACE FENCED)
fenceline_add_test(fenced SOURCES ring.hip LIBRARIES order GPUS 3 SCHEDULES 11 ARGS --items 5)
fenceline_add_test(unfenced SOURCES ring.hip GPUS 2 FINDS race)
fenceline_add_test(NAME again TARGET fenced OPTIONS --gpus 2 --strategy pct)

fenceline_add_test(misjudged TARGET unfenced GPUS 2 FINDS deadlock)
fenceline_add_test(unnoticed TARGET unfenced GPUS 2)
set_tests_properties(misjudged unnoticed PROPERTIES WILL_FAIL ON)
