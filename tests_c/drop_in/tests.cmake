# The drop-in libraries, and which release of GraphBLAS is answered as.

set(drop_ins "${PROJECT_BINARY_DIR}/drop-in")
set(linker "${LACUNA_ROOT}/scripts/link-drop-ins")
add_custom_command(OUTPUT "${drop_ins}/rocsparse-5/librocsparse.so.1" VERBATIM
    COMMAND "${linker}" "${LACUNA_LIBRARY_DIR}/liblacuna.a" "${drop_ins}"
    DEPENDS "${linker}" "${LACUNA_LIBRARY_DIR}/liblacuna.a")
add_custom_target(drop_ins ALL DEPENDS "${drop_ins}/rocsparse-5/librocsparse.so.1")

add_executable(drop_in_release drop_in/release.c)
target_compile_options(drop_in_release PRIVATE "-I${LACUNA_ROOT}/include")
target_link_libraries(drop_in_release PRIVATE test_support)
add_dependencies(drop_in_release drop_ins)

function(soname_test name expected folder soname)
    lacuna_test(drop_in.${name} COMMAND drop_in_release ${expected} ${soname}
        ENVIRONMENT LACUNA_BACKEND=cpu LACUNA_LOG=1 "LD_LIBRARY_PATH=${drop_ins}/${folder}")
endfunction()

soname_test(graphblas_9 9.4.5 graphblas libgraphblas.so.9)
soname_test(graphblas_10 10.5.1 graphblas libgraphblas.so.10)
soname_test(rocm_6 3 rocm-6 librocsparse.so.1)
soname_test(rocsparse_5 5 rocsparse-5 librocsparse.so.1)

# The drop-in makes the product, in its layout. liblacuna.so, which serves the calls of lacuna.h beside it, must agree.
function(layout_test folder major)
    lacuna_test(drop_in.layout.${folder} COMMAND rocsparse_release ${major}
        ENVIRONMENT LACUNA_BACKEND=cpu "LD_LIBRARY_PATH=${drop_ins}/${folder}" LD_PRELOAD=librocsparse.so.1)
endfunction()

layout_test(rocm-6 3)
layout_test(rocsparse-5 5)

# graphblas_release_test(NAME EXPECTED [SETTING value] [STAND_IN version newest_call])
function(graphblas_release_test name expected)
    cmake_parse_arguments(PARSE_ARGV 2 test "" SETTING STAND_IN)
    set(displaced "")
    if(test_STAND_IN)
        list(POP_FRONT test_STAND_IN version newest_call)
        string(REGEX MATCH "^[0-9]+" major ${version})
        add_library(graphblas_${name} SHARED drop_in/stand_in.c)
        target_compile_definitions(graphblas_${name} PRIVATE NEWEST_CALL=${newest_call})
        set_target_properties(graphblas_${name} PROPERTIES OUTPUT_NAME graphblas VERSION ${version} SOVERSION ${major}
            LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/graphblas/${name}")
        add_dependencies(drop_in_release graphblas_${name})
        set(displaced $<TARGET_SONAME_FILE:graphblas_${name}>)
    endif()
    lacuna_test(graphblas.release.${name} COMMAND drop_in_release "${expected}" "${LACUNA_LIBRARY}" ${displaced}
        ENVIRONMENT LACUNA_BACKEND=cpu LACUNA_LOG=1 LACUNA_GRAPHBLAS_RELEASE=${test_SETTING})
endfunction()

graphblas_release_test(header 10.5.1)
graphblas_release_test(setting 9.4.5 SETTING 9)
graphblas_release_test(bad_setting "use 9, 10" SETTING 8.3)
graphblas_release_test(over_8 "only releases 9 and 10" STAND_IN 8.3.1 GrB_mxm)
graphblas_release_test(over_9 9.3.1 STAND_IN 9.3.1 GrB_mxm)
graphblas_release_test(over_unknown GxB_of_tomorrow STAND_IN 10.9.0 GxB_of_tomorrow)
graphblas_release_test(setting_over_unknown 10.9.0 SETTING 10.9.0 STAND_IN 10.9.0 GxB_of_tomorrow)

# A program built on SuiteSparse 9, whose header's macros read the iterator struct, runs unchanged both ways.
if(EXISTS "${SUITESPARSE9_LIBRARY}")
    add_executable(built_on_9 io/iterators.c io/common.c graphblas/matrices.c)
    target_include_directories(built_on_9 SYSTEM PRIVATE "${SUITESPARSE9_INCLUDE_DIR}")
    # That header has two enumerations of fields, and its calls take only one.
    target_compile_options(built_on_9 PRIVATE -Wno-enum-conversion)
    target_link_libraries(built_on_9 PRIVATE "${SUITESPARSE9_LIBRARY}" test_support)
    # A RUNPATH yields to LD_LIBRARY_PATH, and an RPATH does not.
    target_link_options(built_on_9 PRIVATE -Wl,--enable-new-dtags)
    add_dependencies(built_on_9 drop_ins)
endif()
lacuna_test(drop_in.built_on_9.by_soname COMMAND built_on_9 NEEDS "${SUITESPARSE9_LIBRARY}"
    ENVIRONMENT LACUNA_BACKEND=cpu "LD_LIBRARY_PATH=${drop_ins}/graphblas")
lacuna_test(drop_in.built_on_9.preloaded COMMAND built_on_9 NEEDS "${SUITESPARSE9_LIBRARY}"
    ENVIRONMENT LACUNA_BACKEND=cpu "LD_LIBRARY_PATH=${LACUNA_LIBRARY_DIR}" LD_PRELOAD=liblacuna.so)
