find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests are compiled far more often than they are hot.
add_compile_options(-O0 -UNDEBUG)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(mda_test_support STATIC ${support_sources})
target_link_libraries(mda_test_support PUBLIC mda::profile doctest::doctest nlohmann_json::nlohmann_json rapidcheck)
target_compile_definitions(mda_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\",\"" emulator)
set_source_files_properties(support/places.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "MDA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";MDA_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";MDA_EMULATOR=\"${emulator}\"")
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A folder with a *_test.cpp becomes one doctest program, test_<folder>, made of all its .cpp files. It may hold an
# options.cmake, in which ${test} is the target. A folder with a CMakeLists.txt looks after itself.
set(needs_jit "^(jit|classfile|runtime|mdarun|oracle|programs)(/|$)")
if(CMAKE_CROSSCOMPILING)
  set(skipped --source-file-exclude=*/process_test.cpp) # qemu-user has no process_vm_readv, so no live JVM can be read
endif()
file(GLOB_RECURSE markers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM markers REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt OR (folder MATCHES ${needs_jit} AND NOT MDA_JIT))
    continue()
  endif()
  string(REPLACE / _ name ${folder})
  set(test test_${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${test} ${sources})
  set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${test} PRIVATE mda_test_support)
  if(folder MATCHES ${needs_jit})
    target_link_libraries(${test} PRIVATE mda::jit)
  endif()
  add_test(NAME ${name} COMMAND ${test} ${skipped})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${folder}/options.cmake OPTIONAL)
endforeach()

file(GLOB own_lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM own_lists REPLACE "/.*" "" OUTPUT_VARIABLE folders)
foreach(folder ${folders})
  if(MDA_JIT OR NOT folder MATCHES ${needs_jit})
    add_subdirectory(${folder})
  endif()
endforeach()
