find_package(CLI11 REQUIRED)

if(MDA_JIT AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mdarun/CMakeLists.txt)
  add_subdirectory(mdarun)
endif()
if(MDA_TESTS AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/bench/CMakeLists.txt)
  add_subdirectory(bench)
endif()
