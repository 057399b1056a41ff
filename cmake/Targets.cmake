# What every target of the project is built with.
add_library(fenceline_options INTERFACE)
target_include_directories(fenceline_options INTERFACE ${PROJECT_SOURCE_DIR})
set(FENCELINE_WARNINGS
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${FENCELINE_WERROR}>:-Werror>)
target_compile_options(fenceline_options INTERFACE ${FENCELINE_WARNINGS})

# What ordinary C++ needs in order to include <hip/hip_runtime.h>. The backend fills it in.
add_library(fenceline_hip_headers INTERFACE)

# fenceline_library(NAME TYPE SOURCES file... [LINKS target...])
function(fenceline_library name type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LINKS")
  add_library(${name} ${type} ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC fenceline_options ${arg_LINKS})
endfunction()
