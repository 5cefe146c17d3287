quantlens_test(analysis
  SOURCES CalibrationTest.cpp CompareTest.cpp PruningTest.cpp RangeChoiceTest.cpp
          ShortcutsTest.cpp StatisticsTest.cpp
  LIBRARIES quantlens_analysis quantlens_exec MLIRParser)
