add_executable(pass_benchmark PassBenchmark.cpp)
target_link_libraries(pass_benchmark PRIVATE quantlens_formats quantlens_session)
set_target_properties(pass_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)
