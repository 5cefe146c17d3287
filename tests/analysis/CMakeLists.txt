quantlens_test(analysis
  SOURCES CalibrationTest.cpp
  LIBRARIES quantlens_analysis quantlens_exec MLIRParser)
