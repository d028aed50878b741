// The operators whose results are exact, each under its exported name, and a few user-defined ones.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "value.h"

namespace reference {

// Where x stands, and for a binary operator where y stands.
struct Place {
    int64_t row, col, y_row, y_col;
};

struct Operator {
    enum Kind { Unary, IndexUnary, Binary, IndexBinary };
    using Body = std::function<Value(const Value &x, const Value &y, const Place &at)>;

    Kind kind;
    std::string name;
    Type z;
    // No type: any will do, as the operand is not read.
    std::optional<Type> x, y;
    Body body;
    // What to hand to GrB_BinaryOp_new and its kin; null for a built-in operator.
    void (*user_function)() = nullptr;

    Value operator()(const Value &x_value, const Value &y_value = {}, const Place &at = {}) const {
        return body(x ? x_value.cast(*x) : x_value, y ? y_value.cast(*y) : y_value, at);
    }
    bool positional() const { return kind == IndexBinary || !x; }
    // Its result may be rounded, infinite or NaN although its operands are small whole numbers.
    bool divides() const;
};

// The theta of every user-defined index-binary operator, an INT64.
constexpr int64_t THETA = 7;

struct Monoid {
    std::string name;
    const Operator *op;
    Value identity;
    // Given for user-defined monoids only.
    std::optional<Value> terminal;

    bool any() const { return name.rfind("GxB_ANY_", 0) == 0; }
};

const std::vector<Operator> &unary_operators();
const std::vector<Operator> &index_unary_operators();
// With the index-binary ones, and without ANY, which only a monoid uses here.
const std::vector<Operator> &binary_operators();
const std::vector<Monoid> &monoids();

const Operator &binary_operator(const std::string &name);
const Monoid &monoid(const std::string &name);

}  // namespace reference
