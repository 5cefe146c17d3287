quantlens_test(support SOURCES AtomicFileTest.cpp SupportTest.cpp LIBRARIES quantlens_support)
