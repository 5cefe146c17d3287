find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME cases
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_cases.py
          $<TARGET_FILE:quantlens-opt>)
