find_package(Java 17 REQUIRED COMPONENTS Development)
target_compile_definitions(${test} PRIVATE MDA_JAVAC="${Java_JAVAC_EXECUTABLE}")
add_dependencies(${test} mdarun)
