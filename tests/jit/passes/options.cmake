target_compile_definitions(${test} PRIVATE XBYAK_NO_OP_NAMES)
