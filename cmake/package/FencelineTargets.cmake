# What find_package and FetchContent both give. docs/install.md describes it.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(_fenceline_import prefix)
  add_executable(Fenceline::fenceline IMPORTED GLOBAL)
  set_target_properties(Fenceline::fenceline PROPERTIES
    IMPORTED_LOCATION "${prefix}/bin/fenceline" FENCELINE_PREFIX "${prefix}")

  add_library(Fenceline::device STATIC IMPORTED GLOBAL)
  set_target_properties(Fenceline::device PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/libfenceline_host.a"
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_COMPILE_FEATURES "cxx_std_20;hip_std_20")

  add_library(Fenceline::kernels INTERFACE IMPORTED GLOBAL)
  set_target_properties(Fenceline::kernels PROPERTIES INTERFACE_LINK_LIBRARIES Fenceline::device)
endfunction()

# CMake would pass over a HIP source that reaches the target in another way, and the test would be
# clean without it. This header then stops the build.
function(_fenceline_guard name folder)
  set(strays "$<FILTER:$<TARGET_PROPERTY:${name},SOURCES>,INCLUDE,[.](hip|cu)$>")
  file(GENERATE OUTPUT "${folder}/guard-of-the-test.h" CONTENT
    "$<$<BOOL:${strays}>:#error \"list ${strays} under SOURCES of fenceline_add_test\">\n")
  target_compile_options(${name} PRIVATE "-include${folder}/guard-of-the-test.h")
endfunction()

# An ordinary executable target, except that `fenceline cc` compiles and links it. Each source is
# included by a .cpp file, because its language cannot be set for one target alone.
function(_fenceline_add_program name)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CXX" IN_LIST languages)
    message(FATAL_ERROR "fenceline_add_test(${name}): the project must enable the language CXX.")
  endif()
  get_target_property(prefix Fenceline::fenceline FENCELINE_PREFIX)
  add_executable(${name})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.fenceline")
  _fenceline_guard(${name} "${folder}")
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\$<")
      message(FATAL_ERROR "fenceline_add_test(${name}): SOURCES takes no generator expressions.")
    endif()
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    if(source MATCHES "\\.(hip|cu|cpp|cc|cxx)$")
      get_source_file_property(is_generated "${source}" GENERATED)
      if(NOT is_generated AND NOT EXISTS "${source}")
        message(FATAL_ERROR "fenceline_add_test(${name}): there is no file ${source}.")
      endif()
      string(SHA1 digest "${source}")
      string(SUBSTRING ${digest} 0 8 digest)
      cmake_path(GET source STEM stem)
      string(MAKE_C_IDENTIFIER "${stem}" stem)
      set(unit "${folder}/${stem}-${digest}.cpp")
      file(CONFIGURE OUTPUT "${unit}" CONTENT "#include \"@source@\"\n" @ONLY)
      set_source_files_properties("${unit}" PROPERTIES
        OBJECT_DEPENDS "${source};${prefix}/bin/fenceline;${prefix}/lib/fenceline-llvm")
      set(source "${unit}")
    endif()
    target_sources(${name} PRIVATE "${source}")
  endforeach()
  set(launcher /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/replace-compiler.sh"
    "${prefix}/bin/fenceline-hipcc")
  set_target_properties(${name} PROPERTIES
    C_COMPILER_LAUNCHER "${launcher}" CXX_COMPILER_LAUNCHER "${launcher}"
    CXX_LINKER_LAUNCHER "${launcher}" LINKER_LANGUAGE CXX
    CXX_SCAN_FOR_MODULES OFF DISABLE_PRECOMPILE_HEADERS ON UNITY_BUILD OFF
    INTERPROCEDURAL_OPTIMIZATION OFF CXX_CLANG_TIDY "")
  # Assertions are checks too. The project's warnings may be another compiler's.
  target_compile_options(${name} PRIVATE -UNDEBUG -Wno-unknown-warning-option)
  target_link_libraries(${name} PRIVATE Fenceline::kernels)
endfunction()

# fenceline_add_test([NAME] name (SOURCES file... [LIBRARIES item...] | TARGET program)
#                    [RANKS n] [GPUS n] [SCHEDULES n] [OPTIONS flag...] [ARGS argument...]
#                    [FINDS kind])
function(fenceline_add_test)
  set(single NAME TARGET RANKS GPUS SCHEDULES FINDS)
  set(many SOURCES LIBRARIES OPTIONS ARGS)
  # A list would lose an empty argument, and add_test would take some for its keywords. So the
  # program's arguments become code, each behind an empty generator expression.
  set(ours "")
  set(arguments "")
  set(keyword "")
  set(i 0)
  while(i LESS ARGC)
    if(ARGV${i} IN_LIST single OR ARGV${i} IN_LIST many)
      set(keyword ${ARGV${i}})
      list(APPEND ours ${keyword})
    elseif(keyword STREQUAL "ARGS")
      string(APPEND arguments " [====[$<0:>${ARGV${i}}]====]")
    else()
      list(APPEND ours "${ARGV${i}}")
    endif()
    math(EXPR i "${i} + 1")
  endwhile()
  cmake_parse_arguments(arg "" "${single}" "${many}" ${ours})
  list(APPEND arg_NAME ${arg_UNPARSED_ARGUMENTS})
  list(LENGTH arg_NAME names)
  if(NOT names EQUAL 1)
    message(FATAL_ERROR "fenceline_add_test takes one name before its keywords, not '${arg_NAME}'.")
  endif()
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES LIBRARIES OPTIONS ARGS)
  if(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "fenceline_add_test(${arg_NAME}): ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  endif()

  if(DEFINED arg_SOURCES AND NOT DEFINED arg_TARGET)
    _fenceline_add_program(${arg_NAME} ${arg_SOURCES})
    target_link_libraries(${arg_NAME} PRIVATE ${arg_LIBRARIES})
    set(arg_TARGET ${arg_NAME})
  elseif(NOT DEFINED arg_TARGET OR DEFINED arg_SOURCES OR DEFINED arg_LIBRARIES)
    message(FATAL_ERROR
      "fenceline_add_test(${arg_NAME}) takes either SOURCES, with any LIBRARIES, or a TARGET.")
  endif()

  if(DEFINED arg_RANKS)
    list(APPEND arg_OPTIONS --ranks ${arg_RANKS})
  endif()
  if(DEFINED arg_GPUS)
    list(APPEND arg_OPTIONS --gpus ${arg_GPUS})
  endif()
  if(DEFINED arg_SCHEDULES)
    list(APPEND arg_OPTIONS --schedules ${arg_SCHEDULES})
  endif()
  if(NOT arg_OPTIONS MATCHES "--replay-dir")
    list(APPEND arg_OPTIONS
      --replay-dir "${CMAKE_CURRENT_BINARY_DIR}/fenceline-replays/${arg_NAME}")
  endif()
  set(command "$<TARGET_FILE:Fenceline::fenceline>" check "$<TARGET_FILE:${arg_TARGET}>")
  if(DEFINED arg_FINDS)
    list(PREPEND command
      /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect-finding.sh" ${arg_FINDS})
  endif()
  cmake_language(EVAL CODE
    "add_test(NAME \"\${arg_NAME}\" COMMAND \${command} \${arg_OPTIONS} -- ${arguments})")
endfunction()

cmake_policy(POP)
