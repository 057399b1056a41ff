# ROCm's two targets. The compiler itself supplies the headers and the runtime.
if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  add_library(hip::amdhip64 INTERFACE IMPORTED)
  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")
  foreach(gpu IN LISTS GPU_TARGETS AMDGPU_TARGETS)
    set_property(TARGET hip::device APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${gpu}>")
  endforeach()
endif()

foreach(suffix IN ITEMS "" _MAJOR _MINOR _PATCH)
  set(HIP_VERSION${suffix} ${${CMAKE_FIND_PACKAGE_NAME}_VERSION${suffix}})
endforeach()
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_HIPCC_EXECUTABLE "${FENCELINE_BIN}/fenceline-hipcc")
set(hip_HIPCC_EXECUTABLE "${HIP_HIPCC_EXECUTABLE}")
set(hip_LIBRARIES hip::host hip::device)
set(HIP_LIBRARIES ${hip_LIBRARIES})
