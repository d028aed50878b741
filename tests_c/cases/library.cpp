#include "library.h"

#include <dlfcn.h>

namespace cases {

std::string typed_name(const std::string &stem, Type type) {
    return (is_complex(type) ? "GxB_" : "GrB_") + stem + "_" + suffix(type);
}

Library::Library(const std::string &path, void *(*allocate)(size_t), void (*release)(void *))
    : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!library_) {
        throw std::runtime_error(dlerror());
    }
    if (allocate) {
        must("GxB_init", GrB_NONBLOCKING, allocate, nullptr, nullptr, release);
    } else {
        must("GrB_init", GrB_NONBLOCKING);
    }
    // SuiteSparse would otherwise run a C compiler for each new kernel. Lacuna has no need of the setting.
    call("GrB_Global_set_INT32", object("GrB_GLOBAL"), int32_t(GxB_JIT_OFF), GxB_JIT_C_CONTROL);
}

void Library::require(const std::string &name, GrB_Info status) {
    if (status != GrB_SUCCESS) {
        throw std::runtime_error(name + " returned " + std::to_string(status));
    }
}

void *Library::symbol(const std::string &name) {
    void *&address = symbols_[name];
    if (!address && !(address = dlsym(library_, name.c_str()))) {
        throw std::runtime_error(name + " is not exported");
    }
    return address;
}

Handle Library::handle(Type type) {
    if (type != Type::User) {
        return object((is_complex(type) ? "GxB_" : "GrB_") + std::string(suffix(type)));
    }
    Handle &made = made_["user type"];
    if (!made) {
        must("GrB_Type_new", &made, size_of(type));
    }
    return made;
}

Handle Library::handle(const Operator &op) {
    if (!op.user_function) {
        return object(op.name);
    }
    Handle &made = made_[op.name];
    if (made) {
        return made;
    }
    Handle z = handle(op.z), x = handle(*op.x), y = op.y ? handle(*op.y) : nullptr;
    if (op.kind == Operator::Unary) {
        must("GrB_UnaryOp_new", &made, op.user_function, z, x);
    } else if (op.kind == Operator::IndexBinary) {
        Handle with_places, theta;
        must("GxB_IndexBinaryOp_new", &with_places, op.user_function, z, x, y, handle(Type::Int64), nullptr, nullptr);
        must("GrB_Scalar_new", &theta, handle(Type::Int64));
        must("GrB_Scalar_setElement_INT64", theta, THETA);
        must("GxB_BinaryOp_new_IndexOp", &made, with_places, theta);
        must("GrB_Scalar_free", &theta);
    } else {
        must(op.kind == Operator::Binary ? "GrB_BinaryOp_new" : "GrB_IndexUnaryOp_new", &made, op.user_function, z, x,
             y);
    }
    return made;
}

Handle Library::handle(const Monoid &add) {
    if (!add.op->user_function) {
        return object(add.name);
    }
    Handle &made = made_[add.name];
    if (made) {
        return made;
    }
    if (add.terminal) {
        UserBytes identity, terminal;
        add.identity.store(&identity);
        add.terminal->store(&terminal);
        must("GxB_Monoid_terminal_new_UDT", &made, handle(*add.op), &identity, &terminal);
    } else {
        std::string name = typed_name("Monoid_new", add.op->z);
        require(name, with_argument(add.identity, [&](auto zero) { return call(name, &made, handle(*add.op), zero); }));
    }
    return made;
}

Handle Library::semiring(const Monoid &add, const Operator &op, bool prefer_builtin) {
    if (prefer_builtin && !add.op->user_function && !op.user_function) {
        // GxB_PLUS_FP64_MONOID and GrB_TIMES_FP64 make GxB_PLUS_TIMES_FP64.
        std::string name = add.name.substr(0, add.name.find('_', 4)) + op.name.substr(3);
        if (size_t at = name.find("ONEB"); at != std::string::npos) {
            name.replace(at, 4, "PAIR");
        }
        if (dlsym(library_, name.c_str())) {
            return object(name);
        }
    }
    Handle &made = made_[add.name + op.name];
    if (!made) {
        must("GrB_Semiring_new", &made, handle(add), handle(op));
    }
    return made;
}

}  // namespace cases
