mda_library(layout)
mda_position_independent(layout)
target_link_libraries(mda_layout PRIVATE ${MDA_FMT})
