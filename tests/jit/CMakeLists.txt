# The JIT from end to end: mdarun, and a Vm in this process, on the programs in java/.
find_package(Java 17 REQUIRED COMPONENTS Development Runtime)
include(UseJava)

file(GLOB programs CONFIGURE_DEPENDS java/*.java)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
add_jar(jit_programs ${programs})
get_target_property(jar jit_programs JAR_FILE)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_jit ${sources})
set_target_properties(test_jit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_jit PRIVATE mda_test_support mda::jit)
target_compile_definitions(test_jit PRIVATE
  MDA_PROGRAMS="${jar}" MDA_LIBRARIES="${MDA_LIBRARY_CLASS_PATH}" MDA_JAVA="${Java_JAVA_EXECUTABLE}")
add_dependencies(test_jit jit_programs mdarun mdadump)
add_test(NAME jit COMMAND test_jit)
