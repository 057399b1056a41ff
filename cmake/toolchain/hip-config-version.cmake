# The version is that of the headers which the compiler finds.
execute_process(COMMAND "${FENCELINE_BIN}/fenceline-hipcc" --version OUTPUT_VARIABLE answer)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" PACKAGE_VERSION "${answer}")
if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
