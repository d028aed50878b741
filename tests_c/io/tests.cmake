# Settings, transfers, iterators and blobs. The `.suitesparse` tests run the same programs on the real library.

add_library(io_common STATIC io/common.c io/packs.c)
target_link_libraries(io_common PUBLIC test_matrices)
foreach(name settings transfers containers iterators blobs memory)
    lacuna_program(io_${name} ${name}.c)
    target_link_libraries(io_${name} PRIVATE io_common)
endforeach()
lacuna_program(io_iterator_functions iterators.c)
target_link_libraries(io_iterator_functions PRIVATE io_common)
target_compile_definitions(io_iterator_functions PRIVATE THROUGH_FUNCTIONS)

set(peer9 "${SUITESPARSE9_LIBRARY}")
set(peer10 "${SUITESPARSE10_LIBRARY}")
if(NOT peer10)
    set(peer10 "${SUITESPARSE10_LIBRARY_DIR}/libgraphblas.so")
endif()
get_filename_component(peer_name "${peer10}" NAME)

foreach(name settings transfers containers iterators iterator_functions)
    lacuna_test(io.${name}.suitesparse COMMAND io_${name} NEEDS "${peer10}" ENVIRONMENT LACUNA_BACKEND=cpu
        EXPECT_SUITESPARSE=1 "LD_LIBRARY_PATH=${SUITESPARSE10_LIBRARY_DIR}" LD_PRELOAD=${peer_name})
endforeach()
foreach(name settings transfers containers iterators)
    lacuna_backend_test(io.${name} PROGRAM io_${name} NO_SANITIZER)
endforeach()
foreach(name iterator_functions blobs memory)
    lacuna_backend_test(io.${name} PROGRAM io_${name} BACKENDS cpu)
endforeach()
foreach(release 9 10)
    lacuna_test(io.blobs.across_${release} NEEDS "${peer${release}}" ENVIRONMENT LACUNA_BACKEND=cpu
        COMMAND "${CMAKE_CURRENT_LIST_DIR}/cross-blobs" $<TARGET_FILE:io_blobs> ${release} "${peer${release}}")
endforeach()
