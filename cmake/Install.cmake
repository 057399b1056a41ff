# The build folder has the layout of an installation, and `cmake --install` copies it. Programs find
# the other parts from their own place, so either can be moved.
include(CMakePackageConfigHelpers)

# fenceline_provide(FILE PLACE): the place is relative to the prefix.
function(fenceline_provide file place)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${place} COPYONLY)
  cmake_path(GET place PARENT_PATH folder)
  install(FILES ${PROJECT_BINARY_DIR}/${place} DESTINATION ${folder})
endfunction()

# All that a check needs, without the scenarios.
add_custom_target(fenceline_tools)
add_dependencies(fenceline_tools fenceline_cli fenceline_host)

set_target_properties(fenceline_cli fenceline_llvm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS fenceline_cli DESTINATION bin)
install(TARGETS fenceline_llvm fenceline_runtime fenceline_host DESTINATION lib)
list(TRANSFORM programs PREPEND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ OUTPUT_VARIABLE program_files)
install(PROGRAMS ${program_files} DESTINATION bin)

# The public headers, and those that they include.
install(DIRECTORY device kernels DESTINATION include/fenceline FILES_MATCHING PATTERN "*.h"
  REGEX "/(host|cuda|hip_cpu|cuda\\.h|hip_cpu\\.h)$" EXCLUDE)
install(DIRECTORY sim/headers/ DESTINATION include/fenceline/later-hip)
install(DIRECTORY sim/libraries DESTINATION include/fenceline)
install(FILES
  scenarios/framework/definition.h scenarios/framework/parameters.h
  scenarios/framework/run.h scenarios/framework/scenario.h DESTINATION include/fenceline/scenario)
install(FILES checkers/tool/testing/gtest.h checkers/tool/testing/request.h
  DESTINATION include/fenceline/testing)

# Reports quote the scenarios' sources.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/fenceline)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios
  ${PROJECT_BINARY_DIR}/share/fenceline/scenarios SYMBOLIC)
install(DIRECTORY scenarios DESTINATION share/fenceline
  REGEX "/(framework|__pycache__|CMakeLists\\.txt)$" EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/fenceline)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md DESTINATION share/doc/fenceline)
install(FILES LICENSE DESTINATION share/doc/fenceline RENAME copyright)

# What other people's builds use in place of ROCm.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(compiler IN ITEMS hipcc clang clang++ mpicc mpicxx)
  file(CREATE_LINK fenceline ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-${compiler} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-${compiler} DESTINATION bin)
endforeach()
fenceline_provide(cmake/toolchain/toolchain.cmake lib/fenceline/toolchain.cmake)
foreach(package IN ITEMS hip hip-lang rccl)
  set(stem lib/fenceline/lib/cmake/${package}/${package})
  fenceline_provide(cmake/toolchain/${package}-config.cmake ${stem}-config.cmake)
  fenceline_provide(cmake/toolchain/hip-config-version.cmake ${stem}-config-version.cmake)
endforeach()
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sim/python
  sim/python/*.py sim/python/*.typed)
foreach(file IN LISTS python_files)
  fenceline_provide(sim/python/${file} lib/fenceline/python/${file})
endforeach()
# With this, pytest finds the plugin wherever PYTHONPATH has the package.
set(dist_info lib/fenceline/python/fenceline-${PROJECT_VERSION}.dist-info)
file(WRITE ${PROJECT_BINARY_DIR}/${dist_info}/METADATA
  "Metadata-Version: 2.1\nName: fenceline\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${PROJECT_BINARY_DIR}/${dist_info}/entry_points.txt
  "[pytest11]\nfenceline = fenceline.pytest_plugin\n")
install(DIRECTORY ${PROJECT_BINARY_DIR}/${dist_info} DESTINATION lib/fenceline/python)

foreach(file IN ITEMS
    FencelineConfig.cmake FencelineTargets.cmake expect-finding.sh replace-compiler.sh)
  fenceline_provide(cmake/package/${file} lib/cmake/Fenceline/${file})
endforeach()
# A later release keeps all that an earlier one offered.
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/Fenceline/FencelineConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(FILES ${version_file} DESTINATION lib/cmake/Fenceline)
