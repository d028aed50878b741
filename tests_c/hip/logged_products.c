// logged_products TEXT...: Blocked-ELL products with blocks that suit the matrix cores must be right in both
// precisions, and the log of each must hold every text.
#include <string.h>

#include "rocsparse/product.h"

int main(int count, char **words) {
    CHECK(count > 1);
    Random random = random_from_seed(1);
    for (ValueType type = F32; type <= F64; type++) {
        const Settings settings = {.type = type, .block = 32, .m = 96, .k = 128, .n = 70, .slots = 3, .alpha = 1};
        test_log_begin();
        check_product(&settings, &random);
        const char *log = test_log_end();
        for (int word = 1; word < count; word++) {
            CHECK_THAT(strstr(log, words[word]), "the log lacks \"%s\":\n%s", words[word], log);
        }
    }
}
