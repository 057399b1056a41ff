# What every target of the project is built with.
add_library(fenceline_options INTERFACE)
target_include_directories(fenceline_options INTERFACE ${PROJECT_SOURCE_DIR})
set(FENCELINE_WARNINGS
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${FENCELINE_WERROR}>:-Werror>)
target_compile_options(fenceline_options INTERFACE ${FENCELINE_WARNINGS})
if(FENCELINE_ASSERTIONS)
  target_compile_definitions(fenceline_options INTERFACE FENCELINE_ASSERTIONS _GLIBCXX_ASSERTIONS)
endif()

find_program(FENCELINE_CCACHE ccache)
if(FENCELINE_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 ${FENCELINE_CCACHE})
endif()

# What ordinary C++ needs in order to include <hip/hip_runtime.h>. The backend fills it in.
add_library(fenceline_hip_headers INTERFACE)

# fenceline_sources(TARGET path...): a folder stands for the .cpp files directly in it.
function(fenceline_sources target)
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    if(IS_DIRECTORY ${path})
      file(GLOB path CONFIGURE_DEPENDS ${path}/*.cpp)
    endif()
    target_sources(${target} PRIVATE ${path})
  endforeach()
endfunction()

# For code that spends its time in libraries or waiting, and takes long to optimise.
function(fenceline_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# fenceline_library(NAME TYPE SOURCES path... [LINKS target...])
function(fenceline_library name type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LINKS")
  add_library(${name} ${type})
  fenceline_sources(${name} ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC fenceline_options ${arg_LINKS})
endfunction()
