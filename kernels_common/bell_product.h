// What the Blocked-ELL kernels are told about C = alpha * op(A) * op(B) + beta * C. Mirrors src/gpu/bell/arguments.rs.
//
// The prelude defines Real, the type of a stored number; PARTS, which is 2 for complex values and else 1; and the
// constants of src/gpu/bell/shape.rs.

constexpr int IMAGINARY = PARTS - 1;

// The real part, then any imaginary part.
template <class Part> struct alignas(sizeof(Part) * PARTS) Number {
    Part part[PARTS];

    template <class Other> LACUNA_FN Number<Other> to() const {
        Number<Other> other;
        other.part[0] = (Other)part[0];
        other.part[IMAGINARY] = (Other)part[IMAGINARY];
        return other;
    }

    LACUNA_FN bool is_zero() const { return part[0] == 0 && part[IMAGINARY] == 0; }

    LACUNA_FN Number conjugate_if(bool conjugate) const {
        Number other = *this;
        other.part[IMAGINARY] = PARTS == 2 && conjugate ? -part[IMAGINARY] : part[IMAGINARY];
        return other;
    }

    LACUNA_FN Number plus_product(Number x, Number y) const {
        Number sum = *this;
        sum.part[0] += x.part[0] * y.part[0];
        if constexpr (PARTS == 2) {
            sum.part[0] -= x.part[IMAGINARY] * y.part[IMAGINARY];
            sum.part[IMAGINARY] += x.part[0] * y.part[IMAGINARY];
            sum.part[IMAGINARY] += x.part[IMAGINARY] * y.part[0];
        }
        return sum;
    }
};

// One value of a matrix.
typedef Number<Real> Element;

// A block of op(A).
struct alignas(16) Block {
    i64 values;   // position of its first value
    i64 first_k;  // its first column, which is the first row of op(B) that it meets
};

// How blocks are found: by 32-bit or 64-bit indices, or for a transposed A in its column lists.
constexpr int NARROW_INDICES = 0, WIDE_INDICES = 1, COLUMN_LISTS = 2;

struct SlotStrides {
    i64 row, slot, batch;

    LACUNA_FN i64 at(i64 in_batch, i64 block_row, i64 in_slot) const {
        return in_batch * batch + block_row * row + in_slot * slot;
    }
};

// Where the blocks of A are. Strides count elements.
struct Pattern {
    const void *indices;
    i64 indexing;
    i64 base;
    i64 block, block_rows, block_cols, slots, batches;
    SlotStrides index_strides, value_strides;
};

// The blocks of A listed by block column, which are the block rows of its transpose.
struct ColumnLists {
    u64 *cursor;
    u64 *begins;  // per batch and block column
    u64 *counts;
    Block *blocks;
};

struct Scalar {
    const Element *on_device;  // null when `value` holds it
    double value[2];

    LACUNA_FN Element read() const {
        Element element;
        element.part[0] = (Real)value[0];
        element.part[IMAGINARY] = (Real)value[IMAGINARY];
        return on_device ? *on_device : element;
    }
};

struct Product {
    Pattern pattern;
    ColumnLists columns;  // if A is transposed
    const Element *a;
    const Element *b;
    Element *c;
    Scalar alpha, beta;
    i64 m, n, k;  // op(A) is m by k
    i64 a_pitch, b_pitch, b_batch_stride;
    i64 c_row_stride, c_col_stride, c_batch_stride;
    i64 conjugate_a, conjugate_b;
    i64 row_tiles, col_tiles, panel_tiles, first_tile;
};

// How many of `wanted` things there are, if `left` remain.
LACUNA_FN int at_most(int wanted, i64 left) { return left <= 0 ? 0 : left < wanted ? (int)left : wanted; }

// A place in a small matrix. For either operand of a product, `x` is its row or column of C and `y` the inner index.
struct Place {
    int x, y;
};
