# The C API, from C and from Python.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
enable_language(C)
add_executable(test_c c_test.c)
# Linked as C++, so that it gets any sanitizer's runtime.
set_target_properties(test_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_c PRIVATE mda::c)
add_test(NAME c COMMAND test_c ${CMAKE_CURRENT_BINARY_DIR}/c.mda)
add_test(NAME python
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ctypes_test.py $<TARGET_FILE:mda_c> $<TARGET_FILE:mdadump>)
