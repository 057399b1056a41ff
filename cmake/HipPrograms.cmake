# Building HIP sources with FENCELINE_HIPCC, the command that the backend provides.

# Programs include <fenceline/NAME/...> from here.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/fenceline)
function(fenceline_public_headers name folder)
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/include/fenceline/${name} SYMBOLIC)
endfunction()

file(GLOB_RECURSE FENCELINE_HIP_HEADERS CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/device/*.h ${PROJECT_SOURCE_DIR}/kernels/*.h
  ${PROJECT_SOURCE_DIR}/scenarios/*.h)

# fenceline_hip_unit(OBJECTS NAME file...)
# Compiles the files as one unit, because HIP's headers take longer than most of them do, and
# appends the object to the list OBJECTS. .ci/lint reads the same units.
function(fenceline_hip_unit list_name name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" text ${includes})
  set(unit ${PROJECT_BINARY_DIR}/units/${name}.hip)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  # Reports name files relative to the folder in which they were compiled.
  add_custom_command(OUTPUT ${unit}.o
    COMMAND ${FENCELINE_HIPCC} ${FENCELINE_WARNINGS} -c ${unit} -o ${unit}.o
    DEPENDS ${unit} ${sources} ${FENCELINE_HIP_HEADERS} ${FENCELINE_HIPCC_DEPENDS}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Building HIP unit ${name}" VERBATIM COMMAND_EXPAND_LISTS)
  set(${list_name} ${${list_name}} ${unit}.o PARENT_SCOPE)
endfunction()

# fenceline_hip_program(NAME object...)
function(fenceline_hip_program name)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND ${FENCELINE_HIPCC} ${ARGN} -o ${program}
    DEPENDS ${ARGN} fenceline_host ${FENCELINE_HIPCC_DEPENDS}
    COMMENT "Linking HIP program ${name}" VERBATIM)
  add_custom_target(${name} DEPENDS ${program})
  set_property(GLOBAL APPEND PROPERTY FENCELINE_PROGRAMS ${name})
endfunction()
