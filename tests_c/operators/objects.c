// Types, operators, monoids and semirings report the same through every getter, and are aliased alike.
#include "libraries.h"

// SuiteSparse 10.5's exported variables, less descriptors, GrB_ALL, the global, the context and four constants.
enum { PREDEFINED_COUNT = 2603 };

static const int FIELDS[] = {
    GrB_NAME, GrB_EL_TYPE_CODE, GrB_INP0_TYPE_CODE, GrB_INP1_TYPE_CODE, GrB_OUTP_TYPE_CODE, GrB_EL_TYPE_STRING,
    GrB_INP0_TYPE_STRING, GrB_INP1_TYPE_STRING, GrB_OUTP_TYPE_STRING, GrB_SIZE, GxB_JIT_C_NAME, GxB_JIT_C_DEFINITION,
    GxB_MONOID_IDENTITY, GxB_MONOID_TERMINAL, GxB_MONOID_OPERATOR, GxB_SEMIRING_MONOID, GxB_SEMIRING_MULTIPLY,
    GxB_THETA_TYPE_CODE, GxB_THETA_TYPE_STRING, GxB_THETA, GxB_ARENA_HEADER, GxB_PRINT_FUNCTION, GxB_FORMAT,
};
static const char *const FORMS[] = {"String", "INT32", "SIZE", "VOID"};

static Object *objects;
static size_t count;

typedef struct {
    GrB_Info status;
    _Alignas(16) char bytes[256];
} Answer;

static void check_same(const Answer answers[SIDES]) {
    CHECK_EQUAL(answers[OURS].status, answers[PEER].status);
    CHECK_THAT(answers[OURS].status < 0 || !memcmp(answers[OURS].bytes, answers[PEER].bytes, sizeof answers->bytes),
               "ours is \"%s\" (%d), SuiteSparse's \"%s\" (%d)", answers[OURS].bytes, answers[OURS].bytes[0],
               answers[PEER].bytes, answers[PEER].bytes[0]);
}

// Puts the first name of a handle in place of its address.
static void name_handle(int side, Answer *answer) {
    void *handle;
    memcpy(&handle, answer->bytes, sizeof handle);
    if (answer->status != GrB_SUCCESS || !handle) return;
    size_t at = 0;
    while (at < count && objects[at].handle[side] != handle) at++;
    CHECK_THAT(at < count, "the handle belongs to no object");
    memcpy(answer->bytes, objects[at].name, sizeof objects[at].name);
}

static void compare_field(const Object *object, const char *form, int field) {
    test_case("%s_get_%s of %s, field %d", object->kind, form, object->name, field);
    Answer answers[SIDES] = {0};
    for (int side = 0; side < SIDES; side++) {
        Answer *answer = &answers[side];
        answer->status =
            LIKE(side, GrB_Type_get_VOID, "%s_get_%s", object->kind, form)(object->handle[side], answer->bytes, field);
        if (strcmp(form, "VOID") == 0) name_handle(side, answer);
    }
    check_same(answers);
}

static void compare_scalar_fields(const Object *object, const Object *type) {
    GrB_Scalar scalars[SIDES];
    for (int side = 0; side < SIDES; side++) OK(CALL(side, GrB_Scalar_new, &scalars[side], type->handle[side]));
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) {
        test_case("%s_get_Scalar of %s into %s, field %d", object->kind, object->name, type->name, FIELDS[f]);
        Answer answers[SIDES] = {0};
        for (int side = 0; side < SIDES; side++) {
            Answer *answer = &answers[side];
            answer->status = LIKE(side, GrB_Type_get_Scalar, "%s_get_Scalar", object->kind)(object->handle[side],
                                                                                            scalars[side], FIELDS[f]);
            if (answer->status != GrB_SUCCESS) continue;
            answer->status = LIKE(side, GrB_Scalar_extractElement_UDT, "%.3s_Scalar_extractElement%s", type->name,
                                  type->name + 3)(answer->bytes, scalars[side]);
        }
        check_same(answers);
    }
    for (int side = 0; side < SIDES; side++) OK(CALL(side, GrB_Scalar_free, &scalars[side]));
}

