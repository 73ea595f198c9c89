# Test programs that need no Python, so that they run under emulators and sanitizers. See tests/native.mk.
file(GLOB trials CONFIGURE_DEPENDS *_trials.cpp)
add_executable(parity parity.cpp ${trials})
target_link_libraries(parity PRIVATE fleetocr_core)

add_executable(pool pool.cpp ${PROJECT_SOURCE_DIR}/cpp/parallel/pool.cpp)
target_link_libraries(pool PRIVATE Threads::Threads)
