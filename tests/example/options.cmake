# The manual's examples each link one library, as a user's VM would.
add_executable(minimal ${PROJECT_SOURCE_DIR}/docs/example/minimal.cpp)
target_link_libraries(minimal PRIVATE mda::core)
add_executable(tiny ${PROJECT_SOURCE_DIR}/docs/example/tiny.cpp)
target_link_libraries(tiny PRIVATE mda::profile)
add_dependencies(${test} minimal tiny mdadump)

# Each C++ block of the manual that opens with an #include and has no main() is compiled and linked; the test checks
# that every other block is an excerpt of an example.
# The text has semicolons, so it cannot be split as a CMake list.
set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} rest)
set(snippets "")
while(rest MATCHES "```cpp\n(#include[^`]*)```(.*)")
  set(block "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  if(NOT block MATCHES "int main")
    string(APPEND snippets "${block}")
  endif()
endwhile()
file(CONFIGURE OUTPUT manual_snippets.cpp CONTENT "@snippets@" @ONLY)
target_sources(${test} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual_snippets.cpp)
