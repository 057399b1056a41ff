cmake_minimum_required(VERSION 3.25)
project(Signals LANGUAGES CXX HIP)
find_package(hip 5.0 REQUIRED)

add_library(signals SHARED signals.hip launch.hip)
target_compile_options(signals PRIVATE -fgpu-rdc)
target_link_options(signals PRIVATE -fgpu-rdc)

add_executable(program main.cpp)
target_link_libraries(program PRIVATE signals hip::host)

enable_testing()
add_test(NAME program COMMAND program)
