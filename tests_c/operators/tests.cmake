# Every predefined object and built-in operator, against SuiteSparse 10 loaded beside Lacuna.
add_library(operator_libraries STATIC operators/libraries.c)
target_include_directories(operator_libraries PUBLIC "${LACUNA_ROOT}/include")
target_link_libraries(operator_libraries PUBLIC test_support)

set(peer "${SUITESPARSE10_LIBRARY}")
if(NOT peer)
    set(peer "${SUITESPARSE10_LIBRARY_DIR}/libgraphblas.so")
endif()
foreach(part objects values)
    add_executable(operator_${part} operators/${part}.c)
    target_link_libraries(operator_${part} PRIVATE operator_libraries)
    lacuna_test(operators.${part} NEEDS "${peer}" ENVIRONMENT LACUNA_BACKEND=cpu
        COMMAND operator_${part} "${LACUNA_LIBRARY}" "${peer}" "${LACUNA_ROOT}/include/GraphBLAS.h")
endforeach()

lacuna_program(operator_user_defined user_defined.c)
lacuna_backend_test(operators.user_defined PROGRAM operator_user_defined BACKENDS cpu)

lacuna_program(operator_definitions definitions.c definition_errors.c grid.c)
lacuna_backend_test(operators.definitions PROGRAM operator_definitions ENVIRONMENT LACUNA_LOG=1)

# Every GPU expression. These are Rust tests, which `cargo test` skips for want of the environment given here.
find_program(CARGO cargo)
function(expression_test name filter)
    lacuna_test(operators.expressions.${name} NEEDS "${CARGO}" ${ARGN}
        COMMAND ${CMAKE_COMMAND} -E chdir "${LACUNA_ROOT}" "${CARGO}" test --test algebra -- --ignored ${filter})
    set_tests_properties(operators.expressions.${name} PROPERTIES FAIL_REGULAR_EXPRESSION " 0 passed")
endfunction()

expression_test(nvrtc compile_with_nvrtc LABELS compile
    ENVIRONMENT "LD_LIBRARY_PATH=${NVRTC_LIBRARY_DIR}" NEEDS "${NVRTC_LIBRARY_DIR}")
expression_test(hiprtc compile_with_hiprtc LABELS compile
    ENVIRONMENT "ROCM_PATH=${HIP_ROOT}" NEEDS "${HIP_ROOT}/lib/libhiprtc.so.6")
if(LACUNA_EMULATOR_ENVIRONMENT)
    expression_test(hip64 agree_with_the_cpu LABELS hip
        ENVIRONMENT LACUNA_BACKEND=hip ${LACUNA_EMULATOR_ENVIRONMENT})
endif()
