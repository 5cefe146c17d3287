quantlens_test(checks SOURCES ChecksTest.cpp FixesTest.cpp LIBRARIES quantlens_session)
