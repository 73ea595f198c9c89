# Test programs that need no Python, so that they run under emulators and sanitizers. See tests/native.mk.
file(GLOB trials CONFIGURE_DEPENDS *_trials.cpp)
# The linker would mix up the templates of two types that share a name. Side by side, they fail to compile.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/image/*.h ${PROJECT_SOURCE_DIR}/cpp/text/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp "#include \"nn/lines.h\"\n" ${headers})
add_executable(parity parity.cpp ${trials} ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
set(FLEETOCR_CORE fleetocr_core CACHE STRING "The library to test: this build's own, or the path of another's")
target_link_libraries(parity PRIVATE ${FLEETOCR_CORE} Threads::Threads)

add_executable(pool pool.cpp ${PROJECT_SOURCE_DIR}/cpp/parallel/pool.cpp)
target_link_libraries(pool PRIVATE Threads::Threads)
