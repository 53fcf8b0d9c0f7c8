find_package(PkgConfig REQUIRED)
find_package(xbyak REQUIRED)
find_package(ZLIB REQUIRED)

mda_library(jit)
target_link_libraries(mda_jit PUBLIC mda::profile PRIVATE ZLIB::ZLIB)
# Loading these would take a quarter of a short run, so each is opened on first use, by the name in MDA_<NAME>.
foreach(name libzip capstone)
  pkg_check_modules(${name} REQUIRED ${name})
  file(REAL_PATH ${${name}_LINK_LIBRARIES} path)
  string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" soname ${path})
  string(TOUPPER ${name} macro)
  target_compile_definitions(mda_jit PRIVATE MDA_${macro}="${soname}")
  target_include_directories(mda_jit SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
endforeach()
# The collector counts bits for every reference that it moves.
target_compile_options(mda_jit PRIVATE -mpopcnt)
target_compile_definitions(mda_jit PRIVATE XBYAK_NO_OP_NAMES)
