// Cases for the operations that take index lists: extract, assign and subassign.
#include "draw.h"

namespace cases {
namespace {

// The index lists of one call; a vector has only the rows.
struct Region {
    Kind kind;
    IndexList rows, cols;
    bool as_vectors;

    Region(Draw &draw, Kind kind, Dimension height, Dimension width, bool allow_all)
        : kind(kind),
          rows(draw.index_list(height, allow_all)),
          cols(kind == Kind::Matrix ? draw.index_list(width, allow_all) : IndexList{everything({}), true, {}, 1}),
          as_vectors(draw.lists_as_vectors(&rows, &cols)) {}

    template <class Source>
    GrB_Info call(Session &session, const std::string &name, const Output &c, const Source &source) const {
        return kind == Kind::Matrix ? session.write(name, c, source, rows, cols) : session.write(name, c, source, rows);
    }

    // For the functions that also have a form with lists as vectors.
    GrB_Info call_either(Session &session, const std::string &name, const Output &c, Ref source) const {
        if (!as_vectors) {
            return call(session, name, c, source);
        }
        std::string extension = "GxB" + name.substr(3) + "_Vector";
        return kind == Kind::Matrix ? session.write(extension, c, source, ListVector{rows, 0}, ListVector{cols, 1})
                                    : session.write(extension, c, source, ListVector{rows, 0});
    }
};

Dimension non_empty(Dimension dimension) { return {std::max<uint64_t>(dimension.count, 1), dimension.spread}; }

Selection just(uint64_t index, Dimension dimension) { return {{index / dimension.spread}, {}}; }

}  // namespace

Case draw_extract(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Input a = draw.input(kind, rows, cols, type, 0);
    Region region(draw, kind, rows, cols, true);
    Output c = draw.output(kind, region.rows.selection.dimension, region.cols.selection.dimension, type);
    return draw.finish(
        [=](Session &session) { return region.call_either(session, "GrB_" + name_of(kind) + "_extract", c, a.ref); },
        [=](Model &model) { model.write(c, extract(model[a], region.rows.selection, region.cols.selection)); });
}

Case draw_extract_column(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    Dimension rows = draw.dimension(), cols = non_empty(draw.dimension());
    Input a = draw.input(Kind::Matrix, rows, cols, type, 0);
    IndexList list = draw.index_list(rows);
    uint64_t col = draw.index(cols);
    bool as_vector = draw.lists_as_vectors(&list, nullptr);
    Output w = draw.output(Kind::Vector, list.selection.dimension, {}, type);
    auto call = [=](Session &session) {
        return as_vector ? session.write("GxB_Col_extract_Vector", w, a, ListVector{list, 0}, col)
                         : session.write("GrB_Col_extract", w, a, list, col);
    };
    return draw.finish(call, [=](Model &model) { model.write(w, extract(model[a], list.selection, just(col, cols))); });
}

Case draw_assign(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    Kind kind = draw.matrix_or_vector();
    bool sub = draw.chance(0.45), from_scalar = draw.chance(0.45);
    auto [rows, cols] = draw.shape(kind);
    // A scalar would fill the places between those of a spread dimension.
    Region region(draw, kind, rows, cols, !from_scalar || rows.spread == 1);
    Dimension height = region.rows.selection.dimension, width = region.cols.selection.dimension;
    Input a;
    if (!from_scalar) {
        a = draw.input(kind, height, width, type, 0);
    } else {
        a.ref = draw.scalar(type, !region.as_vectors && draw.chance(0.6) ? Operand::Data : Operand::Object);
        if (draw.operand(a.ref).role == Operand::Object && draw.chance(0.25)) {
            draw.keep_empty(a.ref);
        }
    }
    Output c;
    c.mask = sub ? draw.mask(kind, height, width) : draw.mask(kind, rows, cols);
    c.c = draw.object(kind, rows, cols, draw.type_like(type));
    c.accumulator = draw.accumulator(draw.operand(c.c).grid.type);

    std::string stem = name_of(kind) + (sub ? "_subassign" : "_assign"), name = (sub ? "GxB_" : "GrB_") + stem;
    auto call = [=](Session &session) {
        if (session.operand(a.ref).role != Operand::Data) {
            return region.call_either(session, from_scalar ? name + "_Scalar" : name, c, a.ref);
        }
        std::string typed = sub ? name + "_" + suffix(type) : typed_name(stem, type);
        return with_argument(session.value(a.ref), [&](auto x) { return region.call(session, typed, c, x); });
    };
    return draw.finish(call, [=](Model &model) {
        Grid source = model[a];
        if (from_scalar) {
            source = Grid::of(type, height, width, [cell = source.at(0, 0)](uint64_t, uint64_t) { return cell; });
        }
        model[c.c] =
            (sub ? subassign : assign)(model[c.c], model.rule(c), source, region.rows.selection, region.cols.selection);
    });
}

Case draw_assign_line(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    bool sub = draw.chance(0.4), row = draw.chance(0.5);
    Dimension along = draw.dimension(), across = non_empty(draw.dimension());
    IndexList list = draw.index_list(along);
    uint64_t line = draw.index(across);
    bool as_vector = draw.lists_as_vectors(row ? nullptr : &list, row ? &list : nullptr);
    Ref u = draw.object(Kind::Vector, list.selection.dimension, {}, type);
    Output c;
    c.mask = draw.mask(Kind::Vector, sub ? list.selection.dimension : along, {});
    c.c = draw.object(Kind::Matrix, row ? across : along, row ? along : across, draw.type_like(type));
    c.accumulator = draw.accumulator(draw.operand(c.c).grid.type);

    std::string name = std::string(sub || as_vector ? "GxB_" : "GrB_") + (row ? "Row" : "Col") +
                       (sub ? "_subassign" : "_assign") + (as_vector ? "_Vector" : "");
    auto call = [=](Session &session) {
        auto with = [&](const auto &indices) {
            return row ? session.write(name, c, u, line, indices) : session.write(name, c, u, indices, line);
        };
        return as_vector ? with(ListVector{list, row}) : with(list);
    };
    // The mask and replace reach no further than the one line.
    return draw.finish(call, [=](Model &model) {
        Grid whole = row ? transpose(model[c.c]) : model[c.c];
        Grid column = extract(whole, everything(along), just(line, across));
        column = (sub ? subassign : assign)(column, model.rule(c), model[u], list.selection, everything({}));
        whole = subassign(whole, {}, column, everything(along), just(line, across));
        model[c.c] = row ? transpose(whole) : whole;
    });
}

}  // namespace cases
