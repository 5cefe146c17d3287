quantlens_test(session SOURCES DebuggerTest.cpp SessionTest.cpp LIBRARIES quantlens_session)
