// usage: entrywise chains|residency
#include <string.h>

#include "model.h"

int main(int argc, char **argv) {
    const TestBackend backend = test_backend();
    CHECK_THAT(argc == 2 && (!strcmp(argv[1], "chains") || !strcmp(argv[1], "residency")),
               "usage: entrywise chains|residency");
    OK(GrB_init(GrB_NONBLOCKING));
    (strcmp(argv[1], "chains") == 0 ? test_chains : test_residency)(backend);
    OK(GrB_finalize());
    return 0;
}
