add_executable(pass_benchmark PassBenchmark.cpp)
target_link_libraries(pass_benchmark PRIVATE quantlens_formats quantlens_session)
set_target_properties(pass_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(library_benchmark LibraryBenchmark.cpp)
target_link_libraries(library_benchmark PRIVATE quantlens_session)
set_target_properties(library_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)

find_package(Qt6 REQUIRED COMPONENTS Widgets)
add_executable(window_benchmark TimedWindow.cpp WindowBenchmark.cpp WindowResponse.cpp)
target_link_libraries(window_benchmark PRIVATE quantlens_ui)
set_target_properties(window_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)
