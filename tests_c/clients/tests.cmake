# What existing GraphBLAS programs need: every symbol, and their own tests passing.

set(check_exports "${PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/exports.py" "${LACUNA_LIBRARY}" "${SUITESPARSE10_LIBRARY}"
    "${LACUNA_ROOT}/docs/graphblas-coverage.md")
lacuna_test(clients.exports COMMAND ${check_exports} ENVIRONMENT LACUNA_BACKEND=cpu)
add_custom_target(coverage COMMAND ${check_exports} --write VERBATIM)

foreach(client python-graphblas suitesparse10)
    lacuna_test(clients.${client} LABELS clients NEEDS "${LACUNA_DEPS}/${client}"
        COMMAND "${CMAKE_CURRENT_LIST_DIR}/run-client" "${LACUNA_LIBRARY}" ${client}
        ENVIRONMENT "LACUNA_DEPS=${LACUNA_DEPS}")
endforeach()
# The longest test starts first.
set_tests_properties(clients.python-graphblas PROPERTIES COST 300)
