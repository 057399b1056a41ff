# The .deb that `./dev package` builds.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME fenceline)
set(CPACK_PACKAGE_CONTACT "The Fenceline project")
set(CPACK_PACKAGE_DESCRIPTION
  "Runs unmodified HIP programs on a CPU, and reports the races, missing fences
and deadlocks that they could have on AMD MI300X. Comes with a symmetric-heap
device library and collectives.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# What a check runs and reads. The shared libraries are worked out from the programs, except
# libllvm22: llvm-22-dev holds a link to it, and dpkg-shlibdeps then names it only now and then.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-22, lld-22, llvm-22, libllvm22, libstdc++-12-dev, libamdhip64-dev, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb, libgtest-dev, librapidcheck-dev")
include(CPack)
