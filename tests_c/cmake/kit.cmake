# The GPU kit: a folder of links, run in place by `make bench` and packed by `make gpu-kit`.

set(LACUNA_KIT "${PROJECT_BINARY_DIR}/kit")
file(REMOVE_RECURSE "${LACUNA_KIT}/bin")
file(MAKE_DIRECTORY "${LACUNA_KIT}/bin" "${LACUNA_KIT}/lib" "${LACUNA_KIT}/peers" "${LACUNA_KIT}/cache")

add_custom_target(benchmarks)
add_custom_target(kit)
add_dependencies(kit benchmarks)

function(lacuna_kit_link source name)
    file(CREATE_LINK "${source}" "${LACUNA_KIT}/${name}" SYMBOLIC)
endfunction()

function(lacuna_kit_program program)
    add_dependencies(kit ${program})
    lacuna_kit_link("${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}" "bin/${program}")
endfunction()

# The kit has its own list of tests, with paths that hold wherever it is unpacked.
file(WRITE "${LACUNA_KIT}/CTestTestfile.cmake" [[
if(DEFINED ENV{LACUNA_TEST_SANITIZER})
    set(launcher compute-sanitizer --tool $ENV{LACUNA_TEST_SANITIZER} --error-exitcode 9 --report-api-errors no)
endif()
]])

function(lacuna_kit_test name program arguments environment sanitize)
    lacuna_kit_program(${program})
    list(JOIN arguments "]] [[" words)
    if(arguments)
        set(words "[[${words}]]")
    endif()
    set(entry "add_test(${name} \${launcher} bin/${program} ${words})\n")
    string(APPEND entry "set_tests_properties(${name} PROPERTIES ENVIRONMENT [[${environment}]])\n")
    if(NOT sanitize)
        set(entry "if(NOT launcher)\n${entry}endif()\n")
    endif()
    file(APPEND "${LACUNA_KIT}/CTestTestfile.cmake" "${entry}")
endfunction()

lacuna_kit_link("${LACUNA_ROOT}/scripts/kit-run" run)
lacuna_kit_link("${LACUNA_ROOT}/bench" bench)
lacuna_kit_link("${LACUNA_LIBRARY}" lib/liblacuna.so)
# Unlike the wheel, this build has a JIT.
if(EXISTS "${SUITESPARSE9_LIBRARY}")
    lacuna_kit_link("${SUITESPARSE9_LIBRARY}" peers/libgraphblas.so.9)
endif()
if(SUITESPARSE10_LIBRARY)
    lacuna_kit_link("${SUITESPARSE10_LIBRARY}" peers/libgraphblas.so)
    file(GLOB openmp "${SUITESPARSE10_LIBRARY_DIR}/libgomp-*")
    get_filename_component(openmp_name "${openmp}" NAME)
    lacuna_kit_link("${openmp}" "peers/${openmp_name}")
endif()
