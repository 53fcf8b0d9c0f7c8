# A project outside mda that uses it: installed, or fetched from the git URL in MDA_GIT_URL.
# check.sh copies the manual's examples beside it.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(MDA_GIT_URL)
  include(FetchContent)
  set(MDA_JIT OFF)
  FetchContent_Declare(mda GIT_REPOSITORY ${MDA_GIT_URL} GIT_TAG ${MDA_GIT_TAG})
  FetchContent_MakeAvailable(mda)
else()
  find_package(mda 0.1 REQUIRED COMPONENTS ${MDA_COMPONENTS})
endif()

add_executable(minimal minimal.cpp)
target_link_libraries(minimal PRIVATE mda::core)
if(NOT TARGET mda::profile)
  return()
endif()

add_executable(tiny tiny.cpp)
target_link_libraries(tiny PRIVATE mda::profile)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE mda::profile)
if(jit IN_LIST MDA_COMPONENTS)
  # The whole archive, so that the link fails if the package lacks any library that the JIT needs.
  target_link_libraries(consumer PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,mda::jit>)
endif()
