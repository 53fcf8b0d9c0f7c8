find_package(zstd REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
find_program(MDA_FLATC flatc REQUIRED)
find_path(MDA_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)

mda_library(profile)
target_link_libraries(mda_profile PUBLIC mda::layout fmt::fmt PRIVATE zstd::libzstd_shared PkgConfig::libelf)

# Each NAME.fbs becomes <NAME_generated.h>, which no public header may include.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS *.fbs)
foreach(schema ${schemas})
  cmake_path(GET schema STEM name)
  add_custom_command(OUTPUT ${generated}/${name}_generated.h
    COMMAND ${MDA_FLATC} --cpp --cpp-std c++17 -o ${generated} ${schema}
    DEPENDS ${schemas})
  target_sources(mda_profile PRIVATE ${generated}/${name}_generated.h)
endforeach()

# The HTML report's style sheet and script become part of <page_shell.h>.
foreach(part css js)
  file(READ report/page/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/page.${part})
endforeach()
configure_file(report/page/page_shell.h.in ${generated}/page_shell.h @ONLY)
target_include_directories(mda_profile SYSTEM PRIVATE ${generated} ${MDA_FLATBUFFERS_INCLUDE})
