// Compiling a definition for the CPU: the caller's settings, and each way that it can fail.
#define _GNU_SOURCE
#include <lacuna.h>
#include <unistd.h>

#include "grid.h"

#define SCALE "void scale(double *z, const double *x) { *z = FACTOR * *x; }"

static void set_text(int field, const char *text) { OK(GrB_Global_set_String(GrB_GLOBAL, (char *)text, field)); }
static void set_control(int control) { OK(GrB_Global_set_INT32(GrB_GLOBAL, control, GxB_JIT_C_CONTROL)); }

static void check_refused(const char *name, const char *text, GrB_Info status, const char *words) {
    GrB_UnaryOp op = GrB_ABS_FP64;
    test_case("%s", text);
    CHECK_EQUAL(GxB_UnaryOp_new(&op, NULL, GrB_FP64, GrB_FP64, name, text), status);
    CHECK_THAT(!op && strstr(lacuna_last_error(), words), "no '%s' in %s", words, lacuna_last_error());
}

// What the operator makes of 1.
static double applied(const char *name, const char *text) {
    GrB_UnaryOp op;
    GrB_Vector v;
    double value;
    CHECK_THAT(!GxB_UnaryOp_new(&op, NULL, GrB_FP64, GrB_FP64, name, text), "%s", lacuna_last_error());
    OK(GrB_Vector_new(&v, GrB_FP64, 2));
    OK(GrB_Vector_setElement_FP64(v, 1, 0));
    OK(GrB_Vector_apply(v, NULL, NULL, op, v, NULL));
    OK(GrB_Vector_extractElement_FP64(&value, v, 0));
    OK(GrB_Vector_free(&v));
    OK(GrB_UnaryOp_free(&op));
    return value;
}

static void bad_definitions(void) {
    check_refused("scale", SCALE, GxB_JIT_ERROR, "FACTOR");
    check_refused("other", "void f(double *z, double *x) { *z = *x; }", GxB_JIT_ERROR, "other");
    check_refused("f", "double nowhere(void); void f(double *z) { *z = nowhere(); }", GxB_JIT_ERROR, "nowhere");
    check_refused("../f; touch x", SCALE, GrB_NULL_POINTER, "C identifier");

    GrB_Type type;
    GrB_UnaryOp op;
    CHECK_EQUAL(GxB_Type_new(&type, 0, "T", "typedef unknown T;"), GxB_JIT_ERROR);
    OK(GxB_Type_new(&type, 4, "T", "typedef double T;"));
    CHECK_EQUAL(GxB_UnaryOp_new(&op, NULL, type, type, "f", "void f(T *z, T *x) { *z = *x; }"), GxB_JIT_ERROR);
    CHECK(strstr(lacuna_last_error(), "said to have 4 bytes"));
    OK(GrB_Type_free(&type));
}

static void settings(void) {
    // The C library has a function of this name too.
    CHECK(applied("getpid", "inline void getpid(double *z, double *x) { *z = exp2(*x); }") == 2);
    set_text(GxB_JIT_C_PREFACE, "#define FACTOR 5");
    CHECK(applied("scale", SCALE) == 5);
    set_text(GxB_JIT_C_PREFACE, "");
    // A shell would expand the variable.
    set_text(GxB_JIT_C_COMPILER_FLAGS, "-O1 \"-DFACTOR=(1 + sizeof \\\"$PWD\\\")\"");
    CHECK(applied("scale", SCALE) == 1 + sizeof "$PWD");

    GrB_Type type;
    set_control(GxB_JIT_RUN);
    CHECK(applied("scale", SCALE) == 1 + sizeof "$PWD");
    check_refused("scale", SCALE " ", GrB_NULL_POINTER, "GxB_JIT_C_CONTROL");
    set_control(GxB_JIT_OFF);
    check_refused("scale", SCALE, GrB_NULL_POINTER, "GxB_JIT_C_CONTROL");
    CHECK_EQUAL(GxB_Type_new(&type, 0, "T", "typedef int T;"), GrB_INVALID_VALUE);
    set_control(GxB_JIT_ON);

    set_text(GxB_JIT_C_COMPILER_NAME, "no-such-compiler");
    check_refused("scale", SCALE, GxB_JIT_ERROR, "no-such-compiler");
    set_text(GxB_JIT_C_COMPILER_NAME, "'cc");
    check_refused("scale", SCALE, GxB_JIT_ERROR, "quote");
}

void check_definition_errors(void) {
    char folder[] = "definitions with spaces XXXXXX";
    CHECK(mkdtemp(folder));
    OK(setenv("TMPDIR", folder, true));
    bad_definitions();
    settings();
    // This fails if anything was left there.
    OK(rmdir(folder));
}
