# One CTest test for each Java program: `ctest -R oracle.IntMath` runs it on HotSpot and on mdarun in every mode.
find_package(Java 17 REQUIRED COMPONENTS Development Runtime)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS ../programs/*.java)
file(GLOB listings CONFIGURE_DEPENDS ../programs/*.jasm)
file(GLOB inputs CONFIGURE_DEPENDS ../programs/*.in)
file(GLOB benchmarks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/bench/programs/tuning/*.java
  ${PROJECT_SOURCE_DIR}/tools/bench/programs/set_aside/*.java)

# HotSpot's answers are kept beside the classes, and go when those are rebuilt.
add_custom_command(OUTPUT classes/stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes answers
  COMMAND ${CMAKE_COMMAND} -E make_directory classes answers
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/assemble.py classes ${listings}
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 17 -nowarn -cp classes:${MDA_LIBRARY_CLASS_PATH} -d classes ${programs}
  COMMAND ${CMAKE_COMMAND} -E touch classes/stamp
  DEPENDS ${programs} ${listings} ${inputs} assemble.py oracle.cpp benchmarks ${benchmarks}
  COMMENT "Compiling the Java test programs" VERBATIM)
add_custom_target(test_programs ALL DEPENDS classes/stamp)

find_package(JNI REQUIRED COMPONENTS JVM)
add_library(native_calls MODULE native_calls.cpp)
target_include_directories(native_calls SYSTEM PRIVATE ${JNI_INCLUDE_DIRS})
target_compile_options(native_calls PRIVATE -fno-sanitize=all) # java loads it too
target_link_options(native_calls PRIVATE -fno-sanitize=all)

add_executable(test_oracle counts.cpp oracle.cpp oracle_test.cpp)
add_dependencies(test_oracle native_calls)
set_target_properties(test_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# It words every record of every run, which takes longer than compiling it well.
set_source_files_properties(counts.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(test_oracle PRIVATE mda_test_support)
get_target_property(benchmarks_jar benchmarks JAR_FILE)
target_compile_definitions(test_oracle PRIVATE
  MDA_JAVA="${Java_JAVA_EXECUTABLE}" MDA_JAVAC="${Java_JAVAC_EXECUTABLE}" MDA_JAR="${Java_JAR_EXECUTABLE}"
  MDA_ORACLE_DIR="${CMAKE_CURRENT_BINARY_DIR}" MDA_JARS="${benchmarks_jar}:${MDA_LIBRARY_CLASS_PATH}")

foreach(source ${programs} ${benchmarks})
  cmake_path(GET source STEM name)
  add_test(NAME oracle.${name} COMMAND test_oracle --test-case=program*)
  set_tests_properties(oracle.${name} PROPERTIES ENVIRONMENT MDA_PROGRAM=${source})
endforeach()
foreach(case random packaged javac java.base)
  add_test(NAME oracle.${case} COMMAND test_oracle --test-case=${case}*)
endforeach()
