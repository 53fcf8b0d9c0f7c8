mda_library(layout)
target_link_libraries(mda_layout PRIVATE fmt::fmt)
