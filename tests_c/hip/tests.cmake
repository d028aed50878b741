# The HIP back end, and the emulator that stands in for a card.

foreach(release 6 7)
    set(headers "${LACUNA_DEPS}/hip${release}-headers/include")
    lacuna_test(hip_headers.rocm${release} NEEDS "${headers}"
        COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-headers" "${headers}")
endforeach()

set(headers "${LACUNA_DEPS}/hip6-headers/include")
lacuna_test(hip_link_time NEEDS "${headers}" "${HIP_ROOT}/lib" COMMAND "${CMAKE_CURRENT_LIST_DIR}/check-link-time"
    "${headers}" "${HIP_ROOT}" "${PROJECT_BINARY_DIR}/hip-sys" $<TARGET_FILE:selection>)

lacuna_program(logged_products logged_products.c)
target_link_libraries(logged_products PRIVATE rocsparse_support)

if(NOT TARGET emulator)
    return()
endif()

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

# A planted fault must stay out of the kernel cache.
set(at_width_64 LABELS hip ENVIRONMENT
    ${LACUNA_EMULATOR_ENVIRONMENT} LACUNA_BACKEND=hip LACUNA_EMULATOR_LANES=64 LACUNA_LOG=1 LACUNA_CACHE_MB=0)

foreach(arch gfx90a gfx942)
    lacuna_test(matrix_cores.${arch} COMMAND logged_products matrix_cores=checked atom=mfma
        ${at_width_64} LACUNA_EMULATOR_ARCH=${arch})
endforeach()
lacuna_test(matrix_cores.absent COMMAND logged_products atom=plain ${at_width_64} LACUNA_EMULATOR_ARCH=gfx906)
# Each precision is given the other's register layout.
lacuna_test(matrix_cores.wrong COMMAND logged_products matrix_cores=failed_check atom=plain
    ${at_width_64} "LACUNA_EMULATOR_PLANT=sizeof(Sum) == 4 ?=>sizeof(Sum) == 8 ?")

# Kernels are made to count a wavefront for every 32 threads. That changes nothing at width 32.
function(planted_32_lanes name program)
    lacuna_test(planted_32_lanes.${name} COMMAND "${CMAKE_CURRENT_LIST_DIR}/must-fail" $<TARGET_FILE:${program}> ${ARGN}
        ${at_width_64} "LACUNA_EMULATOR_PLANT=/ LANES=>/ 32")
endfunction()
planted_32_lanes(masked_product graph_kernels product)
planted_32_lanes(reduce graph_kernels reduce)
planted_32_lanes(blocked_ell rocsparse_products)
