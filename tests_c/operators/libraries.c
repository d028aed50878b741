#define _GNU_SOURCE
#include "libraries.h"

#include <dlfcn.h>

enum { MAX_OBJECTS = 4096 };

static void *libraries[SIDES];

void *symbol(int side, const char *format, ...) {
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    void *address = dlsym(libraries[side], name);
    CHECK_THAT(address, "%s", dlerror());
    return address;
}

bool is_kind(const Object *object, const char *kind) { return strcmp(object->kind, kind) == 0; }

static bool is_algebraic(const Object *object) {
    return strstr(object->kind, "Op") || is_kind(object, "GrB_Type") || is_kind(object, "GrB_Monoid") ||
           is_kind(object, "GrB_Semiring");
}

static size_t read_objects(const char *header, Object *objects) {
    FILE *file = fopen(header, "r");
    CHECK_THAT(file, "cannot open %s", header);
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        Object *object = &objects[count];
        if (sscanf(line, "extern %31s %63[^;]", object->kind, object->name) != 2 || !is_algebraic(object)) continue;
        for (int side = 0; side < SIDES; side++) object->handle[side] = *(void **)symbol(side, "%s", object->name);
        CHECK(++count < MAX_OBJECTS);
    }
    fclose(file);
    return count;
}

size_t load_libraries(int argc, char **argv, Object **objects) {
    CHECK_THAT(argc == 4, "usage: %s LACUNA SUITESPARSE HEADER", argv[0]);
    for (int side = 0; side < SIDES; side++) {
        libraries[side] = dlopen(argv[1 + side], RTLD_NOW | RTLD_LOCAL);
        CHECK_THAT(libraries[side], "%s", dlerror());
        OK(CALL(side, GrB_init, GrB_BLOCKING));
    }
    // SuiteSparse would otherwise look for a compiler for each operator.
    OK(LIKE(PEER, GrB_Type_set_INT32, "GrB_Global_set_INT32")(*(void **)symbol(PEER, "GrB_GLOBAL"), GxB_JIT_OFF,
                                                              GxB_JIT_C_CONTROL));
    *objects = test_alloc(MAX_OBJECTS, sizeof **objects);
    return read_objects(argv[3], *objects);
}
