find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)
find_package(xbyak REQUIRED)
find_package(ZLIB REQUIRED)

mda_library(jit)
target_link_libraries(mda_jit PUBLIC mda::profile PRIVATE PkgConfig::libzip PkgConfig::capstone ZLIB::ZLIB)
# The collector counts bits for every reference that it moves.
target_compile_options(mda_jit PRIVATE -mpopcnt)
target_compile_definitions(mda_jit PRIVATE XBYAK_NO_OP_NAMES)
