# A stand-in for libamdhip64 and libhiprtc that runs kernels on the host. Only the tests' environment points to it.

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    message(WARNING "skipped the tests on the GPU emulator, which needs x86-64 and g++")
    return()
endif()

set(EMULATOR_DIR "${PROJECT_BINARY_DIR}/emulator")
set(sources blocks compiler devices fiber host memory modules report streams)
list(TRANSFORM sources REPLACE .+ "${CMAKE_CURRENT_LIST_DIR}/\\0.cpp")
add_library(emulator SHARED ${sources})
target_compile_options(emulator PRIVATE -O2 -fno-omit-frame-pointer -fcf-protection=none)
target_compile_definitions(emulator PRIVATE
    HOST_COMPILER="${CMAKE_CXX_COMPILER}" BUILTINS_HEADER="${CMAKE_CURRENT_LIST_DIR}/device/builtins.h")
target_link_libraries(emulator PRIVATE ${CMAKE_DL_LIBS})

# The library's date is in the key of each cached kernel, so it is linked again when the built-ins change.
file(GLOB builtins "${CMAKE_CURRENT_LIST_DIR}/device/*.h")
set_target_properties(emulator PROPERTIES
    OUTPUT_NAME amdhip64
    SOVERSION 7
    LIBRARY_OUTPUT_DIRECTORY "${EMULATOR_DIR}"
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    LINK_DEPENDS "${builtins}")
file(MAKE_DIRECTORY "${EMULATOR_DIR}")
file(CREATE_LINK libamdhip64.so.7 "${EMULATOR_DIR}/libhiprtc.so.7" SYMBOLIC)
add_dependencies(test_support emulator)

set(LACUNA_EMULATOR_ENVIRONMENT "LD_LIBRARY_PATH=${EMULATOR_DIR}")
