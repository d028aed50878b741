// Serialization. `write` sends blobs to stdout and `read` checks those on stdin, so that two libraries can be joined by
// a pipe. With no argument, it tests what one library does alone.
#include "common.h"

static const int METHODS[] = {GxB_COMPRESSION_DEFAULT, GxB_COMPRESSION_NONE, GxB_COMPRESSION_LZ4,
                              GxB_COMPRESSION_LZ4HC + 2, GxB_COMPRESSION_ZSTD + 3};

typedef struct {
    void *bytes;
    GrB_Index size;
} Blob;

static Blob serialized(GrB_Matrix matrix, int method) {
    GrB_Descriptor desc;
    Blob blob;
    OK(GrB_Descriptor_new(&desc));
    OK(GrB_Descriptor_set_INT32(desc, method, GxB_COMPRESSION));
    OK(GxB_Matrix_serialize(&blob.bytes, &blob.size, matrix, desc));
    OK(GrB_Descriptor_free(&desc));
    return blob;
}

// Writes the matrix, or reads one and compares its tuples with the matrix's, byte for byte.
static void exchange(bool writing, GrB_Matrix matrix, int method) {
    OK(GrB_Matrix_set_String(matrix, "a name", GrB_NAME));
    if (writing) {
        Blob blob = serialized(matrix, method);
        CHECK(fwrite(&blob.size, 8, 1, stdout) == 1 && fwrite(blob.bytes, blob.size, 1, stdout) == 1);
        free(blob.bytes);
        return;
    }
    Blob blob;
    CHECK(fread(&blob.size, 8, 1, stdin) == 1);
    CHECK(fread(blob.bytes = test_alloc(blob.size, 1), blob.size, 1, stdin) == 1);
    GrB_Type type;
    GrB_Matrix sides[2] = {matrix};
    OK(GxB_Matrix_type(&type, matrix));
    OK(GrB_Matrix_deserialize(&sides[1], type, blob.bytes, blob.size));

    char texts[2][GxB_MAX_NAME_LEN];
    const int TEXT_FIELDS[] = {GrB_NAME, GrB_EL_TYPE_STRING};
    const int FIELDS[] = {GxB_FORMAT, GxB_SPARSITY_CONTROL, GrB_EL_TYPE_CODE};
    for (size_t at = 0; at < COUNT_OF(TEXT_FIELDS); at++) {
        OK(GxB_Serialized_get_String(blob.bytes, texts[0], TEXT_FIELDS[at], blob.size));
        OK(GrB_Matrix_get_String(matrix, texts[1], TEXT_FIELDS[at]));
        CHECK_THAT(strcmp(texts[0], texts[1]) == 0, "%s is not %s", texts[0], texts[1]);
    }
    for (size_t at = 0; at < COUNT_OF(FIELDS); at++) {
        int32_t stored;
        OK(GxB_Serialized_get_INT32(blob.bytes, &stored, FIELDS[at], blob.size));
        CHECK(stored == field_of(matrix, FIELDS[at]) && stored == field_of(sides[1], FIELDS[at]));
    }
    OK(GxB_Matrix_fprint(sides[1], "checked", GxB_SILENT, NULL));

    GrB_Index count = entries_of(matrix), *tuples[2];
    CHECK_EQUAL(entries_of(sides[1]), count);
    for (int side = 0; side < 2; side++) {
        GrB_Index *rows = tuples[side] = test_alloc(4 * count + 1, 8), *cols = rows + count, *values = cols + count;
        OK(field_of(matrix, GrB_EL_TYPE_CODE) == GrB_UDT_CODE
               ? GrB_Matrix_extractTuples_UDT(rows, cols, values, &count, sides[side])
               : GxB_Matrix_extractTuples_FC64(rows, cols, (GxB_FC64_t *)values, &count, sides[side]));
    }
    CHECK(memcmp(tuples[0], tuples[1], 4 * count * 8) == 0);
    free(tuples[0]), free(tuples[1]), free(blob.bytes);
    OK(GrB_Matrix_free(&sides[1]));
}

// Its arrays take several blocks, whose lengths divide nothing.
static GrB_Matrix large_matrix(void) {
    enum { ENTRIES = 400001 };
    GrB_Index *rows = test_alloc(ENTRIES, 8), *cols = test_alloc(ENTRIES, 8);
    double *values = test_alloc(ENTRIES, 8);
    for (GrB_Index at = 0; at < ENTRIES; at++) rows[at] = at / 7, cols[at] = at * 31 % 100003, values[at] = at % 1000;
    GrB_Matrix matrix = new_matrix(GrB_FP64, 60000, 100003);
    OK(GrB_Matrix_build_FP64(matrix, rows, cols, values, ENTRIES, GrB_PLUS_FP64));
    free(rows), free(cols), free(values);
    return matrix;
}