static const Object *named(const char *name) {
    for (size_t at = 0; at < count; at++) {
        if (strcmp(objects[at].name, name) == 0) return &objects[at];
    }
    return NULL;
}

// The getters from before GrB_get: those that end in "_name" give text, and the others a handle.
static void compare_old_getters(const Object *object) {
    static const char *const getters[] = {
        "Type_name", "UnaryOp_xtype", "UnaryOp_ztype", "UnaryOp_xtype_name", "UnaryOp_ztype_name", "BinaryOp_xtype",
        "BinaryOp_ytype", "BinaryOp_ztype", "BinaryOp_xtype_name", "BinaryOp_ytype_name", "BinaryOp_ztype_name",
        "IndexUnaryOp_xtype_name", "IndexUnaryOp_ytype_name", "IndexUnaryOp_ztype_name", "SelectOp_xtype",
        "SelectOp_ttype", "Monoid_operator", "Semiring_add", "Semiring_multiply",
    };
    const char *kind = object->kind + strlen("GrB_");
    for (size_t g = 0; g < COUNT_OF(getters); g++) {
        if (strncmp(getters[g], kind, strlen(kind)) != 0) continue;
        test_case("GxB_%s of %s", getters[g], object->name);
        Answer answers[SIDES] = {0};
        for (int side = 0; side < SIDES; side++) {
            Answer *answer = &answers[side];
            answer->status = LIKE(side, GxB_Type_name, "GxB_%s", getters[g])(answer->bytes, object->handle[side]);
            if (!strstr(getters[g], "_name")) name_handle(side, answer);
        }
        check_same(answers);
    }
}

static void compare_object(const Object *object) {
    compare_old_getters(object);
    if (is_kind(object, "GxB_SelectOp")) return;
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) {
        for (size_t form = 0; form < COUNT_OF(FORMS); form++) compare_field(object, FORMS[form], FIELDS[f]);
    }
    // Identities come only into a scalar of their own type.
    char name[GxB_MAX_NAME_LEN];
    LIKE(PEER, GrB_Type_get_String, "%s_get_String", object->kind)(object->handle[PEER], name, GrB_OUTP_TYPE_STRING);
    const Object *type = named(name);
    compare_scalar_fields(object, type ? type : named("GrB_INT16"));
}

static void compare_setters(const Object *object) {
    static const int fields[] = {GrB_NAME, GxB_JIT_C_NAME, GxB_JIT_C_DEFINITION, GxB_FORMAT};
    char *texts[] = {"", "first", "second"};
    for (size_t f = 0; f < COUNT_OF(fields); f++) {
        for (size_t t = 0; t < COUNT_OF(texts); t++) {
            test_case("%s_set_String of %s, field %d, \"%s\"", object->kind, object->name, fields[f], texts[t]);
            Answer answers[SIDES] = {0};
            for (int side = 0; side < SIDES; side++) {
                answers[side].status = LIKE(side, GrB_Type_set_String, "%s_set_String", object->kind)(
                    object->handle[side], texts[t], fields[f]);
            }
            check_same(answers);
        }
    }
}

static void never_called(void) { FAIL("an operator was applied"); }

// The caller's own objects join the list, so that handles to them have names too.
static void *add(int side, const char *kind, const char *name) {
    Object *object = (Object *)named(name);
    if (!object) object = &objects[count++];
    strcpy(object->kind, kind);
    strcpy(object->name, name);
    return &object->handle[side];
}

