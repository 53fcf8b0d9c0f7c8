# mda::c is libmda.so, which exports the C API and nothing else.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mda_c SHARED ${sources})
add_library(mda::c ALIAS mda_c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mda_c PROPERTIES EXPORT_NAME c OUTPUT_NAME mda LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_definitions(mda_c PRIVATE MDA_VERSION="${PROJECT_VERSION}")
target_include_directories(mda_c PUBLIC $<BUILD_INTERFACE:${MDA_INCLUDE_DIR}>)
target_link_libraries(mda_c PRIVATE mda::profile)
target_link_options(mda_c PRIVATE LINKER:--version-script=${exports})
