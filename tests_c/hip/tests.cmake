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
endif()
