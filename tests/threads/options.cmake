target_link_libraries(${test} PRIVATE mda::c)
