#include "operators.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace reference {
namespace {

using In = const Value &;
using At = const Place &;

std::vector<Type> types_where(bool (*wanted)(Type)) {
    std::vector<Type> types;
    for (int code = 0; code < BUILTIN_TYPES; code++) {
        if (wanted(Type(code))) {
            types.push_back(Type(code));
        }
    }
    return types;
}

const std::vector<Type> ALL = types_where([](Type) { return true; });
const std::vector<Type> ORDERED = types_where([](Type type) { return !is_complex(type); });
const std::vector<Type> INTEGERS = types_where(is_integer);
const std::vector<Type> INDEX_TYPES = {Type::Int32, Type::Int64};

// The standard has no complex types, so their operators are all extensions.
std::string standard(const std::string &stem, Type type) {
    return (is_complex(type) ? "GxB_" : "GrB_") + stem + "_" + suffix(type);
}

std::string extension(const std::string &stem, Type type) { return "GxB_" + stem + "_" + suffix(type); }

Value plus(In x, In y) {
    return is_floating(x.type()) ? Value::of_number(x.type(), x.number() + y.number())
                                 : Value::of(x.type(), x.integer() + y.integer());
}

Value minus(In x, In y) {
    return is_floating(x.type()) ? Value::of_number(x.type(), x.number() - y.number())
                                 : Value::of(x.type(), x.integer() - y.integer());
}

Value times(In x, In y) {
    if (is_floating(x.type())) {
        return Value::of_number(x.type(), is_real(x.type()) ? x.real() * y.real() : x.number() * y.number());
    }
    return Value::of(x.type(), uint64_t(x.integer()) * uint64_t(y.integer()));
}

Value divide(In x, In y) {
    Type type = x.type();
    if (is_floating(type)) {
        return Value::of_number(type, is_real(type) ? x.real() / y.real() : x.number() / y.number());
    }
    if (y.integer() == 0) {
        return Value::of(type, x.integer() == 0 ? 0 : x.integer() < 0 ? lowest(type) : highest(type));
    }
    return Value::of(type, x.integer() / y.integer());
}

bool less(In x, In y) { return is_floating(x.type()) ? x.real() < y.real() : x.integer() < y.integer(); }

bool equal(In x, In y) { return is_floating(x.type()) ? x.number() == y.number() : x.integer() == y.integer(); }

bool is_nan(In x) { return !equal(x, x); }

Value minimum(In x, In y) { return is_nan(x) || less(y, x) ? y : x; }

Value maximum(In x, In y) { return is_nan(x) || less(x, y) ? y : x; }

Value truth(bool value) { return Value::of(Type::Bool, value); }

struct Relation {
    const char *stem;
    bool (*holds)(In, In);
    const std::vector<Type> &types;
};

const Relation RELATIONS[] = {
    {"EQ", equal, ALL},
    {"NE", [](In x, In y) { return !equal(x, y); }, ALL},
    {"LT", less, ORDERED},
    {"GT", [](In x, In y) { return less(y, x); }, ORDERED},
    {"LE", [](In x, In y) { return less(x, y) || equal(x, y); }, ORDERED},
    {"GE", [](In x, In y) { return less(y, x) || equal(x, y); }, ORDERED},
};

// A C function carries no state, so each user-defined operator gets its own instance of these.
std::vector<Operator> user_operators;

template <size_t N> void unary_function(void *z, const void *x) {
    const Operator &op = user_operators[N];
    op(Value::load(*op.x, x)).store(z);
}

template <size_t N> void index_unary_function(void *z, const void *x, int64_t i, int64_t j, const void *y) {
    const Operator &op = user_operators[N];
    op(Value::load(*op.x, x), Value::load(*op.y, y), {i, j, 0, 0}).store(z);
}

template <size_t N> void binary_function(void *z, const void *x, const void *y) {
    const Operator &op = user_operators[N];
    op(Value::load(*op.x, x), Value::load(*op.y, y)).store(z);
}

template <size_t N>
void index_binary_function(void *z, const void *x, int64_t ix, int64_t jx, const void *y, int64_t iy, int64_t jy,
                           const int64_t *theta) {
    const Operator &op = user_operators[N];
    Value result = op(Value::load(*op.x, x), Value::load(*op.y, y), {ix, jx, iy, jy});
    plus(result, Value::of(op.z, *theta - THETA)).store(z);
}

template <size_t... N> auto c_function(Operator::Kind kind, size_t number, std::index_sequence<N...>) {
    using Function = void (*)();
    const Function table[][sizeof...(N)] = {{Function(unary_function<N>)...},
                                            {Function(index_unary_function<N>)...},
                                            {Function(binary_function<N>)...},
                                            {Function(index_binary_function<N>)...}};
    if (number >= sizeof...(N)) {
        throw std::length_error("too many user-defined operators");
    }
    return table[kind][number];
}

struct Catalog {
    std::vector<Operator> unary, index_unary, binary, any;
    std::vector<Monoid> monoids;

