quantlens_test(support SOURCES SupportTest.cpp LIBRARIES quantlens_support)
