find_program(CARGO cargo)
lacuna_test(headers.fresh NEEDS "${CARGO}"
    COMMAND ${CMAKE_COMMAND} -E chdir "${LACUNA_ROOT}" "${CARGO}" run --quiet --package lacuna-headers -- --check)

# Each header must stand alone, and bear being included twice, in both languages.
set(strict -Wall -Wextra -Werror -fsyntax-only "-I${LACUNA_ROOT}/include")
foreach(header GraphBLAS.h rocsparse/rocsparse.h lacuna.h)
    get_filename_component(name ${header} NAME_WE)
    set(twice -include ${header} "${LACUNA_ROOT}/include/${header}")
    lacuna_test(headers.${name}.c11 COMMAND ${CMAKE_C_COMPILER} -std=c11 -pedantic ${strict} -x c ${twice})
    lacuna_test(headers.${name}.cxx17 COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 ${strict} -x c++ ${twice})
endforeach()

foreach(program polymorphic inline_iterators)
    lacuna_program(${program} ${program}.c)
    lacuna_backend_test(headers.${program} PROGRAM ${program} BACKENDS cpu)
endforeach()
