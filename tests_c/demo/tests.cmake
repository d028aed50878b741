# The program of `make demo`.

file(GLOB demo_sources CONFIGURE_DEPENDS "${LACUNA_ROOT}/examples/*.c")
add_executable(example ${demo_sources})
target_compile_options(example PRIVATE -O2)
target_link_libraries(example PRIVATE lacuna)
lacuna_kit_test(demo.cuda example "" LACUNA_BACKEND=cuda FALSE)

set(check_demo "${PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/check_demo.py" $<TARGET_FILE:example>)
lacuna_test(demo.files COMMAND ${check_demo})
lacuna_test(demo.real_graphs COMMAND ${check_demo} "${LACUNA_SHARED}/matrices")
