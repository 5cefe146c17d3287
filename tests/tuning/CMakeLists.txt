quantlens_test(tuning SOURCES SearchTest.cpp TuneTest.cpp
  LIBRARIES quantlens_session quantlens_tuning)
