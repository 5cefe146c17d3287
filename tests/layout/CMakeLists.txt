quantlens_library(flaws SOURCES Flaws.cpp PUBLIC quantlens_layout)
quantlens_test(layout SOURCES BrokenGraphviz.cpp LayoutTest.cpp LIBRARIES quantlens_flaws)

# For the oracle tests, which run it on each model of a corpus.
add_executable(layout_survey Survey.cpp)
target_link_libraries(layout_survey PRIVATE quantlens_drawing quantlens_flaws quantlens_session)
set_target_properties(layout_survey PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)
