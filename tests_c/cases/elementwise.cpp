// Cases for the operations that treat each place by itself: eWise, apply, select and transpose.
#include "draw.h"

namespace cases {
namespace {

// An entry of one operand alone is cast to the result's type.
bool casts_through(const Operator &op) {
    return (op.x == Type::User) == (op.z == Type::User) && (op.y == Type::User) == (op.z == Type::User);
}

Ref draw_bound_scalar(Draw &draw, std::optional<Type> type) {
    return draw.scalar(draw.type_like(type), draw.chance(0.5) ? Operand::Data : Operand::Object);
}

// Calls `use` with the name and the argument of a function that has typed forms and a GrB_Scalar form.
template <class Use> GrB_Info with_bound_scalar(Session &session, const std::string &stem, Ref scalar, Use use) {
    if (session.operand(scalar).role != Operand::Data) {
        return use("GrB_" + stem + "_Scalar", scalar);
    }
    const Value &value = session.value(scalar);
    return with_argument(value, [&](auto argument) { return use(typed_name(stem, value.type()), argument); });
}

// The call of apply or select whose scalar follows the matrix.
auto call_with_scalar_last(const std::string &stem, Output c, const Operator *op, Input a, Ref scalar) {
    return [=](Session &session) {
        return with_bound_scalar(session, stem, scalar,
                                 [&](const std::string &name, auto y) { return session.write(name, c, op, a, y); });
    };
}

}  // namespace

Case draw_ewise(Draw &draw) {
    draw.allow_spread();
    bool add = draw.chance(0.5);
    // A semiring lends its monoid to eWiseAdd and its multiplier to eWiseMult.
    std::string form = draw.chance(0.8) ? "BinaryOp" : draw.chance(0.5) ? "Monoid" : "Semiring";
    Semiring semiring{};
    while (form != "BinaryOp" && (!semiring.add || semiring.add->any())) {
        semiring = draw.semiring();
    }
    const Operator *op = semiring.multiply;
    if (form == "BinaryOp") {
        op = draw.op(binary_operators(), [&](const Operator &op) { return !add || casts_through(op); });
    } else if (add || form == "Monoid") {
        op = semiring.add->op;
    }
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Input a = draw.input(kind, rows, cols, draw.type_like(op->x), 0);
    Input b = draw.input(kind, rows, cols, draw.type_like(op->y), 1);
    Output c = draw.output(kind, rows, cols, op->z);

    std::string name = "GrB_" + name_of(kind) + (add ? "_eWiseAdd_" : "_eWiseMult_") + form;
    auto call = [=](Session &session) {
        if (form == "BinaryOp") {
            return session.write(name, c, op, a, b);
        }
        return form == "Monoid" ? session.write(name, c, semiring.add, a, b) : session.write(name, c, semiring, a, b);
    };
    return draw.finish(call, [=](Model &model) {
        model.write(c, add ? unite(*op, model[a], model[b]) : intersect(*op, model[a], model[b]));
    });
}

Case draw_ewise_union(Draw &draw) {
    draw.allow_spread();
    const Operator *op = draw.op(binary_operators());
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Input a = draw.input(kind, rows, cols, draw.type_like(op->x), 0);
    Input b = draw.input(kind, rows, cols, draw.type_like(op->y), 1);
    Ref alpha = draw.scalar(draw.type_like(op->x), Operand::Object);
    Ref beta = draw.scalar(draw.type_like(op->y), Operand::Object);
    Output c = draw.output(kind, rows, cols, op->z);
    std::string name = "GxB_" + name_of(kind) + "_eWiseUnion";
    auto expect = [=](Model &model) {
        model.write(c, unite(*op, model[a], model[b], model[alpha].at(0, 0), model[beta].at(0, 0)));
    };
    return draw.finish([=](Session &session) { return session.write(name, c, op, a, alpha, b, beta); }, expect);
}

Case draw_apply(Draw &draw) {
    draw.allow_spread();
    const std::vector<Operator> *catalogs[] = {&unary_operators(), &index_unary_operators(), &binary_operators()};
    const Operator *op = draw.op(*catalogs[draw.below(COUNT_OF(catalogs))],
                                 [](const Operator &op) { return op.kind != Operator::IndexBinary; });
    bool scalar_first = op->kind == Operator::Binary && draw.chance(0.5);
    // With these SuiteSparse checks the type of the operand that is not read, in place of the one that is.
    if (!scalar_first && (op->name.find("_FIRST_") == 3 || op->name.find("_SECOND_") == 3)) {
        draw.keep_types();
    }
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Input a = draw.input(kind, rows, cols, draw.type_like(scalar_first ? op->y : op->x), scalar_first);
    Ref scalar = draw_bound_scalar(draw, scalar_first ? op->x : op->y);
    Output c = draw.output(kind, rows, cols, op->z);

    auto expect = [=](Model &model) {
        Value bound = *model[scalar].at(0, 0);
        model.write(c, apply(op->z, model[a], [&](const Value &entry, const Place &at) {
                        if (op->kind == Operator::Unary) {
                            return (*op)(entry, {}, at);
                        }
                        return scalar_first ? (*op)(bound, entry, at) : (*op)(entry, bound, at);
                    }));
    };
    std::string stem = name_of(kind) + "_apply";
    if (op->kind == Operator::Unary) {
        return draw.finish([=](Session &session) { return session.write("GrB_" + stem, c, op, a); }, expect);
    }
    if (!scalar_first) {
        stem += op->kind == Operator::Binary ? "_BinaryOp2nd" : "_IndexOp";
        return draw.finish(call_with_scalar_last(stem, c, op, a, scalar), expect);
    }
    auto call = [=](Session &session) {
        return with_bound_scalar(session, stem + "_BinaryOp1st", scalar,
                                 [&](const std::string &name, auto x) { return session.write(name, c, op, x, a); });
    };
    return draw.finish(call, expect);
}

Case draw_select(Draw &draw) {
    draw.allow_spread();
    bool by_place = draw.chance(0.4);
    const Operator *op = draw.op(index_unary_operators(), [&](const Operator &op) {
        return op.z != Type::User && (!by_place || op.positional());
    });
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Input a = draw.input(kind, rows, cols, op->x ? draw.type_like(op->x) : draw.any_type(), 0);
    Ref thunk = draw_bound_scalar(draw, op->y);
    Output c = draw.output(kind, rows, cols, draw.operand(a.ref).grid.type);
    return draw.finish(call_with_scalar_last(name_of(kind) + "_select", c, op, a, thunk),
                       [=](Model &model) { model.write(c, select(*op, model[a], *model[thunk].at(0, 0))); });
}

Case draw_transpose(Draw &draw) {
    draw.allow_spread();
    Type type = draw.any_type();
    auto [rows, cols] = draw.shape(Kind::Matrix);
    Input a = draw.input(Kind::Matrix, cols, rows, type, 0);
    Output c = draw.output(Kind::Matrix, rows, cols, type);
    return draw.finish([=](Session &session) { return session.write("GrB_transpose", c, a); },
                       [=](Model &model) { model.write(c, transpose(model[a])); });
}

}  // namespace cases
