// usage: rearrange build|extract|shapes, with LACUNA_LOG=1 and a GPU back end
#include <string.h>

#include "both.h"

int main(int argc, char **argv) {
    CHECK_EQUAL(argc, 2);
    if (test_backend() == TEST_CPU) test_skip("there is no GPU to compare with the CPU");
    OK(GrB_init(GrB_NONBLOCKING));
    if (strcmp(argv[1], "build") == 0) test_build();
    else if (strcmp(argv[1], "extract") == 0) test_extract();
    else if (strcmp(argv[1], "shapes") == 0) test_shapes();
    else FAIL("no part is called %s", argv[1]);
    OK(GrB_finalize());
    return 0;
}
