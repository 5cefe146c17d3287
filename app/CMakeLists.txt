find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core)

quantlens_library(arguments
  SOURCES Bundle.cpp SampleArguments.cpp SelfDescription.cpp
  PRIVATE quantlens_checks quantlens_images quantlens_session CLI11::CLI11 Qt6::Core)
set_property(SOURCE SelfDescription.cpp PROPERTY COMPILE_DEFINITIONS
             QUANTLENS_VERSION="${PROJECT_VERSION}")

add_executable(quantlens-cli quantlens-cli.cpp
  cli/CheckCommand.cpp
  cli/Commands.cpp
  cli/CompareCommand.cpp
  cli/DiffCommand.cpp
  cli/ExportReport.cpp
  cli/ExtractCommand.cpp
  cli/Interruption.cpp
  cli/ProgressLine.cpp
  cli/RecipeArguments.cpp
  cli/Summary.cpp
  cli/TuneCommand.cpp
  cli/WhyReport.cpp
  cli/Work.cpp
)
quantlens_configure_source(quantlens-cli)
target_link_libraries(quantlens-cli PRIVATE quantlens_arguments quantlens_drawing quantlens_report
                      quantlens_session CLI11::CLI11)

add_executable(quantlens-opt quantlens-opt.cpp)
quantlens_configure_source(quantlens-opt)
target_link_libraries(quantlens-opt PRIVATE quantlens_passes MLIROptLib)
