add_library(rocsparse_support STATIC "${CMAKE_CURRENT_LIST_DIR}/product.c" "${CMAKE_CURRENT_LIST_DIR}/small.c")
target_link_libraries(rocsparse_support PUBLIC lacuna test_support)
foreach(name products faults interface release symbols)
    lacuna_program(rocsparse_${name} ${name}.c)
    target_link_libraries(rocsparse_${name} PRIVATE rocsparse_support)
endforeach()

lacuna_backend_test(rocsparse.products PROGRAM rocsparse_products CUDA_SHARDS 12 ENVIRONMENT LACUNA_LOG=1)
lacuna_backend_test(rocsparse.fallback PROGRAM rocsparse_products ARGS fallback BACKENDS hip
    ENVIRONMENT LACUNA_LOG=1 "LACUNA_EMULATOR_PLANT=bell_multiply=>not a name"
    "LACUNA_CACHE_DIR=${PROJECT_BINARY_DIR}/rocsparse/empty-cache")
lacuna_backend_test(rocsparse.faults PROGRAM rocsparse_faults)
lacuna_backend_test(rocsparse.interface PROGRAM rocsparse_interface ENVIRONMENT LACUNA_LOG=1)
lacuna_test(rocsparse.symbols COMMAND rocsparse_symbols "${LACUNA_SHARED}/symbols/rocsparse-6.functions")

# release_test(NAME EXPECTED [SETTING value] [STAND_IN soversion newest_call])
function(release_test name expected)
    cmake_parse_arguments(PARSE_ARGV 2 test "" SETTING STAND_IN)
    set(library "")
    if(test_STAND_IN)
        list(POP_FRONT test_STAND_IN soversion newest_call)
        add_library(rocsparse_${name} SHARED "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/stand_in.c")
        target_compile_definitions(rocsparse_${name} PRIVATE NEWEST_CALL=${newest_call})
        set_target_properties(rocsparse_${name} PROPERTIES
            OUTPUT_NAME rocsparse SOVERSION ${soversion}
            LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/rocsparse/${name}")
        add_dependencies(rocsparse_release rocsparse_${name})
        set(library $<TARGET_FILE:rocsparse_${name}>)
    endif()
    lacuna_test(rocsparse.release.${name} COMMAND rocsparse_release "${expected}" ${library}
        ENVIRONMENT LACUNA_BACKEND=cpu LACUNA_ROCSPARSE_RELEASE=${test_SETTING})
endfunction()

release_test(header 3)
release_test(setting 5 SETTING rocsparse-5)
release_test(bad_setting rocsparse-5 SETTING newest)
release_test(over_rocm_5 "ROCm 5" STAND_IN 0 rocsparse_spmv)
release_test(over_rocm_6 3 STAND_IN 1 rocsparse_spmv)
release_test(over_rocm_7 4 STAND_IN 1 rocsparse_v2_spmv)
release_test(over_rocsparse_5 5 STAND_IN 1 rocsparse_bell_set_pointers)
release_test(over_unknown rocsparse_of_tomorrow STAND_IN 1 rocsparse_of_tomorrow)
release_test(setting_over_unknown 4 SETTING rocm-7 STAND_IN 1 rocsparse_of_tomorrow)
