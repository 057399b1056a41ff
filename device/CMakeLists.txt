fenceline_public_headers(device ${CMAKE_CURRENT_SOURCE_DIR})

# Ordinary C++ that calls HIP. `fenceline cc` links it without being asked.
fenceline_library(fenceline_host STATIC SOURCES
  backend/${FENCELINE_BACKEND_SOURCE}
  host
  LINKS fenceline_hip_headers)
target_include_directories(fenceline_host PUBLIC ${PROJECT_BINARY_DIR}/include)
set_target_properties(fenceline_host PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
