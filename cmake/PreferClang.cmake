# Debian 12's default compiler is slow on MLIR's headers; take clang-22 unless the user chose one.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(QUANTLENS_CLANGXX clang++-22)
  find_program(QUANTLENS_CLANG clang-22)
  if(QUANTLENS_CLANGXX AND QUANTLENS_CLANG)
    set(CMAKE_CXX_COMPILER ${QUANTLENS_CLANGXX})
    set(CMAKE_C_COMPILER ${QUANTLENS_CLANG})
  endif()
endif()
