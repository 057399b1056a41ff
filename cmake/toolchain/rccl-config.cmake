# The compiler brings RCCL's header and its calls.
find_package(hip REQUIRED)
foreach(target IN ITEMS rccl roc::rccl)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
  endif()
endforeach()
