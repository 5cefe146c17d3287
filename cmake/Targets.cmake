set(QUANTLENS_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)

function(quantlens_configure_source target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${QUANTLENS_GENERATED_DIR}>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${QUANTLENS_WERROR}>:-Werror>)
endfunction()

# quantlens_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the target quantlens_NAME.
function(quantlens_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(quantlens_${name} STATIC ${ARG_SOURCES})
  set_property(GLOBAL APPEND PROPERTY QUANTLENS_LIBRARIES quantlens_${name})
  quantlens_configure_source(quantlens_${name})
  target_link_libraries(quantlens_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# quantlens_test(NAME SOURCES ... LIBRARIES ... [OWN_MAIN]) makes the GoogleTest program NAME_test.
function(quantlens_test name)
  cmake_parse_arguments(ARG "OWN_MAIN" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  # Tests spend far longer compiling than running.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} quantlens_testing GTest::gmock
                        $<$<NOT:$<BOOL:${ARG_OWN_MAIN}>>:GTest::gtest_main>)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                        ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST TEST_PREFIX ${name}. PROPERTIES
                       TIMEOUT 120 ENVIRONMENT ASAN_OPTIONS=${QUANTLENS_ASAN_OPTIONS})
endfunction()

# The folder for the files generated from the current source folder, included by the same path.
function(quantlens_generated_folder variable)
  file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${QUANTLENS_GENERATED_DIR}/${relative})
  set(${variable} ${QUANTLENS_GENERATED_DIR}/${relative} PARENT_SCOPE)
endfunction()

# quantlens_tablegen(INPUT OUTPUT FLAGS... [DEPENDS ...]) sets QUANTLENS_TABLEGEN_OUTPUT.
function(quantlens_tablegen input output)
  cmake_parse_arguments(ARG "" "" "DEPENDS" ${ARGN})
  quantlens_generated_folder(folder)
  add_custom_command(
    OUTPUT ${folder}/${output}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARG_UNPARSED_ARGUMENTS} ${input}
            -I ${PROJECT_SOURCE_DIR} -I ${LLVM_INCLUDE_DIR} --write-if-changed
            -o ${folder}/${output}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${input} ${ARG_DEPENDS}
    VERBATIM)
  set(QUANTLENS_TABLEGEN_OUTPUT ${folder}/${output} PARENT_SCOPE)
endfunction()
