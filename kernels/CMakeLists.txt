fenceline_public_headers(kernels ${CMAKE_CURRENT_SOURCE_DIR})
target_sources(fenceline_host PRIVATE host/plan.cpp host/recipe.cpp)