    Catalog() {
        add_unary();
        add_index_unary();
        add_arithmetic();
        add_logic();
        add_positional();
        add_user_defined();
        add_monoids();
    }

    void unary_op(std::string name, Type z, Type x, std::function<Value(In)> body) {
        unary.push_back({Operator::Unary, name, z, x, {}, [=](In value, In, At) { return body(value).cast(z); }});
    }

    void binary_op(std::string name, Type z, Type input, std::function<Value(In, In)> body) {
        binary.push_back({Operator::Binary, name, z, input, input, [=](In x, In y, At) { return body(x, y).cast(z); }});
    }

    void add_unary() {
        for (Type type : ALL) {
            Value zero = Value::of(type, 0), one = Value::of(type, 1);
            unary_op(standard("IDENTITY", type), type, type, [](In x) { return x; });
            unary_op(standard("AINV", type), type, type, [=](In x) { return minus(zero, x); });
            unary_op(standard("MINV", type), type, type, [=](In x) { return divide(one, x); });
            unary_op(extension("ONE", type), type, type, [=](In) { return one; });
            if (is_complex(type)) {
                Type part = type == Type::Fc32 ? Type::Fp32 : Type::Fp64;
                unary_op(extension("CONJ", type), type, type,
                         [=](In x) { return Value::of_number(type, std::conj(x.number())); });
                unary_op(extension("CREAL", type), part, type, [](In x) { return x; });
                unary_op(extension("CIMAG", type), part, type,
                         [=](In x) { return Value::of_number(part, x.number().imag()); });
            } else {
                unary_op(standard("ABS", type), type, type, [=](In x) { return less(x, zero) ? minus(zero, x) : x; });
                unary_op(extension("LNOT", type), type, type, [](In x) { return truth(!x.truth()); });
            }
            if (is_integer(type)) {
                unary_op(standard("BNOT", type), type, type, [=](In x) { return Value::of(type, ~x.integer()); });
            }
            if (is_real(type)) {
                const std::pair<const char *, double (*)(double)> roundings[] = {
                    {"FLOOR", std::floor}, {"CEIL", std::ceil}, {"ROUND", std::round}, {"TRUNC", std::trunc}};
                for (auto rounding : roundings) {
                    unary_op(extension(rounding.first, type), type, type,
                             [=](In x) { return Value::of_number(type, rounding.second(x.real())); });
                }
                unary_op(extension("ISNAN", type), Type::Bool, type, [](In x) { return truth(is_nan(x)); });
            }
        }
    }

    void add_index_unary() {
        auto by_place = [&](std::string name, Type z, Type y, std::function<Wide(Wide, Wide, Wide)> body) {
            auto whole = [=](In, In thunk, At at) { return Value::of(z, body(at.row, at.col, thunk.integer())); };
            index_unary.push_back({Operator::IndexUnary, name, z, {}, y, whole});
        };
        for (Type type : INDEX_TYPES) {
            by_place(standard("ROWINDEX", type), type, type, [](Wide i, Wide, Wide y) { return i + y; });
            by_place(standard("COLINDEX", type), type, type, [](Wide, Wide j, Wide y) { return j + y; });
            by_place(standard("DIAGINDEX", type), type, type, [](Wide i, Wide j, Wide y) { return j - (i + y); });
        }
        by_place("GrB_TRIL", Type::Bool, Type::Int64, [](Wide i, Wide j, Wide y) { return j <= i + y; });
        by_place("GrB_TRIU", Type::Bool, Type::Int64, [](Wide i, Wide j, Wide y) { return j >= i + y; });
        by_place("GrB_DIAG", Type::Bool, Type::Int64, [](Wide i, Wide j, Wide y) { return j == i + y; });
        by_place("GrB_OFFDIAG", Type::Bool, Type::Int64, [](Wide i, Wide j, Wide y) { return j != i + y; });
        by_place("GrB_COLLE", Type::Bool, Type::Int64, [](Wide, Wide j, Wide y) { return j <= y; });
        by_place("GrB_COLGT", Type::Bool, Type::Int64, [](Wide, Wide j, Wide y) { return j > y; });
        by_place("GrB_ROWLE", Type::Bool, Type::Int64, [](Wide i, Wide, Wide y) { return i <= y; });
        by_place("GrB_ROWGT", Type::Bool, Type::Int64, [](Wide i, Wide, Wide y) { return i > y; });
        for (const Relation &relation : RELATIONS) {
            for (Type type : relation.types) {
                index_unary.push_back({Operator::IndexUnary, standard(std::string("VALUE") + relation.stem, type),
                                       Type::Bool, type, type,
                                       [&relation](In x, In y, At) { return truth(relation.holds(x, y)); }});
            }
        }
    }

