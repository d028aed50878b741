// A program that uses HIP itself, on another device than Lacuna's: its memory is found, and its device stays current.
#include <lacuna.h>

#include "emulator/hip.h"
#include "support/support.h"

int main() {
    OK(hipSetDevice(1));
    void *ours, *pinned, *lacunas;
    OK(hipMalloc(&ours, sizeof(int)));
    OK(hipHostMalloc(&pinned, sizeof(int), 0));
    OK(lacuna_malloc(&lacunas, sizeof(int)));

    int sent = 42, received = 0;
    OK(lacuna_memcpy(ours, &sent, sizeof sent));
    OK(lacuna_memcpy(lacunas, ours, sizeof sent));
    OK(lacuna_memcpy(pinned, lacunas, sizeof sent));
    CHECK_EQUAL(*static_cast<int *>(pinned), sent);
    OK(lacuna_memcpy(&received, lacunas, sizeof sent));
    CHECK_EQUAL(received, sent);
    OK(lacuna_free(lacunas));

    int current;
    OK(hipGetDevice(&current));
    CHECK_EQUAL(current, 1);
}
