quantlens_test(session SOURCES SessionTest.cpp LIBRARIES quantlens_session)
