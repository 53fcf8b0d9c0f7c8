# The compiled spdlog, as an embedder would have it, beside the header-only one in the library.
if(CMAKE_CROSSCOMPILING)
  target_link_libraries(${test} PRIVATE spdlog::spdlog_header_only)
else()
  target_link_libraries(${test} PRIVATE spdlog::spdlog)
endif()
