// The GraphBLAS operations on dense grids, written from the specification with no thought for speed.
#pragma once

#include "operators.h"

namespace reference {

// `count` places, `spread` apart: a small grid can stand for a huge matrix whose other rows and columns are empty.
struct Dimension {
    uint64_t count = 1, spread = 1;

    uint64_t size() const { return count * spread; }
    bool operator==(const Dimension &other) const { return count == other.count && spread == other.spread; }
};

using Cell = std::optional<Value>;
using Indices = std::vector<uint64_t>;

// A vector is one column, and a scalar one cell.
struct Grid {
    Type type;
    Dimension rows, cols;
    std::vector<Cell> cells;

    // The grid whose cell (i, j) is `cell(i, j)`, cast to the type.
    using Formula = std::function<Cell(uint64_t i, uint64_t j)>;
    static Grid of(Type type, Dimension rows, Dimension cols, const Formula &cell);

    Cell &at(uint64_t i, uint64_t j) { return cells[i * cols.count + j]; }
    const Cell &at(uint64_t i, uint64_t j) const { return cells[i * cols.count + j]; }
    Place place(uint64_t i, uint64_t j) const;
};

// Some of a dimension's places, in any order, and the dimension that they form.
struct Selection {
    Indices places;
    Dimension dimension;
};

// ANY may return any of its terms. A result is right if each entry agrees with the reference for some `pick`.
struct AnyChoice {
    size_t pick = 0, most_terms = 0;
};

// How a result reaches the output.
struct WriteRule {
    const Grid *mask = nullptr;
    const Operator *accumulator = nullptr;
    bool structural = false, complement = false, replace = false;
};

Grid transpose(const Grid &a);
Grid multiply(const Monoid &add, const Operator &op, const Grid &a, const Grid &b, AnyChoice &any);
Grid kronecker(const Operator &op, const Grid &a, const Grid &b);
Grid intersect(const Operator &op, const Grid &a, const Grid &b);
// An absent operand is replaced by alpha or beta where these are given; otherwise the present one is the result.
Grid unite(const Operator &op, const Grid &a, const Grid &b, Cell alpha = {}, Cell beta = {});
Grid apply(Type z, const Grid &a, const std::function<Value(const Value &, const Place &)> &function);
Grid select(const Operator &op, const Grid &a, const Value &thunk);
Grid reduce_rows(const Monoid &add, const Grid &a, AnyChoice &any);
Grid reduce_all(const Monoid &add, const Grid &a, AnyChoice &any);
Grid extract(const Grid &a, const Selection &rows, const Selection &cols);
Grid reshape(const Grid &a, Dimension rows, Dimension cols, bool by_col);
// Each row's entries in order, moved to its start, and the columns that they came from.
std::pair<Grid, Grid> sort_rows(const Operator &before, const Grid &a);

// C<M> = accum(C, T)
Grid write(const Grid &c, const WriteRule &rule, const Grid &t);
// C(I,J)<M> = accum(C(I,J), A); of repeated indices the last counts.
Grid subassign(const Grid &c, const WriteRule &rule, const Grid &a, const Selection &rows, const Selection &cols);
// C<M>(I,J) = accum(C(I,J), A)
Grid assign(const Grid &c, const WriteRule &rule, const Grid &a, const Selection &rows, const Selection &cols);

Selection everything(Dimension dimension);

}  // namespace reference
