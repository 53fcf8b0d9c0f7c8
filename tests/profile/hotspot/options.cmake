set_tests_properties(${name} PROPERTIES ENVIRONMENT MALLOC_ARENA_MAX=1)  # else each arena adds 64 MB to a core
