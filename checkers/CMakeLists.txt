fenceline_library(fenceline_report STATIC SOURCES report
  LINKS fmt::fmt-header-only nlohmann_json::nlohmann_json)

fenceline_library(fenceline_checkers STATIC
  SOURCES . causes hardware memory progress races races/shadow report/diagrams settled
    transfers
  LINKS fenceline_model fenceline_report)

if(NOT FENCELINE_BACKEND STREQUAL "sim")
  return()
endif()

fenceline_library(fenceline_formats STATIC SOURCES report/formats LINKS fenceline_report)
target_compile_definitions(fenceline_formats PUBLIC FENCELINE_VERSION="${PROJECT_VERSION}")

add_subdirectory(tool)