static void define_objects(int side) {
    void *function = (void *)never_called;
    GrB_Type fp32 = PREDEFINED(side, GrB_FP32);
    GrB_Type *plain = add(side, "GrB_Type", "plain"), *pair = add(side, "GrB_Type", "pair");
    OK(CALL(side, GrB_Type_new, plain, 3));
    OK(CALL(side, GxB_Type_new, pair, 8, "pair", "typedef struct { int a, b; } pair;"));
    OK(CALL(side, GrB_UnaryOp_new, add(side, "GrB_UnaryOp", "unary"), function, fp32, *plain));
    OK(CALL(side, GxB_IndexUnaryOp_new, add(side, "GrB_IndexUnaryOp", "index"), function,
            fp32, *pair, fp32, "f", NULL));

    GrB_BinaryOp *join = add(side, "GrB_BinaryOp", "join"), *bound = add(side, "GrB_BinaryOp", "bound");
    GxB_IndexBinaryOp *indexed = add(side, "GxB_IndexBinaryOp", "indexed");
    GrB_Scalar theta;
    OK(CALL(side, GxB_BinaryOp_new, join, function, *pair, *pair, *pair, "join", "void join();"));
    OK(CALL(side, GxB_IndexBinaryOp_new, indexed, function, fp32, *pair, *plain, fp32, "g", "void g();"));
    OK(CALL(side, GrB_Scalar_new, &theta, PREDEFINED(side, GrB_INT8)));
    OK(CALL(side, GrB_Scalar_setElement_INT8, theta, 7));
    OK(CALL(side, GxB_BinaryOp_new_IndexOp, bound, *indexed, theta));
    OK(CALL(side, GrB_Scalar_free, &theta));

    GrB_Monoid *joins = add(side, "GrB_Monoid", "joins"), *sums = add(side, "GrB_Monoid", "sums");
    OK(CALL(side, GxB_Monoid_terminal_new_UDT, joins, *join, (int[]){0, 0}, (int[]){1, 1}));
    OK(CALL(side, GrB_Monoid_new_FP32, sums, PREDEFINED(side, GrB_PLUS_FP32), 5));
    OK(CALL(side, GrB_Monoid_new_BOOL, add(side, "GrB_Monoid", "renamed"), PREDEFINED(side, GrB_MAX_BOOL), false));
    GrB_Monoid *bits = add(side, "GrB_Monoid", "bits");
    OK(CALL(side, GxB_Monoid_terminal_new_INT8, bits, PREDEFINED(side, GrB_BOR_INT8), 0, -1));
    OK(CALL(side, GrB_Semiring_new, add(side, "GrB_Semiring", "join_join"), *joins, *join));
    OK(CALL(side, GrB_Semiring_new, add(side, "GrB_Semiring", "sum_bound"), *sums, *bound));
    OK(CALL(side, GrB_Semiring_new, add(side, "GrB_Semiring", "sum_times"), *sums, PREDEFINED(side, GrB_TIMES_FP32)));
}

int main(int argc, char **argv) {
    count = load_libraries(argc, argv, &objects);
    CHECK_EQUAL(count, PREDEFINED_COUNT);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            bool ours = objects[a].handle[OURS] == objects[b].handle[OURS];
            CHECK_THAT(ours == (objects[a].handle[PEER] == objects[b].handle[PEER]), "%s and %s are %s",
                       objects[a].name, objects[b].name, ours ? "aliases" : "not aliases");
        }
    }

    for (int side = 0; side < SIDES; side++) define_objects(side);
    for (size_t at = 0; at < count; at++) {
        if (strcmp(objects[at].name, "GxB_IGNORE_DUP") != 0) compare_object(&objects[at]);
    }

    const char *fixed[] = {"GrB_INT8", "GrB_ABS_FP32", "GrB_VALUEEQ_BOOL", "GrB_LOR",
                           "GrB_LOR_MONOID_BOOL", "GxB_ANY_PAIR_BOOL"};
    for (size_t at = 0; at < COUNT_OF(fixed); at++) compare_setters(named(fixed[at]));
    for (size_t at = PREDEFINED_COUNT; at < count; at++) compare_setters(&objects[at]);
    for (size_t at = PREDEFINED_COUNT; at < count; at++) compare_object(&objects[at]);
    printf("%zu objects agree\n", count);
    return 0;
}
