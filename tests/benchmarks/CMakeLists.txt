find_package(Qt6 REQUIRED COMPONENTS Widgets)

function(benchmark name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_benchmark ${ARG_SOURCES})
  target_link_libraries(${name}_benchmark PRIVATE ${ARG_LIBRARIES})
  set_target_properties(${name}_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                        ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

benchmark(layout SOURCES LayoutBenchmark.cpp LIBRARIES quantlens_drawing)
benchmark(library SOURCES LibraryBenchmark.cpp LIBRARIES quantlens_session)
benchmark(pass SOURCES PassBenchmark.cpp LIBRARIES quantlens_formats quantlens_session)
benchmark(window SOURCES TimedWindow.cpp WindowBenchmark.cpp WindowResponse.cpp
          LIBRARIES quantlens_ui)
