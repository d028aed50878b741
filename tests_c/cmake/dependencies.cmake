# The library under test, and where scripts/install-deps puts the rest. Any of the rest may be absent.

set(LACUNA_LIBRARY "${LACUNA_LIBRARY_DIR}/liblacuna.so")
add_library(lacuna SHARED IMPORTED)
set_target_properties(lacuna PROPERTIES
    IMPORTED_LOCATION "${LACUNA_LIBRARY}"
    IMPORTED_NO_SONAME TRUE
    SYSTEM FALSE
    INTERFACE_COMPILE_OPTIONS "-I${LACUNA_ROOT}/include")

find_program(PYTHON python3 REQUIRED)

set(NVRTC_LIBRARY_DIR "${LACUNA_DEPS}/nvrtc/nvidia/cu13/lib")
set(HIP_ROOT "${LACUNA_DEPS}/hip")
set(SUITESPARSE9_LIBRARY "${LACUNA_DEPS}/suitesparse9/lib/libgraphblas.so.9")
set(SUITESPARSE9_INCLUDE_DIR "${LACUNA_DEPS}/suitesparse9/include/suitesparse")
set(SUITESPARSE10_LIBRARY_DIR "${LACUNA_DEPS}/suitesparse10/suitesparse_graphblas.libs")
file(GLOB SUITESPARSE10_LIBRARY CONFIGURE_DEPENDS "${SUITESPARSE10_LIBRARY_DIR}/libgraphblas-*")