static void exchange_all(bool writing) {
    GrB_Matrix large = large_matrix();
    for (size_t method = 0; method < COUNT_OF(METHODS); method++) {
        for (int at = 0; at < SAMPLES * LAYOUTS; at++) {
            test_case("sample %d in layout %d by method %d", at / LAYOUTS, at % LAYOUTS, METHODS[method]);
            GrB_Matrix matrix = in_layout(sample(at / LAYOUTS), at % LAYOUTS);
            exchange(writing, matrix, METHODS[method]);
            OK(GrB_Matrix_free(&matrix));
        }
        exchange(writing, large, METHODS[method]);
    }
    OK(GrB_Matrix_free(&large));

    GrB_Type triple;
    OK(GxB_Type_new(&triple, 3, "triple", "typedef struct { char bytes[3]; } triple;"));
    OK(GrB_Type_set_String(triple, "three bytes", GrB_NAME));
    GrB_Type types[] = {GrB_BOOL,   GrB_INT8,   GrB_INT16, GrB_INT32, GrB_INT64, GrB_UINT8, GrB_UINT16,
                        GrB_UINT32, GrB_UINT64, GrB_FP32,  GrB_FP64,  GxB_FC32,  GxB_FC64,  triple};
    for (size_t at = 0; at < COUNT_OF(types); at++) {
        test_case("type %zu", at);
        GrB_Matrix matrix = new_matrix(types[at], GrB_INDEX_MAX, 1ull << 33);
        for (GrB_Index row = 5; row < GrB_INDEX_MAX; row *= 1000) {
            OK(types[at] == triple ? GrB_Matrix_setElement_UDT(matrix, &row, row, row % 7)
                                   : GrB_Matrix_setElement_INT32(matrix, row % 11, row, row % 7));
            if (row > GrB_INDEX_MAX / 1000) break;
        }
        exchange(writing, matrix, GxB_COMPRESSION_DEFAULT);
        OK(GrB_Matrix_free(&matrix));
    }
    OK(GrB_Type_free(&triple));
}

static size_t largest_request;

static void *watching_malloc(size_t size) {
    if (size > largest_request) largest_request = size;
    return malloc(size);
}

// A damaged blob is refused, or is a valid matrix: the format cannot show every changed value.
static void mutate(Random *random, Blob blob, int rounds) {
    for (int round = 0; round < rounds; round++) {
        GrB_Index size = round % 8 == 0 ? random_below(random, blob.size) : blob.size;
        // At an odd address and with nothing after it.
        uint8_t *block = test_alloc(size + 1, 1), *bytes = memcpy(block + 1, blob.bytes, size);
        if (size < blob.size && size >= 8) memcpy(bytes, &size, 8);
        for (int change = 0; size == blob.size && change <= round % 3; change++) {
            GrB_Index at = random_below(random, random_chance(random, 0.7) && size > 200 ? 200 : size);
            bytes[at] = random_chance(random, 0.5) ? bytes[at] ^ 1u << random_below(random, 8) : random_bits(random);
        }
        GrB_Matrix matrix;
        char name[GxB_MAX_NAME_LEN];
        largest_request = 0;
        GrB_Info info = GxB_Matrix_deserialize(&matrix, NULL, bytes, size, NULL);
        CHECK_THAT(largest_request < 1 << 20, "round %d asked for %zu bytes", round, largest_request);
        if (info == GrB_SUCCESS) {
            CHECK(size == blob.size);
            OK(GxB_deserialize_type_name(name, bytes, size));
            double sum;
            OK(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, matrix, NULL));
            free(serialized(matrix, GxB_COMPRESSION_NONE).bytes);
            OK(GrB_Matrix_free(&matrix));
        } else {
            CHECK_THAT(!matrix && (info == GrB_INVALID_OBJECT || info == GrB_DOMAIN_MISMATCH), "status %d", info);
        }
        free(block);
    }
}

static void damaged_blobs(void) {
    Random random = random_from_seed(1);
    for (int at = 0; at < SAMPLES * LAYOUTS; at++) {
        GrB_Matrix matrix = in_layout(sample(at / LAYOUTS), at % LAYOUTS);
        for (int method = 0; method < 3; method++) {
            test_case("damage to sample %d in layout %d by method %d", at / LAYOUTS, at % LAYOUTS, METHODS[method]);
            Blob blob = serialized(matrix, METHODS[method]);
            mutate(&random, blob, 200);
            free(blob.bytes);
        }
        OK(GrB_Matrix_free(&matrix));
    }
}

