find_package(CLI11 REQUIRED)

file(GLOB mdadump_sources CONFIGURE_DEPENDS mdadump/*.cpp)
add_executable(mdadump ${mdadump_sources})
target_link_libraries(mdadump PRIVATE mda::profile CLI11::CLI11)
# Parsing takes no time to run, and long to optimize.
set_source_files_properties(mdadump/command_line.cpp PROPERTIES COMPILE_OPTIONS $<${MDA_OPTIMIZED}:-O1>
  COMPILE_DEFINITIONS MDA_VERSION="${PROJECT_VERSION}" SKIP_UNITY_BUILD_INCLUSION ON)
if(MDA_STATIC)
  target_compile_definitions(mdadump PRIVATE MDA_STATIC)
  target_link_options(mdadump PRIVATE -static -s)
endif()

if(MDA_JIT)
  add_subdirectory(mdarun)
endif()
if(MDA_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(bench)
endif()
