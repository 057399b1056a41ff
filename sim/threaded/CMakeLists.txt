# The checkers under free-running threads, for HIP-CPU. GCC's libbacktrace finds their lines.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET backtrace PARENT_PATH gcc_folder)
fenceline_library(fenceline_threaded STATIC SOURCES . LINKS fenceline_checkers ${backtrace})
target_compile_options(fenceline_threaded PRIVATE
  -fno-omit-frame-pointer -fno-optimize-sibling-calls -idirafter${gcc_folder}/include)
file(REAL_PATH ${PROJECT_SOURCE_DIR} source_folder)
target_compile_definitions(fenceline_threaded PRIVATE FENCELINE_SOURCE_DIR="${source_folder}")
