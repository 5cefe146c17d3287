set(QUANTLENS_SANITIZE "" CACHE STRING
    "Sanitizers to build with: address (also undefined behaviour and fuzzing), or thread")
set_property(CACHE QUANTLENS_SANITIZE PROPERTY STRINGS "" address thread)

if(QUANTLENS_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link)
elseif(QUANTLENS_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
elseif(QUANTLENS_SANITIZE)
  message(FATAL_ERROR "QUANTLENS_SANITIZE is '${QUANTLENS_SANITIZE}'; use address or thread")
endif()

if(QUANTLENS_SANITIZE)
  # Without NDEBUG, the headers of MLIR check each cast and index too.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
endif()

# Debian's libraries are not instrumented, so they never lift the marks that their headers set here.
set(QUANTLENS_ASAN_OPTIONS allow_user_poisoning=0:detect_container_overflow=0)
