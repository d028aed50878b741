// Cases that name entries one by one: build, and runs of setElement, removeElement and extractElement.
#include <set>

#include "draw.h"

namespace cases {
namespace {

// A matrix or vector with at least one place, and some places in it.
struct Target {
    Kind kind;
    Dimension rows, cols;
    Indices is, js;

    Target(Draw &draw, bool distinct, uint64_t most) : kind(draw.matrix_or_vector()) {
        draw.allow_spread();
        std::tie(rows, cols) = draw.shape(kind);
        rows.count += rows.count == 0;
        cols.count += cols.count == 0;
        std::set<std::pair<uint64_t, uint64_t>> seen;
        for (uint64_t left = draw.below(std::min(most, 2 * rows.count * cols.count) + 1); left > 0; left--) {
            uint64_t i = draw.index(rows), j = kind == Kind::Matrix ? draw.index(cols) : 0;
            if (!distinct || seen.emplace(i, j).second) {
                is.push_back(i);
                js.push_back(j);
            }
        }
        // Tuples that are already in order take a path of their own in both libraries.
        if (distinct && draw.chance(0.4)) {
            size_t t = 0;
            for (auto [i, j] : seen) {
                is[t] = i;
                js[t++] = j;
            }
        }
    }

    Cell &cell(Grid &grid, size_t t) const { return grid.at(is[t] / rows.spread, js[t] / cols.spread); }

    template <class... Arguments>
    GrB_Info call_at(Session &session, const std::string &name, size_t t, const Arguments &...arguments) const {
        return kind == Kind::Matrix ? session.call(name, arguments..., is[t], js[t])
                                    : session.call(name, arguments..., is[t]);
    }

    template <class... Arguments>
    GrB_Info call_build(Session &session, const std::string &name, Ref c, const Arguments &...arguments) const {
        return kind == Kind::Matrix ? session.call(name, c, is, js, arguments...)
                                    : session.call(name, c, is, arguments...);
    }
};

enum class Action { Set, Remove, Extract, Wait, Clear };

}  // namespace

Case draw_build(Draw &draw) {
    // Repeats may be a second error, and either could be reported.
    Target target(draw, draw.chance(0.4) || draw.faulty(), UINT64_MAX);
    bool from_scalar = draw.chance(0.15);
    const Operator *combine = nullptr;
    if (!from_scalar && draw.chance(0.75)) {
        // Repeats are combined in the order given, so the operator need not commute. A long complex product rounds.
        combine = draw.op(binary_operators(), [](const Operator &op) {
            return op.x == op.z && op.y == op.z && !op.positional() && !op.divides() &&
                   !(is_complex(op.z) && op.name.find("TIMES") != std::string::npos);
        });
    }
    Type type = combine ? draw.type_like(combine->z) : draw.any_type();
    uint64_t count = target.is.size();
    Ref values =
        from_scalar ? draw.scalar(type, Operand::Object) : draw.fresh(Kind::Vector, Operand::Data, {count}, {}, type);
    Ref c = draw.fresh(target.kind, Operand::Object, target.rows, target.cols, draw.type_like(type));
    draw.keep_empty(c);

    std::string stem = name_of(target.kind) + "_build";
    auto call = [=](Session &session) {
        if (from_scalar) {
            return target.call_build(session, "GxB_" + stem + "_Scalar", c, values, count);
        }
        return target.call_build(session, typed_name(stem, type), c, session.array(values).data(), count, combine);
    };
    return draw.finish(call, [=](Model &model) {
        Grid built = Grid::of(type, target.rows, target.cols, [](uint64_t, uint64_t) { return Cell(); });
        for (size_t t = 0; t < count; t++) {
            Cell &cell = target.cell(built, t);
            Value value = *model[values].cells[from_scalar ? 0 : t];
            if (cell && !combine && !from_scalar) {
                model.status = GrB_INVALID_VALUE;
                return;
            }
            cell = !combine ? value : cell ? (*combine)(*cell, value) : value.cast(combine->z);
        }
        model.write({c, {}, nullptr}, built);
    });
}

Case draw_elements(Draw &draw) {
    Target target(draw, false, draw.large() ? 3000 : 60);
    // An error in mid-run would leave the earlier changes in place.
    if (draw.faulty()) {
        target.is.resize(1, 0);
        target.js.resize(1, 0);
    }
    std::vector<Action> actions;
    while (actions.size() < target.is.size()) {
        actions.push_back(draw.chance(0.02) ? Action::Clear : draw.chance(0.4) ? Action::Set : Action(draw.below(4)));
    }
    Type type = draw.any_type();
    Ref values = draw.fresh(Kind::Vector, Operand::Data, {actions.size()}, {}, type);
    Ref c = draw.fresh(target.kind, Operand::Object, target.rows, target.cols, draw.type_like(type));
    Ref found = draw.fresh(Kind::Vector, Operand::Object, {actions.size()}, {}, type);
    draw.keep_empty(found);

    std::string kind = name_of(target.kind);
    bool faulty = draw.faulty();
    auto act = [=](Session &session, size_t t) {
        switch (actions[t]) {
        case Action::Set:
            return with_argument(session.value(values, t), [&](auto x) {
                return target.call_at(session, typed_name(kind + "_setElement", type), t, c, x);
            });
        case Action::Remove: return target.call_at(session, "GrB_" + kind + "_removeElement", t, c);
        case Action::Wait: return session.call("GrB_" + kind + "_wait", c, GrB_MATERIALIZE);
        case Action::Clear: return session.call("GrB_" + kind + "_clear", c);
        default:
            alignas(16) char bytes[sizeof(UserBytes)];
            GrB_Info status = target.call_at(session, typed_name(kind + "_extractElement", type), t, &bytes[0], c);
            if (status == GrB_SUCCESS && !faulty) {
                session.set(found, t, 0, Value::load(type, bytes));
            }
            return status == GrB_NO_VALUE && !faulty ? GrB_SUCCESS : status;
        }
    };
    auto call = [=](Session &session) {
        GrB_Info status = GrB_SUCCESS;
        for (size_t t = 0; t < actions.size() && status == GrB_SUCCESS; t++) {
            status = act(session, t);
        }
        return status;
    };
    return draw.finish(call, [=](Model &model) {
        for (size_t t = 0; t < actions.size(); t++) {
            Cell &cell = target.cell(model[c], t);
            if (actions[t] == Action::Set) {
                cell = model[values].cells[t]->cast(model[c].type);
            } else if (actions[t] == Action::Remove) {
                cell.reset();
            } else if (actions[t] == Action::Extract && cell) {
                model[found].cells[t] = cell->cast(type);
            } else if (actions[t] == Action::Clear) {
                model[c].cells.assign(model[c].cells.size(), Cell());
            }
        }
    });
}

}  // namespace cases
