#include "dense.h"

#include <algorithm>
#include <numeric>

namespace reference {
namespace {

Cell fold(const Monoid &add, const std::vector<Value> &terms, AnyChoice &any) {
    if (terms.empty()) {
        return {};
    }
    if (add.any()) {
        any.most_terms = std::max(any.most_terms, terms.size());
        return terms[std::min(any.pick, terms.size() - 1)];
    }
    return std::accumulate(terms.begin(), terms.end(), add.identity, std::cref(*add.op));
}

Place places(const Place &x, const Place &y) { return {x.row, x.col, y.row, y.col}; }

bool allows(const WriteRule &rule, uint64_t i, uint64_t j) {
    bool set = !rule.mask || (rule.mask->at(i, j) && (rule.structural || rule.mask->at(i, j)->truth()));
    return set != rule.complement;
}

}  // namespace

Grid Grid::of(Type type, Dimension rows, Dimension cols, const Formula &cell) {
    Grid grid{type, rows, cols, std::vector<Cell>(rows.count * cols.count)};
    for (uint64_t i = 0; i < rows.count; i++) {
        for (uint64_t j = 0; j < cols.count; j++) {
            if (Cell value = cell(i, j)) {
                grid.at(i, j) = value->cast(type);
            }
        }
    }
    return grid;
}

Place Grid::place(uint64_t i, uint64_t j) const {
    int64_t row = i * rows.spread, col = j * cols.spread;
    return {row, col, row, col};
}

Grid transpose(const Grid &a) {
    return Grid::of(a.type, a.cols, a.rows, [&](uint64_t i, uint64_t j) { return a.at(j, i); });
}

Grid multiply(const Monoid &add, const Operator &op, const Grid &a, const Grid &b, AnyChoice &any) {
    std::vector<Value> terms;
    return Grid::of(add.op->z, a.rows, b.cols, [&](uint64_t i, uint64_t j) {
        terms.clear();
        for (uint64_t k = 0; k < a.cols.count; k++) {
            if (a.at(i, k) && b.at(k, j)) {
                terms.push_back(op(*a.at(i, k), *b.at(k, j), places(a.place(i, k), b.place(k, j))));
            }
        }
        return fold(add, terms, any);
    });
}

Grid kronecker(const Operator &op, const Grid &a, const Grid &b) {
    uint64_t height = b.rows.count, width = b.cols.count;
    return Grid::of(op.z, {a.rows.count * height}, {a.cols.count * width}, [&](uint64_t i, uint64_t j) -> Cell {
        const Cell &x = a.at(i / height, j / width), &y = b.at(i % height, j % width);
        Place at = places(a.place(i / height, j / width), b.place(i % height, j % width));
        return x && y ? Cell(op(*x, *y, at)) : Cell();
    });
}

Grid intersect(const Operator &op, const Grid &a, const Grid &b) {
    return Grid::of(op.z, a.rows, a.cols, [&](uint64_t i, uint64_t j) {
        return a.at(i, j) && b.at(i, j) ? Cell(op(*a.at(i, j), *b.at(i, j), a.place(i, j))) : Cell();
    });
}

Grid unite(const Operator &op, const Grid &a, const Grid &b, Cell alpha, Cell beta) {
    return Grid::of(op.z, a.rows, a.cols, [&](uint64_t i, uint64_t j) -> Cell {
        if (!a.at(i, j) && !b.at(i, j)) {
            return {};
        }
        const Cell &x = a.at(i, j) ? a.at(i, j) : alpha, &y = b.at(i, j) ? b.at(i, j) : beta;
        return x && y ? op(*x, *y, a.place(i, j)) : x ? *x : *y;
    });
}

Grid apply(Type z, const Grid &a, const std::function<Value(const Value &, const Place &)> &function) {
    return Grid::of(z, a.rows, a.cols, [&](uint64_t i, uint64_t j) {
        return a.at(i, j) ? Cell(function(*a.at(i, j), a.place(i, j))) : Cell();
    });
}

Grid select(const Operator &op, const Grid &a, const Value &thunk) {
    return Grid::of(a.type, a.rows, a.cols, [&](uint64_t i, uint64_t j) {
        return a.at(i, j) && op(*a.at(i, j), thunk, a.place(i, j)).truth() ? a.at(i, j) : Cell();
    });
}

Grid reduce_rows(const Monoid &add, const Grid &a, AnyChoice &any) {
    return Grid::of(add.op->z, a.rows, {}, [&](uint64_t i, uint64_t) {
        std::vector<Value> terms;
        for (uint64_t j = 0; j < a.cols.count; j++) {
            if (a.at(i, j)) {
                terms.push_back(*a.at(i, j));
            }
        }
        return fold(add, terms, any);
    });
}

Grid reduce_all(const Monoid &add, const Grid &a, AnyChoice &any) {
    return reduce_rows(add, reshape(a, {}, {a.cells.size()}, false), any);
}

Grid extract(const Grid &a, const Selection &rows, const Selection &cols) {
    return Grid::of(a.type, rows.dimension, cols.dimension,
                    [&](uint64_t i, uint64_t j) { return a.at(rows.places[i], cols.places[j]); });
}

Grid reshape(const Grid &a, Dimension rows, Dimension cols, bool by_col) {
    return by_col ? transpose(reshape(transpose(a), cols, rows, false)) : Grid{a.type, rows, cols, a.cells};
}

std::pair<Grid, Grid> sort_rows(const Operator &before, const Grid &a) {
    std::vector<Indices> order(a.rows.count);
    for (uint64_t i = 0; i < a.rows.count; i++) {
        for (uint64_t j = 0; j < a.cols.count; j++) {
            if (a.at(i, j)) {
                order[i].push_back(j);
            }
        }
        std::stable_sort(order[i].begin(), order[i].end(),
                         [&](uint64_t j, uint64_t k) { return before(*a.at(i, j), *a.at(i, k)).truth(); });
    }
    auto value = [&](uint64_t i, uint64_t j) { return j < order[i].size() ? a.at(i, order[i][j]) : Cell(); };
    auto origin = [&](uint64_t i, uint64_t j) {
        return j < order[i].size() ? Cell(Value::of(Type::Int64, order[i][j])) : Cell();
    };
    return {Grid::of(a.type, a.rows, a.cols, value), Grid::of(Type::Int64, a.rows, a.cols, origin)};
}

// An entry that the accumulator does not meet goes straight to C's type, as SuiteSparse's guide has it.
Grid write(const Grid &c, const WriteRule &rule, const Grid &t) {
    return Grid::of(c.type, c.rows, c.cols, [&](uint64_t i, uint64_t j) -> Cell {
        const Cell &old = c.at(i, j), &result = t.at(i, j);
        if (!allows(rule, i, j)) {
            return rule.replace ? Cell() : old;
        }
        if (rule.accumulator && old) {
            return result ? (*rule.accumulator)(*old, *result) : *old;
        }
        return result;
    });
}

Grid subassign(const Grid &c, const WriteRule &rule, const Grid &a, const Selection &rows, const Selection &cols) {
    Grid region = write(extract(c, rows, cols), rule, a), whole = c;
    for (uint64_t i = 0; i < rows.places.size(); i++) {
        for (uint64_t j = 0; j < cols.places.size(); j++) {
            whole.at(rows.places[i], cols.places[j]) = region.at(i, j);
        }
    }
    return whole;
}

Grid assign(const Grid &c, const WriteRule &rule, const Grid &a, const Selection &rows, const Selection &cols) {
    WriteRule mask_only = rule;
    mask_only.accumulator = nullptr;
    return write(c, mask_only, subassign(c, {nullptr, rule.accumulator}, a, rows, cols));
}

Selection everything(Dimension dimension) {
    Indices places(dimension.count);
    std::iota(places.begin(), places.end(), 0);
    return {places, dimension};
}

}  // namespace reference
