# find_package(Fenceline). The prefix is found from here, so that it can be moved.
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(Fenceline_FOUND FALSE)
  set(Fenceline_NOT_FOUND_MESSAGE "Fenceline needs CMake 3.22 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/FencelineTargets.cmake")
if(NOT TARGET Fenceline::fenceline)
  # Where /lib is a link to /usr/lib, this file may have been found through it.
  get_filename_component(_fenceline_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_fenceline_folder "${_fenceline_folder}/../../.." ABSOLUTE)
  _fenceline_import("${_fenceline_folder}")
  unset(_fenceline_folder)
endif()
