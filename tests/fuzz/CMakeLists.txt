quantlens_library(mutation
  SOURCES FlatTree.cpp GraphMutation.cpp Mutation.cpp TfliteMutation.cpp
  PRIVATE quantlens_tensorflow quantlens_tflite)
quantlens_library(fuzz_targets
  SOURCES Targets.cpp
  PUBLIC quantlens_mutation quantlens_testing
  PRIVATE quantlens_drawing quantlens_report quantlens_samples quantlens_session)
target_compile_options(quantlens_fuzz_targets PRIVATE -O0)

quantlens_test(fuzz SOURCES FindingsTest.cpp LimitsTest.cpp
               LIBRARIES quantlens_fuzz_targets quantlens_session)

add_executable(mutate_model MutateModel.cpp)
target_link_libraries(mutate_model PRIVATE quantlens_mutation quantlens_support)
set_target_properties(mutate_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests/bin)

# Compiled in every build, so that it is linted; only libFuzzer can give it a `main`.
add_library(fuzzer_entry OBJECT Fuzzer.cpp)
quantlens_configure_source(fuzzer_entry)
target_compile_definitions(fuzzer_entry PRIVATE QUANTLENS_ASAN_OPTIONS="${QUANTLENS_ASAN_OPTIONS}")
target_link_libraries(fuzzer_entry PUBLIC quantlens_fuzz_targets)
if(QUANTLENS_SANITIZE STREQUAL "address")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
endif()
