// usage: entrywise chains|residency|short_of_memory
#include <string.h>

#include "model.h"

int main(int argc, char **argv) {
    const TestBackend backend = test_backend();
    const char *part = argc == 2 ? argv[1] : "";
    if (strcmp(part, "short_of_memory") == 0) {
        test_short_of_memory();
    } else {
        const bool is_chains = strcmp(part, "chains") == 0;
        CHECK_THAT(is_chains || strcmp(part, "residency") == 0, "usage: entrywise chains|residency|short_of_memory");
        OK(GrB_init(GrB_NONBLOCKING));
        (is_chains ? test_chains : test_residency)(backend);
    }
    OK(GrB_finalize());
    return 0;
}
