#include "value.h"

#include <cmath>
#include <cstring>
#include <sstream>
#include <type_traits>

namespace reference {
namespace {

int bits_of(Type type) { return type == Type::User ? 32 : 8 * int(size_of(type)); }

UserBytes stretch(uint32_t number) { return {{number, 3 * number + 1, 5 * number + 2, 7 * number + 3, ~number}}; }

bool same_part(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

const char *suffix(Type type) {
    static const char *const names[] = {"BOOL",   "INT8",   "INT16", "INT32", "INT64", "UINT8", "UINT16",
                                        "UINT32", "UINT64", "FP32",  "FP64",  "FC32",  "FC64",  "UDT"};
    return names[int(type)];
}

size_t size_of(Type type) {
    return with_c_type(type, [](auto zero) { return sizeof zero; });
}

Wide lowest(Type type) { return is_signed(type) ? -(Wide(1) << (bits_of(type) - 1)) : 0; }

Wide highest(Type type) { return type == Type::Bool ? 1 : (Wide(1) << (bits_of(type) - is_signed(type))) - 1; }

Value Value::of(Type type, Wide integer) {
    Value value;
    value.type_ = type;
    if (type == Type::Bool) {
        value.integer_ = integer != 0;
    } else if (type == Type::Fp32 || type == Type::Fc32) {
        value.number_ = float(integer);
    } else if (is_floating(type)) {
        value.number_ = double(integer);
    } else {
        Wide modulus = Wide(1) << bits_of(type);
        Wide wrapped = integer & (modulus - 1);
        value.integer_ = int64_t(wrapped > highest(type) ? wrapped - modulus : wrapped);
    }
    return value;
}

Value Value::of_number(Type type, Complex number) {
    double real = number.real();
    if (type == Type::Bool) {
        return of(type, number != 0.0);
    }
    if (!is_floating(type)) {
        if (std::isnan(real)) {
            return of(type, 0);
        }
        if (real <= double(lowest(type))) {
            return of(type, lowest(type));
        }
        return of(type, real >= double(highest(type)) ? highest(type) : Wide(real));
    }
    auto rounded = [&](double part) { return type == Type::Fp32 || type == Type::Fc32 ? double(float(part)) : part; };
    Value value;
    value.type_ = type;
    value.number_ = {rounded(real), is_complex(type) ? rounded(number.imag()) : 0};
    return value;
}

Value Value::load(Type type, const void *bytes) {
    return with_c_type(type, [&](auto element) {
        using Element = decltype(element);
        std::memcpy(&element, bytes, sizeof element);
        if constexpr (std::is_same_v<Element, UserBytes>) {
            UserBytes whole = stretch(element.multiples[0]);
            Value value = of(type, element.multiples[0]);
            // A torn value equals no other.
            value.integer_ = std::memcmp(&whole, &element, sizeof whole) == 0 ? value.integer_ : -1;
            return value;
        } else if constexpr (std::is_same_v<Element, bool>) {
            // So does a bool that is neither 0 nor 1.
            Value value;
            value.integer_ = *static_cast<const uint8_t *>(bytes);
            return value;
        } else if constexpr (std::is_integral_v<Element>) {
            return of(type, element);
        } else {
            return of_number(type, Complex(element));
        }
    });
}

void Value::store(void *bytes) const {
    with_c_type(type_, [&](auto element) {
        using Element = decltype(element);
        if constexpr (std::is_same_v<Element, UserBytes>) {
            element = stretch(uint32_t(integer_));
        } else if constexpr (std::is_integral_v<Element>) {
            element = Element(integer_);
        } else if constexpr (std::is_floating_point_v<Element>) {
            element = Element(real());
        } else {
            element = Element(number_);
        }
        std::memcpy(bytes, &element, sizeof element);
    });
}

Value Value::cast(Type to) const {
    if (to == type_) {
        return *this;
    }
    return is_floating(type_) ? of_number(to, number_) : of(to, integer());
}

bool Value::same_as(const Value &other) const {
    return type_ == other.type_ && integer_ == other.integer_ && same_part(real(), other.real()) &&
           same_part(number_.imag(), other.number_.imag());
}

std::string Value::text() const {
    std::ostringstream out;
    out.precision(17);
    if (is_complex(type_)) {
        out << number_;
    } else if (is_real(type_)) {
        out << real();
    } else if (type_ == Type::Uint64) {
        out << uint64_t(integer_);
    } else {
        out << integer_;
    }
    return out.str();
}

}  // namespace reference
