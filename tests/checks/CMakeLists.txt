quantlens_test(checks SOURCES ChecksTest.cpp FixesTest.cpp KeptFixesTest.cpp LIBRARIES quantlens_session)
