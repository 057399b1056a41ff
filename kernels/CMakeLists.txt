fenceline_public_headers(kernels ${CMAKE_CURRENT_SOURCE_DIR})
fenceline_sources(fenceline_host host)
