// usage: graph_kernels product|loop|reduce|reshape, with LACUNA_LOG=1
#include <string.h>

#include "tuples.h"

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 2);
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    if (strcmp(argv[1], "product") == 0) test_product();
    else if (strcmp(argv[1], "loop") == 0) test_loop();
    else if (strcmp(argv[1], "reduce") == 0) test_reduce();
    else if (strcmp(argv[1], "reshape") == 0) test_reshape();
    else FAIL("no part is called %s", argv[1]);
    OK(GrB_finalize());
    return 0;
}
