pkg_check_modules(gc REQUIRED IMPORTED_TARGET bdw-gc)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_package(ZLIB REQUIRED)

mda_library(jit)
target_link_libraries(mda_jit PUBLIC mda::profile PRIVATE PkgConfig::gc PkgConfig::libzip ZLIB::ZLIB)
