# GraphBLAS against the dense reference and against SuiteSparse.

# It loads a library by name and links none, so that one program can hold Lacuna or SuiteSparse.
file(GLOB case_sources CONFIGURE_DEPENDS reference/*.cpp cases/*.cpp)
add_library(cases STATIC ${case_sources})
target_compile_options(cases PUBLIC "-I${LACUNA_ROOT}/include")
target_link_libraries(cases PUBLIC test_support)
set_target_properties(cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)

add_executable(differential differential/main.cpp)
target_link_libraries(differential PRIVATE cases)
lacuna_test(graphblas.differential LABELS cpu ENVIRONMENT LACUNA_BACKEND=cpu
    COMMAND differential --cases 30000 "${LACUNA_LIBRARY}" "${SUITESPARSE10_LIBRARY}")

lacuna_program(sweep sweep.cpp)
target_link_libraries(sweep PRIVATE cases)
foreach(part formats operators out_of_memory)
    lacuna_backend_test(graphblas.${part} PROGRAM sweep ARGS ${part} BACKENDS cpu)
endforeach()
lacuna_backend_test(graphblas.sample PROGRAM sweep ARGS sample CUDA_SHARDS 6)
lacuna_backend_test(graphblas.families PROGRAM sweep ARGS families BACKENDS cuda hip CUDA_SHARDS 4)

add_library(test_matrices STATIC "${CMAKE_CURRENT_LIST_DIR}/matrices.c")
target_link_libraries(test_matrices PUBLIC lacuna test_support)
foreach(program faults concurrency bad_input)
    lacuna_program(graphblas_${program} ${program}.c)
    target_link_libraries(graphblas_${program} PRIVATE test_matrices)
endforeach()
lacuna_backend_test(graphblas.faults PROGRAM graphblas_faults CUDA_SHARDS 3)
lacuna_backend_test(graphblas.workspace PROGRAM graphblas_faults ARGS workspace BACKENDS cpu)
lacuna_backend_test(graphblas.concurrency PROGRAM graphblas_concurrency NO_SANITIZER)
lacuna_backend_test(graphblas.bad_input PROGRAM graphblas_bad_input NO_SANITIZER)
lacuna_test(graphblas.missing_gpu COMMAND graphblas_bad_input LACUNA_BACKEND
    ENVIRONMENT LACUNA_BACKEND=cuda CUDA_VISIBLE_DEVICES=-1)
lacuna_test(graphblas.unknown_backend COMMAND graphblas_bad_input "auto, cuda, hip or cpu"
    ENVIRONMENT LACUNA_BACKEND=gpu)
