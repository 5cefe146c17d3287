quantlens_test(analysis
  SOURCES CalibrationTest.cpp RangeChoiceTest.cpp
  LIBRARIES quantlens_analysis quantlens_exec MLIRParser)
