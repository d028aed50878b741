// release EXPECTED LIBRARY [DISPLACED]: loads the libraries by name, and checks what the first one answers as.
// EXPECTED is a version, or a part of the message with which initialisation must fail.
#include <GraphBLAS.h>
#include <ctype.h>
#include <dlfcn.h>
#include <rocsparse/rocsparse.h>

#include "support/support.h"

static void *library;

#define CALL(function, ...) ((__typeof__(&function))dlsym(library, #function))(__VA_ARGS__)

static void check_graphblas(const char *expected) {
    test_log_begin();
    GrB_Info info = CALL(GrB_init, GrB_NONBLOCKING);
    const char *log = test_log_end();
    CHECK_THAT(strstr(log, expected), "%s is not in: %s", expected, log);
    if (!isdigit((unsigned char)expected[0])) {
        CHECK(info < 0);
        return;
    }
    int version[3];
    char text[32];
    OK(CALL(GxB_Global_Option_get, GxB_LIBRARY_VERSION, version));
    snprintf(text, sizeof text, "%d.%d.%d", version[0], version[1], version[2]);
    CHECK_THAT(strcmp(text, expected) == 0, "the version is %s", text);
}

static void check_rocsparse(const char *expected) {
    rocsparse_handle handle;
    int version;
    OK(CALL(rocsparse_create_handle, &handle));
    OK(CALL(rocsparse_get_version, handle, &version));
    CHECK_EQUAL(version / 100000, atoi(expected));
    OK(CALL(rocsparse_destroy_handle, handle));
}

int main(int argc, char **argv) {
    CHECK_THAT(argc == 3 || argc == 4, "usage: %s EXPECTED LIBRARY [DISPLACED]", argv[0]);
    CHECK_THAT(library = dlopen(argv[2], RTLD_NOW | RTLD_LOCAL), "%s", dlerror());
    CHECK_THAT(argc == 3 || dlopen(argv[3], RTLD_NOW | RTLD_LOCAL), "%s", dlerror());
    bool has_graphblas = dlsym(library, "GrB_init"), has_rocsparse = dlsym(library, "rocsparse_spmm");
    // A drop-in exports one interface and nothing else.
    bool is_drop_in = strstr(argv[2], "liblacuna.so") == NULL;
    CHECK_EQUAL(has_graphblas && has_rocsparse, !is_drop_in);
    CHECK_EQUAL(dlsym(library, "lacuna_last_error") == NULL, is_drop_in);
    (has_graphblas ? check_graphblas : check_rocsparse)(argv[1]);
    return 0;
}
