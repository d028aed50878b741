# How a folder's tests.cmake declares its programs and tests.

set(SKIP_STATUS 77)

# lacuna_program(NAME SOURCE...): a program linked to Lacuna and support/support.h. Paths start at the calling file.
function(lacuna_program name)
    list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_LIST_DIR}/" REGEX "^[^/]")
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE lacuna test_support)
endfunction()

# lacuna_benchmark(NAME SOURCE...): an optimised program for a script in bench/, which finds it in $LACUNA_BIN.
function(lacuna_benchmark name)
    lacuna_program(${name} ${ARGN})
    target_compile_options(${name} PRIVATE -O2)
    add_dependencies(benchmarks ${name})
    lacuna_kit_program(${name})
endfunction()

# lacuna_test(NAME COMMAND word... [LABELS label...] [ENVIRONMENT name=value...] [NEEDS path...])
# Status 77 means skipped, and so does the absence of a path in NEEDS, which is an error in CI.
function(lacuna_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;LABELS;ENVIRONMENT;NEEDS")
    foreach(path IN LISTS test_NEEDS)
        if(EXISTS "${path}")
            continue()
        elseif("$ENV{CI}" STREQUAL true)
            message(FATAL_ERROR "${name} needs ${path}; run scripts/install-deps")
        endif()
        set(test_COMMAND sh -c "echo \"skipped: $0 is not installed\" && exit ${SKIP_STATUS}" "${path}")
    endforeach()
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE ${SKIP_STATUS}
        TIMEOUT 900
        LABELS "${test_LABELS}"
        ENVIRONMENT "LACUNA_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;${test_ENVIRONMENT}")
endfunction()

# lacuna_backend_test(NAME PROGRAM target [ARGS word...] [ENVIRONMENT name=value...] [BACKENDS cpu|cuda|hip...]
#                     [CUDA_SHARDS count] [NO_SANITIZER])
# Registers NAME.cpu, NAME.cuda (also in the GPU kit), and NAME.hip64 and NAME.hip32 on the emulator. The program
# starts with test_backend(). With CUDA_SHARDS it runs as several processes, split by test_in_shard(), so that
# their kernels compile side by side.
function(lacuna_backend_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test NO_SANITIZER "PROGRAM;CUDA_SHARDS" "ARGS;ENVIRONMENT;BACKENDS")
    set(command ${test_PROGRAM} ${test_ARGS})
    if(NOT test_BACKENDS)
        set(test_BACKENDS cpu cuda hip)
    endif()

    if(cpu IN_LIST test_BACKENDS)
        lacuna_test(${name}.cpu COMMAND ${command} LABELS cpu ENVIRONMENT LACUNA_BACKEND=cpu ${test_ENVIRONMENT})
    endif()

    if(hip IN_LIST test_BACKENDS AND LACUNA_EMULATOR_ENVIRONMENT)
        foreach(lanes 64 32)
            lacuna_test(${name}.hip${lanes} COMMAND ${command} LABELS hip ENVIRONMENT
                LACUNA_BACKEND=hip LACUNA_EMULATOR_LANES=${lanes} ${LACUNA_EMULATOR_ENVIRONMENT} ${test_ENVIRONMENT})
        endforeach()
    endif()

    if(cuda IN_LIST test_BACKENDS)
        set(environment LACUNA_BACKEND=cuda ${test_ENVIRONMENT})
        lacuna_test(${name}.cuda COMMAND ${command} LABELS cuda
            ENVIRONMENT ${environment} "CUDA_PATH=${NVRTC_LIBRARY_DIR}/..")
        set(sanitize TRUE)
        if(test_NO_SANITIZER)
            set(sanitize FALSE)
        endif()
        if(NOT test_CUDA_SHARDS)
            set(test_CUDA_SHARDS 1)
        endif()
        foreach(shard RANGE 1 ${test_CUDA_SHARDS})
            lacuna_kit_test(${name}.cuda.${shard} ${test_PROGRAM} "${test_ARGS}"
                "${environment};LACUNA_TEST_SHARD=${shard}/${test_CUDA_SHARDS}" ${sanitize})
        endforeach()
    endif()
endfunction()
