// One case's objects inside one library: makes them, passes them to the call under test, and reads them back.
#pragma once

#include <tuple>

#include "library.h"

namespace cases {

struct Entry {
    uint64_t row, col;
    Value value;

    bool operator<(const Entry &other) const { return std::tie(row, col) < std::tie(other.row, other.col); }
};

struct Contents {
    uint64_t rows, cols;
    // By row, then by column.
    std::vector<Entry> entries;
};

Contents contents_of(const Grid &grid);

struct Semiring {
    const Monoid *add;
    const Operator *multiply;
    bool prefer_builtin;
};

// An index list as the C interface takes it: an array and a count, either of which may be a sentinel.
struct IndexList {
    Selection selection;
    bool all = false;
    Indices array;
    uint64_t count = 0;
};

// Passes an IndexList as a GrB_Vector, in the form that the descriptor's `list_form[axis]` names.
struct ListVector {
    const IndexList &list;
    int axis;
};

// Passes the case's descriptor.
struct TheDescriptor {};

class Session {
public:
    Session(Library &library, const Case &test, bool verbose);
    ~Session();

    // A call under test. Operands, operators and lists become the library's own; other arguments pass unchanged.
    template <class... Arguments> GrB_Info call(const std::string &name, const Arguments &...arguments) {
        // Braces keep the order of evaluation, and so the order of the text.
        call_text_.clear();
        std::tuple<decltype(convert(arguments))...> parts{convert(arguments)...};
        auto flat = std::apply([](auto... part) { return std::tuple_cat(part...); }, parts);
        return std::apply([&](auto... argument) { return invoke(name, argument...); }, flat);
    }

    // The usual shape: output, mask, accumulator, the arguments, descriptor.
    template <class... Arguments>
    GrB_Info write(const std::string &name, const Output &output, const Arguments &...arguments) {
        return call(name, output.c, output.mask, output.accumulator, arguments..., TheDescriptor{});
    }

    void create(Ref ref, bool check_layout);
    Contents read(Ref ref);
    // Stores what a call returned through a pointer, so that it is compared like any other result.
    void set(Ref ref, uint64_t row, uint64_t col, const Value &value);

    Handle &handle(Ref ref) { return handles_[ref.number]; }
    const Operand &operand(Ref ref) const { return test_.operands[ref.number]; }
    // Of a Data operand.
    const Value &value(Ref ref, size_t position = 0) const { return *operand(ref).grid.cells[position]; }
    std::vector<char> array(Ref ref) const;

    std::string label(Ref ref) const;
    std::string describe(Ref ref) const;
    std::string last_call() const;
    // What GrB_error says of each object.
    std::string messages();

private:
    template <class... Arguments> GrB_Info invoke(const std::string &name, Arguments... arguments) {
        if (test_.fault == Fault::Null) {
            unsigned pointers = (0 + ... + std::is_pointer_v<Arguments>), countdown = test_.null_argument % pointers;
            null_pointer_ = countdown;
            auto spoil = [&](auto &argument) {
                if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(argument)>>) {
                    argument = countdown-- == 0 ? nullptr : argument;
                }
            };
            (spoil(arguments), ...);
        }
        announce(name);
        library_.watch(true);
        GrB_Info status = library_.call(name, arguments...);
        library_.watch(false);
        return status;
    }

    std::tuple<Handle> convert(Ref ref);
    std::tuple<Handle> convert(const Input &input) { return convert(input.ref); }
    std::tuple<Handle> convert(const Operator *op);
    std::tuple<Handle> convert(const Monoid *add);
    std::tuple<Handle> convert(const Semiring &semiring);
    std::tuple<Handle> convert(TheDescriptor);
    std::tuple<const uint64_t *, uint64_t> convert(const IndexList &list);
    std::tuple<Handle> convert(const ListVector &vector);
    std::tuple<const uint64_t *> convert(const Indices &indices);
    template <class Plain> std::tuple<Plain> convert(const Plain &plain) {
        if constexpr (std::is_arithmetic_v<Plain>) {
            mention(std::to_string(plain));
        } else {
            mention("_");
        }
        return {plain};
    }

    void mention(const std::string &argument);
    void announce(const std::string &name);
    void fill(Ref ref);
    void check_layout(Ref ref);
    // Calls GrB_Matrix_<stem> and its kin with as many of row and col as that kind of object takes.
    template <class... Arguments>
    GrB_Info at(Ref ref, const std::string &name, uint64_t row, uint64_t col, Arguments... arguments);

    Library &library_;
    const Case &test_;
    bool verbose_;
    std::vector<Handle> handles_, list_vectors_;
    Handle descriptor_ = nullptr;
    std::string call_name_, call_text_;
    int null_pointer_ = -1;
};

}  // namespace cases
