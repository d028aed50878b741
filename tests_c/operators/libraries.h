// Lacuna and SuiteSparse in one process, and the predefined objects that GraphBLAS.h declares.
#ifndef OPERATORS_LIBRARIES_H
#define OPERATORS_LIBRARIES_H

#include <GraphBLAS.h>

#include "support/support.h"

enum { OURS, PEER, SIDES };

typedef struct {
    char kind[32];
    char name[64];
    void *handle[SIDES];
} Object;

// Takes the two libraries and the header from the command line, and initialises both. Gives the number of objects.
size_t load_libraries(int argc, char **argv, Object **objects);

__attribute__((format(printf, 2, 3))) void *symbol(int side, const char *format, ...);
#define CALL(side, function, ...) ((__typeof__(&function))symbol(side, #function))(__VA_ARGS__)
// A function with the signature of `model` and the name that the remaining arguments format.
#define LIKE(side, model, ...) ((__typeof__(&model))symbol(side, __VA_ARGS__))
#define PREDEFINED(side, object) (*(__typeof__(&object))symbol(side, #object))

bool is_kind(const Object *object, const char *kind);

#endif
