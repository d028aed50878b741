// release EXPECTED [LIBRARY]: with that stand-in for rocSPARSE in the process, Lacuna must answer with the EXPECTED
// major version and its layout. An EXPECTED that is no number is a part of the message of a refusal.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "small.h"

int main(int count, char **words) {
    CHECK(count >= 2);
    CHECK_THAT(count == 2 || dlopen(words[2], RTLD_NOW), "%s", dlerror());
    const int major = atoi(words[1]);
    if (major == 0) {
        rocsparse_handle handle;
        CHECK(rocsparse_create_handle(&handle) != rocsparse_status_success && handle == NULL);
        CHECK_THAT(strstr(lacuna_last_error(), words[1]), "the message is \"%s\"", lacuna_last_error());
        return 0;
    }

    float *c = UPLOAD(float, 0, 0);
    Spmm spmm = layout_example(rocsparse_direction_row, c);
    int version;
    lacuna_bell_layout layout;
    OK(rocsparse_get_version(spmm.handle, &version));
    CHECK_EQUAL(version / 100000, major);
    OK(lacuna_bell_get_layout(spmm.a, &layout));
    CHECK_EQUAL(layout, major == 5 ? lacuna_bell_layout_by_rows : lacuna_bell_layout_by_slots);
    run(&spmm);
    CHECK_VALUES(c, major == 5 ? 10 : 14, major == 5 ? 26 : 22);

    OK(lacuna_bell_set_layout(spmm.a, lacuna_bell_layout_by_slots));
    run(&spmm);
    CHECK_VALUES(c, 14, 22);
    return 0;
}
