// Cases for the operations that rearrange entries: concat, split, diag, sort, reshape and resize.
#include <cstdlib>

#include "draw.h"

namespace cases {
namespace {

// Consecutive parts of a dimension.
struct Cuts {
    std::vector<Selection> parts;
    Indices sizes;
    Dimension whole;

    Cuts(Draw &draw, Dimension dimension) : whole(dimension) {
        for (uint64_t left = draw.between(1, 3), start = 0; left > 0; left--) {
            Dimension part{left == 1 ? whole.count - start : draw.below(whole.count - start + 1), whole.spread};
            parts.push_back(everything(part));
            for (uint64_t &place : parts.back().places) {
                place += start;
            }
            sizes.push_back(part.size());
            start += part.count;
        }
    }
};

struct Tiling {
    Cuts rows, cols;
    std::vector<Ref> tiles;

    template <class MakeTile>
    Tiling(Draw &draw, MakeTile make) : rows(draw, draw.dimension()), cols(draw, draw.dimension()) {
        for (const Selection &row : rows.parts) {
            for (const Selection &col : cols.parts) {
                tiles.push_back(make(row.dimension, col.dimension));
            }
        }
    }

    const Selection &rows_of(size_t tile) const { return rows.parts[tile / cols.parts.size()]; }
    const Selection &cols_of(size_t tile) const { return cols.parts[tile % cols.parts.size()]; }
};

Case draw_diagonal_of_matrix(Draw &draw, Type type) {
    auto [rows, cols] = draw.shape(Kind::Matrix);
    int64_t height = rows.count, width = cols.count, k = draw.between(-height - 1, width + 1);
    int64_t first_row = std::max<int64_t>(-k, 0), first_col = std::max<int64_t>(k, 0);
    Dimension length{uint64_t(std::max<int64_t>(std::min(height - first_row, width - first_col), 0)), rows.spread};
    Ref a = draw.object(Kind::Matrix, rows, cols, type);
    Ref v = draw.object(Kind::Vector, length, {}, draw.type_like(type));
    auto call = [=](Session &session) {
        return session.call("GxB_Vector_diag", v, a, k * int64_t(length.spread), nullptr);
    };
    return draw.finish(call, [=](Model &model) {
        model[v] = Grid::of(model[v].type, length, {},
                            [&](uint64_t t, uint64_t) { return model[a].at(first_row + t, first_col + t); });
    });
}

}  // namespace

Case draw_concat(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    Tiling tiling(draw, [&](Dimension rows, Dimension cols) {
        return draw.object(Kind::Matrix, rows, cols, draw.type_like(type));
    });
    // The output may not be one of the tiles.
    Ref c = draw.fresh(Kind::Matrix, Operand::Object, tiling.rows.whole, tiling.cols.whole, type);
    auto call = [=](Session &session) {
        std::vector<Handle> tiles;
        for (Ref tile : tiling.tiles) {
            tiles.push_back(session.handle(tile));
        }
        return session.call("GxB_Matrix_concat", c, tiles.data(), tiling.rows.parts.size(), tiling.cols.parts.size(),
                            nullptr);
    };
    return draw.finish(call, [=](Model &model) {
        for (size_t t = 0; t < tiling.tiles.size(); t++) {
            model[c] = subassign(model[c], {}, model[tiling.tiles[t]], tiling.rows_of(t), tiling.cols_of(t));
        }
    });
}

Case draw_split(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    Tiling tiling(draw, [&](Dimension rows, Dimension cols) {
        return draw.fresh(Kind::Matrix, Operand::MadeByCall, rows, cols, type);
    });
    Ref a = draw.object(Kind::Matrix, tiling.rows.whole, tiling.cols.whole, type);
    // The tiles are the first operands, so their handles lie side by side.
    auto call = [=](Session &session) {
        return session.call("GxB_Matrix_split", &session.handle(tiling.tiles[0]), tiling.rows.parts.size(),
                            tiling.cols.parts.size(), tiling.rows.sizes, tiling.cols.sizes, a, nullptr);
    };
    return draw.finish(call, [=](Model &model) {
        for (size_t t = 0; t < tiling.tiles.size(); t++) {
            model[tiling.tiles[t]] = extract(model[a], tiling.rows_of(t), tiling.cols_of(t));
        }
    });
}

Case draw_diag(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    if (draw.chance(0.4)) {
        return draw_diagonal_of_matrix(draw, type);
    }
    Dimension size = draw.dimension();
    int64_t k = draw.chance(0.4) ? 0 : draw.between(-int64_t(size.count), size.count);
    Ref v = draw.object(Kind::Vector, {size.count - std::abs(k), size.spread}, {}, type);
    bool makes = draw.chance(0.5);
    Ref c = makes ? draw.fresh(Kind::Matrix, Operand::MadeByCall, size, size, type)
                  : draw.object(Kind::Matrix, size, size, draw.type_like(type));
    auto call = [=](Session &session) {
        int64_t offset = k * int64_t(size.spread);
        return makes ? session.call("GrB_Matrix_diag", &session.handle(c), v, offset)
                     : session.call("GxB_Matrix_diag", c, v, offset, nullptr);
    };
    return draw.finish(call, [=](Model &model) {
        model[c] = Grid::of(model[c].type, size, size, [&](uint64_t i, uint64_t j) {
            return int64_t(j - i) == k ? model[v].at(std::min(i, j), 0) : Cell();
        });
    });
}

Case draw_sort(Draw &draw) {
    draw.keep_tame();
    const Operator *before = draw.op(binary_operators(), [](const Operator &op) {
        return op.name == "user_less" || op.name.rfind("GrB_LT_", 0) == 0 || op.name.rfind("GrB_GT_", 0) == 0;
    });
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Type type = draw.type_like(before->x);
    Ref a = draw.object(kind, rows, cols, type), sorted, origins;
    if (draw.chance(0.8)) {
        sorted = draw.chance(0.25) ? a : draw.fresh(kind, Operand::Object, rows, cols, type);
    }
    if (!sorted || draw.chance(0.6)) {
        origins = draw.fresh(kind, Operand::Object, rows, cols, Type::Int64);
    }
    draw.descriptor().transpose[0] = kind == Kind::Matrix && draw.chance(0.5);
    bool by_col = kind == Kind::Vector || draw.descriptor().transpose[0];
    auto call = [=](Session &session) {
        return session.call("GxB_" + name_of(kind) + "_sort", sorted, origins, before, a, TheDescriptor{});
    };
    return draw.finish(call, [=](Model &model) {
        auto turned = [&](const Grid &grid) { return by_col ? transpose(grid) : grid; };
        auto [values, places] = sort_rows(*before, turned(model[a]));
        if (sorted) {
            model[sorted] = turned(values);
        }
        if (origins) {
            model[origins] = turned(places);
        }
    });
}

Case draw_reshape(Draw &draw) {
    Type type = draw.any_type();
    auto [old_rows, old_cols] = draw.shape(Kind::Matrix);
    uint64_t area = old_rows.count * old_cols.count, height = draw.between(1, std::max<uint64_t>(area, 3));
    while (area % height != 0) {
        height--;
    }
    Dimension rows{height}, cols{area / height};
    bool by_col = draw.chance(0.5), in_place = draw.chance(0.5);
    Ref a = draw.object(Kind::Matrix, old_rows, old_cols, type);
    Ref c = in_place ? a : draw.fresh(Kind::Matrix, Operand::MadeByCall, rows, cols, type);
    auto call = [=](Session &session) {
        return in_place ? session.call("GxB_Matrix_reshape", a, by_col, rows.count, cols.count, nullptr)
                        : session.call("GxB_Matrix_reshapeDup", &session.handle(c), a, by_col, rows.count, cols.count,
                                       nullptr);
    };
    return draw.finish(call, [=](Model &model) { model[c] = reshape(model[a], rows, cols, by_col); });
}

Case draw_resize(Draw &draw) {
    draw.allow_spread();
    Kind kind = draw.matrix_or_vector();
    std::pair<Dimension, Dimension> before = draw.shape(kind), after = draw.shape(kind);
    Ref original = draw.object(kind, before.first, before.second, draw.any_type());
    // Resizing a copy also shows that it shares nothing with the original.
    Ref c =
        draw.chance(0.5) ? original : draw.fresh(kind, Operand::MadeByCall, {}, {}, draw.operand(original).grid.type);
    auto call = [=](Session &session) {
        std::string family = "GrB_" + name_of(kind);
        if (c.number != original.number) {
            if (GrB_Info status = session.call(family + "_dup", &session.handle(c), original)) {
                return status;
            }
        }
        return kind == Kind::Matrix ? session.call(family + "_resize", c, after.first.size(), after.second.size())
                                    : session.call(family + "_resize", c, after.first.size());
    };
    return draw.finish(call, [=](Model &model) {
        const Grid &a = model[original];
        model[c] = Grid::of(a.type, after.first, after.second, [&](uint64_t i, uint64_t j) {
            return i < a.rows.count && j < a.cols.count ? a.at(i, j) : Cell();
        });
    });
}

}  // namespace cases
