add_dependencies(${test} mdadump)
