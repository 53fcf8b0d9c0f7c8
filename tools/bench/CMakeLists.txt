# What bench.py runs: the Java programs, and one program for each C++ file here.
find_package(Java 17 REQUIRED COMPONENTS Development)
include(UseJava)

# The libraries that benchmarks and test programs drive, as one class path.
set(jars)
foreach(name jzlib commons-math3 commons-codec commons-lang3 gson guava asm-all jgrapht-core jheaps)
  find_jar(MDA_JAR_${name} NAMES ${name})
  if(NOT MDA_JAR_${name})
    message(FATAL_ERROR "${name}.jar is missing: run `tools/install-packages.sh test`, or set MDA_TESTS=OFF")
  endif()
  list(APPEND jars ${MDA_JAR_${name}})
endforeach()
string(JOIN ":" class_path ${jars})
set(MDA_LIBRARY_CLASS_PATH ${class_path} CACHE INTERNAL "")

file(GLOB_RECURSE programs CONFIGURE_DEPENDS programs/*.java)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
add_jar(benchmarks ${programs} INCLUDE_JARS ${jars})
file(GENERATE OUTPUT class-path CONTENT "${CMAKE_CURRENT_BINARY_DIR}/benchmarks.jar:${class_path}")
