// A GraphBLAS library loaded at run time and called by name, so that one case runs on Lacuna and on SuiteSparse.
#pragma once

#include <stdexcept>
#include <unordered_map>

#include "case.h"

namespace cases {

using Handle = void *;

// Calls `use` with the value as typed functions take it: by value, or through a pointer if it is user-defined.
template <class Use> GrB_Info with_argument(const Value &value, Use use) {
    return with_c_type(value.type(), [&](auto element) {
        value.store(&element);
        if constexpr (std::is_same_v<decltype(element), UserBytes>) {
            return use(&element);
        } else {
            return use(element);
        }
    });
}

// "GrB_" + stem + "_FP64", or with "GxB_" for a complex type.
std::string typed_name(const std::string &stem, Type type);

class Library {
public:
    // Loads and initialises it, with the given allocator if there is one.
    explicit Library(const std::string &path, void *(*allocate)(size_t) = nullptr, void (*release)(void *) = nullptr);

    // Called with true before each call under test, and with false after it.
    std::function<void(bool)> watch = [](bool) {};

    // The arguments must have the C function's own types.
    template <class... Arguments> GrB_Info call(const std::string &name, Arguments... arguments) {
        return reinterpret_cast<GrB_Info (*)(Arguments...)>(symbol(name))(arguments...);
    }

    // For the calls around the one under test.
    template <class... Arguments> void must(const std::string &name, Arguments... arguments) {
        require(name, call(name, arguments...));
    }

    static void require(const std::string &name, GrB_Info status);

    // Built-in objects are looked up, and the rest made on first use.
    Handle object(const std::string &name) { return *static_cast<Handle *>(symbol(name)); }
    Handle handle(Type type);
    Handle handle(const Operator &op);
    Handle handle(const Monoid &add);
    // The built-in semiring if there is one and `prefer_builtin` is set.
    Handle semiring(const Monoid &add, const Operator &op, bool prefer_builtin);

private:
    void *symbol(const std::string &name);

    void *library_;
    std::unordered_map<std::string, void *> symbols_;
    std::unordered_map<std::string, Handle> made_;
};

}  // namespace cases
