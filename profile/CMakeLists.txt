find_package(zstd REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
find_program(MDA_FLATC flatc REQUIRED)
find_path(MDA_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)

mda_library(profile)
target_link_libraries(mda_profile PUBLIC mda::layout fmt::fmt
  PRIVATE zstd::libzstd_shared PkgConfig::libelf $<BUILD_INTERFACE:spdlog::spdlog_header_only>)
# Small rather than fast: the log is off in most runs.
set_source_files_properties(support/log.cpp PROPERTIES COMPILE_OPTIONS -Os SKIP_UNITY_BUILD_INCLUSION ON)

# No public header may include <snapshot_generated.h>.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/snapshot_generated.h
  COMMAND ${MDA_FLATC} --cpp --cpp-std c++17 -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/snapshot.fbs
  DEPENDS snapshot.fbs)
target_sources(mda_profile PRIVATE ${generated}/snapshot_generated.h)

# The HTML report's style sheet and script become part of <page_shell.h>.
foreach(part css js)
  file(READ report/page/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/page.${part})
endforeach()
configure_file(report/page/page_shell.h.in ${generated}/page_shell.h @ONLY)
target_include_directories(mda_profile SYSTEM PRIVATE ${generated} ${MDA_FLATBUFFERS_INCLUDE})
