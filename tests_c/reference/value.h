// Scalars of every GraphBLAS type and the casts between them, written from the specification.
#pragma once

#include <complex>
#include <cstdint>
#include <string>

namespace reference {

enum class Type { Bool, Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Fp32, Fp64, Fc32, Fc64, User };

constexpr int BUILTIN_TYPES = 13;

using Wide = __int128;
using Complex = std::complex<double>;

// The user-defined type: an unsigned 32-bit number, stretched to an awkward size so that a short copy shows.
struct UserBytes {
    uint32_t multiples[5];
};

// "BOOL", "INT8", ... "UDT", as function names end.
const char *suffix(Type type);
size_t size_of(Type type);
Wide lowest(Type type);
Wide highest(Type type);

inline bool is_signed(Type type) { return type >= Type::Int8 && type <= Type::Int64; }
inline bool is_unsigned(Type type) { return type >= Type::Uint8 && type <= Type::Uint64; }
inline bool is_integer(Type type) { return is_signed(type) || is_unsigned(type); }
inline bool is_real(Type type) { return type == Type::Fp32 || type == Type::Fp64; }
inline bool is_complex(Type type) { return type == Type::Fc32 || type == Type::Fc64; }
inline bool is_floating(Type type) { return is_real(type) || is_complex(type); }

class Value {
public:
    Value() = default;
    // Wraps or rounds, as a cast from an integer does.
    static Value of(Type type, Wide integer);
    // Saturates or rounds, as a cast from a floating-point number does.
    static Value of_number(Type type, Complex number);
    static Value load(Type type, const void *bytes);
    void store(void *bytes) const;

    Value cast(Type to) const;
    Type type() const { return type_; }
    // Of a value that is not floating.
    Wide integer() const { return type_ == Type::Uint64 ? Wide(uint64_t(integer_)) : Wide(integer_); }
    Complex number() const { return number_; }
    double real() const { return number_.real(); }
    bool truth() const { return is_floating(type_) ? number_ != 0.0 : integer_ != 0; }

    // NaN equals NaN, and -0 equals 0.
    bool same_as(const Value &other) const;
    std::string text() const;

private:
    Type type_ = Type::Bool;
    int64_t integer_ = 0;
    Complex number_;
};

// Calls `use` with a zero of the type's C counterpart.
template <class Use> auto with_c_type(Type type, Use use) {
    switch (type) {
    case Type::Bool: return use(bool());
    case Type::Int8: return use(int8_t());
    case Type::Int16: return use(int16_t());
    case Type::Int32: return use(int32_t());
    case Type::Int64: return use(int64_t());
    case Type::Uint8: return use(uint8_t());
    case Type::Uint16: return use(uint16_t());
    case Type::Uint32: return use(uint32_t());
    case Type::Uint64: return use(uint64_t());
    case Type::Fp32: return use(float());
    case Type::Fp64: return use(double());
    case Type::Fc32: return use(std::complex<float>());
    case Type::Fc64: return use(std::complex<double>());
    default: return use(UserBytes());
    }
}

}  // namespace reference