    void add_arithmetic() {
        for (Type type : ALL) {
            binary_op(standard("FIRST", type), type, type, [](In x, In) { return x; });
            binary_op(standard("SECOND", type), type, type, [](In, In y) { return y; });
            binary_op(standard("ONEB", type), type, type, [](In, In) { return truth(true); });
            binary_op(standard("PLUS", type), type, type, plus);
            binary_op(standard("MINUS", type), type, type, minus);
            binary_op(standard("TIMES", type), type, type, times);
            binary_op(standard("DIV", type), type, type, divide);
            binary_op(extension("RMINUS", type), type, type, [](In x, In y) { return minus(y, x); });
            binary_op(extension("RDIV", type), type, type, [](In x, In y) { return divide(y, x); });
            any.push_back({Operator::Binary, extension("ANY", type), type, type, type, nullptr});
        }
        for (Type type : ORDERED) {
            binary_op(standard("MIN", type), type, type, minimum);
            binary_op(standard("MAX", type), type, type, maximum);
        }
        for (auto [whole, part] : {std::pair(Type::Fc32, Type::Fp32), std::pair(Type::Fc64, Type::Fp64)}) {
            binary_op(extension("CMPLX", part), whole, part,
                      [](In x, In y) { return Value::of_number(Type::Fc64, {x.real(), y.real()}); });
        }
    }

    void add_logic() {
        for (const Relation &relation : RELATIONS) {
            auto body = [&relation](In x, In y) { return truth(relation.holds(x, y)); };
            for (Type type : relation.types) {
                binary_op(standard(relation.stem, type), Type::Bool, type, body);
                binary_op(extension(std::string("IS") + relation.stem, type), type, type, body);
            }
        }
        for (Type type : ORDERED) {
            binary_op(extension("LOR", type), type, type, [](In x, In y) { return truth(x.truth() || y.truth()); });
            binary_op(extension("LAND", type), type, type, [](In x, In y) { return truth(x.truth() && y.truth()); });
            binary_op(extension("LXOR", type), type, type, [](In x, In y) { return truth(x.truth() != y.truth()); });
        }
        const std::pair<const char *, Wide (*)(Wide, Wide)> bitwise[] = {
            {"BOR", [](Wide x, Wide y) { return x | y; }},
            {"BAND", [](Wide x, Wide y) { return x & y; }},
            {"BXOR", [](Wide x, Wide y) { return x ^ y; }},
            {"BXNOR", [](Wide x, Wide y) { return ~(x ^ y); }}};
        for (auto op : bitwise) {
            for (Type type : INTEGERS) {
                binary_op(standard(op.first, type), type, type,
                          [=](In x, In y) { return Value::of(type, op.second(x.integer(), y.integer())); });
            }
        }
    }

    void add_positional() {
        const std::pair<std::string, int64_t Place::*> coordinates[] = {
            {"FIRSTI", &Place::row},    {"FIRSTJ", &Place::col},    {"SECONDI", &Place::y_row},
            {"SECONDJ", &Place::y_col}, {"POSITIONI", &Place::row}, {"POSITIONJ", &Place::col}};
        for (auto coordinate : coordinates) {
            bool is_unary = coordinate.first[0] == 'P';
            for (Type type : INDEX_TYPES) {
                for (int base : {0, 1}) {
                    std::string name = extension(coordinate.first + (base ? "1" : ""), type);
                    auto body = [=](In, In, At at) { return Value::of(type, at.*coordinate.second + base); };
                    (is_unary ? unary : binary)
                        .push_back({is_unary ? Operator::Unary : Operator::Binary, name, type, {}, {}, body});
                }
            }
        }
    }

