# The manual's example links mda::profile alone, as a user's VM would.
add_executable(tiny ${PROJECT_SOURCE_DIR}/docs/example/tiny.cpp)
target_link_libraries(tiny PRIVATE mda::profile)
add_dependencies(${test} tiny mdadump)

# Each C++ block of the manual that opens with an #include is compiled and linked; the test checks that every other
# block is an excerpt of the example. The text has semicolons, so it cannot be split as a CMake list.
set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} rest)
set(snippets "")
while(rest MATCHES "```cpp\n(#include[^`]*)```(.*)")
  string(APPEND snippets "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT manual_snippets.cpp CONTENT "@snippets@" @ONLY)
target_sources(${test} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual_snippets.cpp)
