find_package(CLI11 REQUIRED)

quantlens_library(arguments SOURCES SampleArguments.cpp PRIVATE quantlens_images CLI11::CLI11)

add_executable(quantlens-cli quantlens-cli.cpp
  cli/CheckCommand.cpp
  cli/Commands.cpp
  cli/CompareCommand.cpp
  cli/Interruption.cpp
  cli/ProgressLine.cpp
  cli/RecipeArguments.cpp
  cli/Summary.cpp
  cli/TuneCommand.cpp
  cli/WhyReport.cpp
  cli/Work.cpp
)
quantlens_configure_source(quantlens-cli)
target_compile_definitions(quantlens-cli PRIVATE QUANTLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(quantlens-cli PRIVATE quantlens_arguments quantlens_drawing quantlens_report
                      quantlens_session CLI11::CLI11)

add_executable(quantlens-opt quantlens-opt.cpp)
quantlens_configure_source(quantlens-opt)
target_link_libraries(quantlens-opt PRIVATE quantlens_passes MLIROptLib)
