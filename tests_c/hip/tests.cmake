# The HIP back end, and the emulator that stands in for a card.

if(TARGET emulator)
    add_library(kernel_rig STATIC hip/kernel_rig.cpp)
    target_compile_definitions(kernel_rig PRIVATE LACUNA_ROOT="${LACUNA_ROOT}")
    target_link_libraries(kernel_rig PUBLIC emulator test_support)
    foreach(program primitives emulator_checks)
        add_executable(${program} hip/${program}.cpp)
        target_link_libraries(${program} PRIVATE kernel_rig)
        lacuna_backend_test(${program} PROGRAM ${program} BACKENDS hip)
    endforeach()

    lacuna_program(two_devices two_devices.cpp)
    target_link_libraries(two_devices PRIVATE emulator)
    lacuna_backend_test(two_devices PROGRAM two_devices BACKENDS hip ENVIRONMENT LACUNA_EMULATOR_DEVICES=2)
endif()

foreach(release 6 7)
    set(headers "${LACUNA_DEPS}/hip${release}-headers/include")
    lacuna_test(hip_headers.rocm${release} NEEDS "${headers}"
        COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-headers" "${headers}")
endforeach()

set(headers "${LACUNA_DEPS}/hip6-headers/include")
lacuna_test(hip_link_time NEEDS "${headers}" "${HIP_ROOT}/lib" COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-link-time"
    "${headers}" "${HIP_ROOT}" "${PROJECT_BINARY_DIR}/hip-sys" $<TARGET_FILE:selection>)
