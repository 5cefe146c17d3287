quantlens_test(propagation SOURCES PropagationTest.cpp
               LIBRARIES quantlens_formats quantlens_propagation)
