# The tests and benchmarks that use Lacuna from outside, through its C interfaces. `make ctest` drives this.
cmake_minimum_required(VERSION 3.24)
project(lacuna_tests C CXX)
enable_testing()

get_filename_component(LACUNA_ROOT "${PROJECT_SOURCE_DIR}" DIRECTORY)
set(LACUNA_LIBRARY_DIR "${LACUNA_ROOT}/target/release" CACHE PATH "The cargo build of Lacuna to test")
set(LACUNA_DEPS "${LACUNA_ROOT}/.deps" CACHE PATH "The folder that scripts/install-deps filled")
set(LACUNA_SHARED "${LACUNA_ROOT}/../shared" CACHE PATH "Optional data: real matrices under matrices/")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-O1 -Wall -Wextra -Werror)

include(cmake/dependencies.cmake)
include(cmake/kit.cmake)
include(cmake/register.cmake)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC m pthread ${CMAKE_DL_LIBS})

# The emulator comes first, as it sets LACUNA_EMULATOR_ENVIRONMENT for the others.
include(emulator/emulator.cmake OPTIONAL)
file(GLOB suites CONFIGURE_DEPENDS */tests.cmake "${LACUNA_ROOT}/bench/*.cmake")
foreach(suite IN LISTS suites)
    include("${suite}")
endforeach()