static void caller_room_and_types(void) {
    GrB_Matrix matrix = sample(6), copy;
    GrB_Vector vector;
    GrB_Index bound, size = 100;
    OK(GrB_Matrix_serializeSize(&bound, matrix));
    void *bytes = test_alloc(bound, 1);
    CHECK_EQUAL(GrB_Matrix_serialize(bytes, &size, matrix), GrB_INSUFFICIENT_SPACE);
    size = bound;
    OK(GrB_Matrix_serialize(bytes, &size, matrix));
    CHECK(size < bound);
    CHECK_EQUAL(GrB_Matrix_deserialize(&copy, GrB_INT64, bytes, size), GrB_DOMAIN_MISMATCH);
    CHECK_EQUAL(GrB_Matrix_deserialize(&copy, NULL, bytes, bound), GrB_INVALID_OBJECT);
    CHECK_EQUAL(GxB_Vector_deserialize(&vector, NULL, bytes, size, NULL), GrB_INVALID_OBJECT);
    OK(GrB_Matrix_deserialize(&copy, NULL, bytes, size));
    check_same(copy, matrix);
    free(bytes);
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Matrix_free(&copy));
}

// What a removed entry held must not be saved.
static void no_leftovers(void) {
    GrB_Matrix matrix = in_layout(sample(1), 2);
    const double secret = 1234.5678;
    OK(GrB_Matrix_setElement_FP64(matrix, secret, 2, 2));
    OK(GrB_Matrix_removeElement(matrix, 2, 2));
    Blob blob = serialized(matrix, GxB_COMPRESSION_NONE);
    for (size_t at = 0; at + 8 <= blob.size; at++) CHECK(memcmp((char *)blob.bytes + at, &secret, 8) != 0);
    free(blob.bytes);
    OK(GrB_Matrix_free(&matrix));
}

// Written by Lacuna 0.1.0, and never to be replaced: 200 by 300 INT32, named "kept",
// with A(i, i + 1) = i % 5 for i below 80.
static void first_blob(void) {
    static const char HEX[] =
        "1e020000000000001611000009aa98002c01000000000000c800000000000000c800000000000000500000000000000050000000"
        "00000000040000000000000024030000000000000000000000000000000000000000000040010000000000004001000000000000"
        "0000803dcdcccc3e0f0000000800000001000000b90b000000000000ffffffff00000000ffffffff01000000b90b000001000000"
        "b90b00009a000000000000009400000000000000290000000000000028b52ffd642402650400169420101068be1b005f3cc01789"
        "88888888e9141a001a001b00a38b1e3ae89f7bde39e79b6b9e39e6975b5e39e5934b1e39e4036fb7bd76da67973d76d85f77bd75"
        "d657573d75d44f37bd74d2032f5ce10947f8c10d5e70820f5ce00107f8efbef7cefbeebae78e3b1ff778c739be718d671ce317b7"
        "78c5293e7189471ce20f7778c31906010041e0ab6e0ad221782628b52ffd644000350400069420101068be1b005f3cc017898888"
        "8888e9141a001a001b001f5df4d041ffdcf3ce39df5cf3cc31bfdcf2ca299f5cf2c82101bfddf6da699f5df6d8617fddf5d6595f"
        "5df5d4513fddf4d249015fb8c2138ef0831bbce0041fb8c0030ef0df7def9df7dd75cf1d17ffb8c73bcef18d6b3ce318bfb8c52b"
        "4ef1894b3ce2107fb8c31bce100046a4c7ce28b52ffd644000dd0000900000000001000000020000000300000004000200253715"
        "80813022fd2b976b657074004772425f494e54333200";
    uint8_t bytes[sizeof HEX / 2];
    for (size_t at = 0; at < sizeof bytes; at++) CHECK(sscanf(HEX + 2 * at, "%2hhx", &bytes[at]) == 1);
    GrB_Matrix matrix;
    char name[GxB_MAX_NAME_LEN];
    OK(GrB_Matrix_deserialize(&matrix, GrB_INT32, bytes, sizeof bytes));
    OK(GrB_Matrix_get_String(matrix, name, GrB_NAME));
    CHECK(strcmp(name, "kept") == 0 && entries_of(matrix) == 80);
    for (GrB_Index row = 0; row < 80; row++) CHECK(element(matrix, row, row + 1) == row % 5);
    OK(GrB_Matrix_free(&matrix));
}

int main(int argc, char **argv) {
    OK(GxB_init(GrB_NONBLOCKING, watching_malloc, NULL, NULL, free));
    OK(GxB_Global_Option_set(GxB_JIT_C_CONTROL, GxB_JIT_OFF));
    OK(GxB_Global_Option_set(GxB_NTHREADS, 3));
    CHECK_EQUAL(is_lacuna(), getenv("EXPECT_SUITESPARSE") == NULL);
    if (argc > 1) {
        exchange_all(strcmp(argv[1], "write") == 0);
    } else {
        first_blob();
        caller_room_and_types();
        no_leftovers();
        damaged_blobs();
    }
    OK(GrB_finalize());
    return 0;
}
