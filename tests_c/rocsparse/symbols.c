// symbols LIST: every name in the file is exported, and one that is not built says so.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <lacuna.h>
#include <stdio.h>
#include <string.h>

#include "support/support.h"

// Not in the header.
rocsparse_status rocsparse_dcsrmv(void);

int main(int count, char **words) {
    CHECK_EQUAL(rocsparse_dcsrmv(), rocsparse_status_not_implemented);
    CHECK(strstr(lacuna_last_error(), "rocsparse_dcsrmv"));

    FILE *list = count > 1 ? fopen(words[1], "r") : NULL;
    if (!list) {
        test_skip("there is no list of rocSPARSE's names");
    }
    int names = 0;
    for (char name[256]; fscanf(list, "%255s", name) == 1; names++) {
        CHECK_THAT(dlsym(RTLD_DEFAULT, name), "%s is not exported", name);
    }
    CHECK(names > 0);
    return fclose(list);
}
