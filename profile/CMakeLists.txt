# mda::core is what another VM embeds: the accessors, the writers, tier-up and events.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp tiering/*.cpp events/*.cpp)
mda_library(core ${sources})
mda_position_independent(core)
target_link_libraries(mda_core PUBLIC mda::layout ${MDA_FMT})
# spdlog's own header-only target would bring the shared fmt with it.
target_include_directories(mda_core SYSTEM PRIVATE
  $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
# Small rather than fast: the log is off in most runs.
set_source_files_properties(support/log.cpp PROPERTIES
  COMPILE_DEFINITIONS SPDLOG_FMT_EXTERNAL COMPILE_OPTIONS $<${MDA_OPTIMIZED}:-Os> SKIP_UNITY_BUILD_INCLUSION ON)
if(MDA_CORE_ONLY)
  return()
endif()

# mda::profile adds snapshots, the sources, analysis and reports.
find_package(PkgConfig REQUIRED)
find_package(zstd REQUIRED)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
find_program(MDA_FLATC flatc REQUIRED)
find_path(MDA_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
find_path(MDA_PROTOZERO_INCLUDE protozero/pbf_writer.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS snapshot/*.cpp hotspot/*.cpp live_run/*.cpp analysis/*.cpp report/*.cpp)
mda_library(profile ${sources})
mda_position_independent(profile)
target_link_libraries(mda_profile PUBLIC mda::core)
if(MDA_STATIC)
  target_link_directories(mda_profile PUBLIC ${libelf_STATIC_LIBRARY_DIRS})
  target_link_libraries(mda_profile PRIVATE zstd::libzstd_static ${libelf_STATIC_LIBRARIES} ${zlib_STATIC_LIBRARIES})
else()
  target_link_libraries(mda_profile PRIVATE zstd::libzstd_shared PkgConfig::libelf PkgConfig::zlib)
endif()

# No public header may include <snapshot_generated.h>.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/snapshot_generated.h
  COMMAND ${MDA_FLATC} --cpp --cpp-std c++17 -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/snapshot.fbs
  DEPENDS snapshot.fbs)
target_sources(mda_profile PRIVATE ${generated}/snapshot_generated.h)

# The HTML report's style sheet and script become part of <page_shell.h>.
set(page_css_files page.css)
set(page_js_files data.js pieces.js lists.js time.js method.js navigation.js)
foreach(part css js)
  foreach(name ${page_${part}_files})
    file(READ report/page/${name} text)
    string(APPEND page_${part} "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${name})
  endforeach()
endforeach()
configure_file(report/page/page_shell.h.in ${generated}/page_shell.h @ONLY)
target_include_directories(mda_profile SYSTEM PRIVATE ${generated} ${MDA_FLATBUFFERS_INCLUDE} ${MDA_PROTOZERO_INCLUDE})

if(NOT MDA_STATIC)
  add_subdirectory(c)
endif()
