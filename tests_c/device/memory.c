// lacuna.h's memory and streams, on the active back end.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lacuna.h>

#include "support/support.h"

// Host to device, device to device and back, at odd offsets.
static void check_round_trip(size_t bytes) {
    test_case("a round trip of %zu bytes", bytes);
    Random random = random_from_seed(bytes);
    unsigned char *sent = test_alloc(bytes + 8, 1), *received = test_alloc(bytes + 1, 1);
    for (size_t at = 0; at < bytes; at += 8) {
        memcpy(sent + at, &(uint64_t){random_bits(&random)}, 8);
    }
    void *first, *second;
    OK(lacuna_malloc(&first, bytes + 1));
    OK(lacuna_malloc(&second, bytes + 3));
    CHECK_EQUAL((uintptr_t)first % 256, 0);
    OK(lacuna_memcpy((char *)first + 1, sent, bytes));
    OK(lacuna_memcpy((char *)second + 3, (char *)first + 1, bytes));
    OK(lacuna_memcpy(received, (char *)second + 3, bytes));
    CHECK(memcmp(sent, received, bytes) == 0);
    CHECK_EQUAL(received[bytes], 0);
    OK(lacuna_free(first));
    OK(lacuna_free(second));
    free(sent);
    free(received);
}

static void *make_round_trips(void *number) {
    for (size_t bytes = 1 + (size_t)number; bytes < 3000000; bytes *= 7) {
        check_round_trip(bytes);
    }
    return NULL;
}

static void check_threads(void) {
    pthread_t threads[4];
    for (size_t number = 0; number < COUNT_OF(threads); number++) {
        OK(pthread_create(&threads[number], NULL, make_round_trips, (void *)number));
    }
    for (size_t number = 0; number < COUNT_OF(threads); number++) {
        OK(pthread_join(threads[number], NULL));
    }
}

static void check_bad_input(void) {
    test_case("bad input");
    char host[32] = "still usable";
    void *memory = host;
    CHECK_EQUAL(lacuna_malloc(NULL, 8), lacuna_status_invalid_pointer);
    CHECK_EQUAL(lacuna_malloc(&memory, SIZE_MAX), lacuna_status_out_of_memory);
    CHECK(memory == NULL);
    CHECK_EQUAL(lacuna_stream_create(NULL), lacuna_status_invalid_pointer);

    OK(lacuna_malloc(&memory, 16));
    OK(lacuna_memcpy(memory, host, 16));
    CHECK_EQUAL(lacuna_memcpy(NULL, host, 1), lacuna_status_invalid_pointer);
    CHECK_EQUAL(lacuna_memcpy(memory, host, 17), lacuna_status_invalid_size);
    CHECK(strstr(lacuna_last_error(), "lacuna_memcpy: target has room for 16 bytes"));
    CHECK_EQUAL(lacuna_memcpy(host, (char *)memory + 8, 9), lacuna_status_invalid_size);
    CHECK_EQUAL(lacuna_memcpy(memory, (char *)memory + 4, 8), lacuna_status_invalid_value);
    CHECK_EQUAL(lacuna_free(host), lacuna_status_invalid_pointer);
    OK(lacuna_memcpy(host + 16, memory, 16));
    CHECK(strcmp(host + 16, "still usable") == 0);
    OK(lacuna_free(memory));
    CHECK_EQUAL(lacuna_free(memory), lacuna_status_invalid_pointer);
    OK(lacuna_free(NULL));
}

static void check_exhaustion(void) {
    test_case("more memory than the GPU has");
    void *memory;
    CHECK_EQUAL(lacuna_malloc(&memory, (size_t)1 << 42), lacuna_status_out_of_memory);
    CHECK(strstr(lacuna_last_error(), "out of GPU memory"));
    check_round_trip(100);
}

static void check_streams(TestBackend backend) {
    test_case("streams");
    lacuna_stream stream;
    OK(lacuna_stream_create(&stream));
    CHECK((stream == NULL) == (backend == TEST_CPU));
    OK(lacuna_stream_synchronize(stream));
    OK(lacuna_stream_destroy(stream));
    OK(lacuna_synchronize());
    OK(lacuna_trim());
}

static void check_forked_child(TestBackend backend) {
    test_case("a forked child");
    int value = 7, status;
    void *parents;
    OK(lacuna_malloc(&parents, sizeof value));
    if (fork() == 0) {
        CHECK(strcmp(lacuna_backend(), "cpu") == 0);
        check_round_trip(1 << 20);
        const lacuna_status expected = backend == TEST_CPU ? lacuna_status_success : lacuna_status_no_device;
        CHECK_EQUAL(lacuna_memcpy(parents, &value, sizeof value), expected);
        _exit(0);
    }
    wait(&status);
    OK(status);
    OK(lacuna_memcpy(parents, &value, sizeof value));
    OK(lacuna_free(parents));
}

int main(void) {
    const TestBackend backend = test_backend();
    CHECK(strcmp(lacuna_backend(), getenv("LACUNA_BACKEND")) == 0);
    CHECK(strlen(lacuna_device_name()) > 0);
    // Either side of one small slot, of the change to large slots, and of the first piece that fills one.
    const size_t sizes[] = {0, 1, 128 << 10, (128 << 10) + 1, 1 << 20, (1 << 20) + 1, (128 << 20) + 5};
    for (size_t at = 0; at < COUNT_OF(sizes); at++) {
        check_round_trip(sizes[at]);
    }
    check_threads();
    check_bad_input();
    if (backend != TEST_CPU) {
        check_exhaustion();
    }
    check_streams(backend);
    if (!test_under_sanitizer()) {
        check_forked_child(backend);
    }
}
