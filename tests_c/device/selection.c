// selection BACKEND TEXT: in this environment Lacuna must choose that back end, or fail if it is "error", and its
// log must hold the text.
#include <string.h>

#include <lacuna.h>

#include "support/support.h"

int main(int count, char **words) {
    CHECK_EQUAL(count, 3);
    const char *expected = words[1], *reason = words[2];
    void *memory;
    test_log_begin();
    const lacuna_status status = lacuna_malloc(&memory, 8);
    const char *log = test_log_end();
    CHECK_THAT(strstr(log, reason), "the log is: %s", log);

    if (strcmp(expected, "error") == 0) {
        CHECK(status == lacuna_status_no_device || status == lacuna_status_invalid_value);
        CHECK_THAT(strstr(lacuna_last_error(), reason), "the message is: %s", lacuna_last_error());
        CHECK(memory == NULL && lacuna_backend() == NULL);
    } else {
        OK(status);
        CHECK_THAT(strcmp(lacuna_backend(), expected) == 0, "the back end is %s", lacuna_backend());
        OK(lacuna_free(memory));
    }
}
