quantlens_test(session SOURCES DebuggerTest.cpp EditTest.cpp ExportTest.cpp HistoryTest.cpp ProjectTest.cpp SessionTest.cpp LIBRARIES quantlens_session)
quantlens_test(comparing SOURCES CompareTest.cpp LIBRARIES quantlens_report quantlens_session)
