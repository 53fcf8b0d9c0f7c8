find_package(PkgConfig REQUIRED)
find_package(xbyak REQUIRED)
find_package(tsl-robin-map REQUIRED)
# FindJNI knows few of the places where a JDK may lie, so it is told that of javac.
find_package(Java 17 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(SET JAVA_HOME NORMALIZE ${javac}/../..)
find_package(JNI REQUIRED COMPONENTS JVM)

mda_library(jit)
target_link_libraries(mda_jit PUBLIC mda::profile $<BUILD_INTERFACE:tsl::robin_map>)
target_include_directories(mda_jit SYSTEM PRIVATE ${JNI_INCLUDE_DIRS})
# Loading these would take a quarter of a short run, so each is opened on first use, by the name in MDA_<NAME>.
find_library(ipsec_mb_LINK_LIBRARIES IPSec_MB REQUIRED) # it has no pkg-config file
foreach(name libdeflate capstone libcrypto libisal nettle ipsec_mb)
  if(NOT name STREQUAL ipsec_mb)
    pkg_check_modules(${name} REQUIRED ${name})
  endif()
  file(REAL_PATH ${${name}_LINK_LIBRARIES} path)
  string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" soname ${path})
  string(TOUPPER ${name} macro)
  target_compile_definitions(mda_jit PRIVATE MDA_${macro}="${soname}")
  target_include_directories(mda_jit SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
endforeach()
# Highway's headers are enough for one target. These files run only once the processor is known to have AVX2.
pkg_check_modules(libhwy REQUIRED libhwy)
set_source_files_properties(runtime/routines/array_loops.cpp runtime/routines/base64.cpp runtime/routines/ghash.cpp
  runtime/routines/floating.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off;-march=x86-64-v3;-mpclmul;-maes" COMPILE_DEFINITIONS HWY_IS_DEBUG_BUILD=0
  INCLUDE_DIRECTORIES "${libhwy_INCLUDE_DIRS}")
set_source_files_properties(runtime/routines/wide_base64.cpp
  PROPERTIES COMPILE_OPTIONS "-march=x86-64-v4;-mavx512vbmi")
set_source_files_properties(runtime/routines/wide_aes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # for its macros
# Only libcrypto's older functions let a caller set a digest's state.
target_compile_definitions(mda_jit PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
# The collector counts bits for every reference that it moves.
target_compile_options(mda_jit PRIVATE -mpopcnt)
target_compile_definitions(mda_jit PRIVATE XBYAK_NO_OP_NAMES)
