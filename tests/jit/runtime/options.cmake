find_package(Java 17 REQUIRED COMPONENTS Development Runtime)
target_compile_definitions(${test} PRIVATE
  MDA_JAVA="${Java_JAVA_EXECUTABLE}" MDA_JAVAC="${Java_JAVAC_EXECUTABLE}" MDA_JAR="${Java_JAR_EXECUTABLE}")
add_dependencies(${test} mdarun)