    // Each reads all that it is given, with different weights, so that swapped arguments show.
    void add_user_defined() {
        auto add = [&](Operator::Kind kind, std::string name, Type z, Type x, std::optional<Type> y,
                       std::function<Wide(Wide, Wide, At)> body) {
            auto whole = [=](In x_value, In y_value, At at) {
                return Value::of(z, body(x_value.integer(), y_value.integer(), at));
            };
            auto function = c_function(kind, user_operators.size(), std::make_index_sequence<16>());
            user_operators.push_back({kind, name, z, x, y, whole, function});
            auto &list = kind == Operator::Unary ? unary : kind == Operator::IndexUnary ? index_unary : binary;
            list.push_back(user_operators.back());
        };
        const Type user = Type::User, number = Type::Int32;
        auto blend = [](Wide x, Wide y, At) { return 3 * x - y + 1; };
        auto blend_place = [](Wide x, Wide y, At at) { return x + 2 * y + 5 * Wide(at.row) + 11 * Wide(at.col); };
        auto blend_places = [=](Wide x, Wide y, At at) {
            return blend_place(x, y, at) + 17 * Wide(at.y_row) + 29 * Wide(at.y_col);
        };
        add(Operator::Unary, "user_to_user", user, user, {}, blend);
        add(Operator::Unary, "user_to_number", number, user, {}, blend);
        add(Operator::Unary, "number_to_user", user, Type::Int16, {}, blend);
        add(Operator::IndexUnary, "user_by_place", user, user, user, blend_place);
        add(Operator::IndexUnary, "number_by_place", Type::Uint8, number, Type::Int8, blend_place);
        add(Operator::IndexUnary, "user_filter", Type::Bool, user, number,
            [=](Wide x, Wide y, At at) { return blend_place(x, y, at) % 3 == 0; });
        add(Operator::Binary, "user_plus", user, user, user, [](Wide x, Wide y, At) { return x + y; });
        add(Operator::Binary, "user_min", user, user, user, [](Wide x, Wide y, At) { return std::min(x, y); });
        add(Operator::Binary, "number_max", number, number, number, [](Wide x, Wide y, At) { return std::max(x, y); });
        add(Operator::Binary, "user_blend", user, user, user, blend);
        add(Operator::Binary, "mixed_blend", number, user, Type::Int8, blend);
        add(Operator::Binary, "number_blend", number, Type::Int16, Type::Uint8, blend);
        add(Operator::Binary, "user_less", Type::Bool, user, user, [](Wide x, Wide y, At) { return x < y; });
        add(Operator::IndexBinary, "user_by_places", user, user, user, blend_places);
        add(Operator::IndexBinary, "number_by_places", Type::Int64, number, Type::Int8, blend_places);
    }

    const Operator &find(const std::string &name) const {
        auto found = std::find_if(binary.begin(), binary.end(), [&](const Operator &op) { return op.name == name; });
        return found != binary.end() ? *found : throw std::invalid_argument("no operator " + name);
    }

    void add_monoids() {
        auto add = [&](const std::string &stem, const std::string &op, Value identity) {
            monoids.push_back({extension(stem, identity.type()) + "_MONOID", &find(op), identity, {}});
        };
        for (const Operator &op : any) {
            monoids.push_back({op.name + "_MONOID", &op, Value::of(op.z, 0), {}});
        }
        for (Type type : ALL) {
            if (type != Type::Bool) {
                add("PLUS", standard("PLUS", type), Value::of(type, 0));
                add("TIMES", standard("TIMES", type), Value::of(type, 1));
            }
            if (is_integer(type) || is_real(type)) {
                add("MIN", standard("MIN", type), Value::of_number(type, INFINITY));
                add("MAX", standard("MAX", type), Value::of_number(type, -INFINITY));
            }
            if (is_unsigned(type)) {
                add("BOR", standard("BOR", type), Value::of(type, 0));
                add("BAND", standard("BAND", type), Value::of(type, -1));
                add("BXOR", standard("BXOR", type), Value::of(type, 0));
                add("BXNOR", standard("BXNOR", type), Value::of(type, -1));
            }
        }
        add("LOR", "GxB_LOR_BOOL", truth(false));
        add("LAND", "GxB_LAND_BOOL", truth(true));
        add("LXOR", "GxB_LXOR_BOOL", truth(false));
        add("EQ", "GrB_EQ_BOOL", truth(true));
        monoids.push_back({"user_sum", &find("user_plus"), Value::of(Type::User, 0), {}});
        monoids.push_back({"user_least", &find("user_min"), Value::of(Type::User, -1), Value::of(Type::User, 0)});
        monoids.push_back({"number_greatest", &find("number_max"), Value::of(Type::Int32, INT32_MIN), {}});
    }
};

const Catalog &catalog() {
    static const Catalog instance;
    return instance;
}

}  // namespace

bool Operator::divides() const {
    return is_floating(z) && (name.find("DIV_") != std::string::npos || name.find("MINV") != std::string::npos);
}

const std::vector<Operator> &unary_operators() { return catalog().unary; }

const std::vector<Operator> &index_unary_operators() { return catalog().index_unary; }

const std::vector<Operator> &binary_operators() { return catalog().binary; }

const std::vector<Monoid> &monoids() { return catalog().monoids; }

const Operator &binary_operator(const std::string &name) { return catalog().find(name); }

const Monoid &monoid(const std::string &name) {
    auto found = std::find_if(monoids().begin(), monoids().end(), [&](const Monoid &it) { return it.name == name; });
    return found != monoids().end() ? *found : throw std::invalid_argument("no monoid " + name);
}

}  // namespace reference
