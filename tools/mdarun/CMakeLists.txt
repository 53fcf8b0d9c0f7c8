add_executable(mdarun main.cpp command_line.cpp java_options.cpp option_words.cpp)
target_link_libraries(mdarun PRIVATE mda::jit CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS $<${MDA_OPTIMIZED}:-O1>
  COMPILE_DEFINITIONS MDA_VERSION="${PROJECT_VERSION}" SKIP_UNITY_BUILD_INCLUSION ON)
