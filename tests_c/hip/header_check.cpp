// Runs the checks that header_check.rs prints.
#include <cstddef>
#include <cstdio>

#include <hip/hip_runtime_api.h>
#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>
#endif

// Not static assertions, as some of HIP's constants are pointers.
#define CHECK(...) failures += (__VA_ARGS__) ? 0 : printf("false: %s\n", #__VA_ARGS__) > 0

int main() {
    printf("HIP %d.%d\n", HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
    int failures = 0;
#include "checks.inc"
    return failures > 0;
}
