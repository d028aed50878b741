// Cases for the operations that sum: mxm, mxv, vxm and reduce; and for kronecker.
#include "draw.h"

namespace cases {
namespace {

Semiring draw_semiring_and_method(Draw &draw) {
    const int methods[] = {GxB_AxB_GUSTAVSON, GxB_AxB_DOT, GxB_AxB_HASH, GxB_AxB_SAXPY};
    if (draw.chance(0.3)) {
        draw.descriptor().method = methods[draw.below(COUNT_OF(methods))];
    } else {
        // SuiteSparse obeys a method even where its workspace would be as large as a dimension.
        draw.allow_spread();
    }
    return draw.semiring();
}

// Reductions also take the operator of a built-in monoid in its place.
bool pass_operator(Draw &draw, const Monoid *add) { return !add->op->user_function && draw.chance(0.2); }

}  // namespace

Case draw_mxm(Draw &draw) {
    Semiring semiring = draw_semiring_and_method(draw);
    const Operator &op = *semiring.multiply;
    Dimension rows = draw.dimension(), inner = draw.dimension(), cols = draw.dimension();
    // The reference takes cubic time.
    if (draw.large()) {
        (draw.chance(0.5) ? inner : draw.chance(0.5) ? rows : cols).count /= 8;
    }
    Input a = draw.input(Kind::Matrix, rows, inner, draw.type_like(op.x), 0);
    Input b = draw.input(Kind::Matrix, inner, cols, draw.type_like(op.y), 1);
    Output c = draw.output(Kind::Matrix, rows, cols, op.z);
    return draw.finish(
        [=](Session &session) { return session.write("GrB_mxm", c, semiring, a, b); },
        [=](Model &model) { model.write(c, multiply(*semiring.add, op, model[a], model[b], model.any)); });
}

Case draw_mxv(Draw &draw) {
    Semiring semiring = draw_semiring_and_method(draw);
    const Operator &op = *semiring.multiply;
    auto [rows, inner] = draw.shape(Kind::Matrix);
    Input a = draw.input(Kind::Matrix, rows, inner, draw.type_like(op.x), 0);
    Input u = draw.input(Kind::Vector, inner, {}, draw.type_like(op.y), 1);
    Output w = draw.output(Kind::Vector, rows, {}, op.z);
    return draw.finish(
        [=](Session &session) { return session.write("GrB_mxv", w, semiring, a, u); },
        [=](Model &model) { model.write(w, multiply(*semiring.add, op, model[a], model[u], model.any)); });
}

Case draw_vxm(Draw &draw) {
    Semiring semiring = draw_semiring_and_method(draw);
    const Operator &op = *semiring.multiply;
    auto [inner, cols] = draw.shape(Kind::Matrix);
    Input u = draw.input(Kind::Vector, inner, {}, draw.type_like(op.x), 0);
    Input a = draw.input(Kind::Matrix, inner, cols, draw.type_like(op.y), 1);
    Output w = draw.output(Kind::Vector, cols, {}, op.z);
    auto expect = [=](Model &model) {
        model.write(w, transpose(multiply(*semiring.add, op, transpose(model[u]), model[a], model.any)));
    };
    return draw.finish([=](Session &session) { return session.write("GrB_vxm", w, semiring, u, a); }, expect);
}

Case draw_kronecker(Draw &draw) {
    const Operator *op = draw.op(binary_operators());
    auto small = [&] {
        uint64_t count = draw.dimension().count;
        return Dimension{draw.large() ? count / 16 : count % 8};
    };
    Dimension a_rows = small(), a_cols = small(), b_rows = small(), b_cols = small();
    Input a = draw.input(Kind::Matrix, a_rows, a_cols, draw.type_like(op->x), 0);
    Input b = draw.input(Kind::Matrix, b_rows, b_cols, draw.type_like(op->y), 1);
    Output c = draw.output(Kind::Matrix, {a_rows.count * b_rows.count}, {a_cols.count * b_cols.count}, op->z);
    return draw.finish([=](Session &session) { return session.write("GrB_Matrix_kronecker_BinaryOp", c, op, a, b); },
                       [=](Model &model) { model.write(c, kronecker(*op, model[a], model[b])); });
}

Case draw_reduce_to_scalar(Draw &draw) {
    draw.allow_spread();
    const Monoid *add = draw.monoid();
    Kind kind = draw.matrix_or_vector();
    auto [rows, cols] = draw.shape(kind);
    Ref a = draw.object(kind, rows, cols, draw.type_like(add->op->z));
    // A C value cannot be absent, and the identity of ANY is of no use in its place.
    bool to_c_value = !add->any() && draw.chance(0.5), by_operator = pass_operator(draw, add);
    Type type = draw.type_like(add->op->z);
    Output c{draw.fresh(Kind::Scalar, Operand::Object, {}, {}, type), {}, draw.accumulator(type)};
    Ref before = draw.scalar(type, Operand::Data);

    std::string stem = name_of(kind) + "_reduce";
    auto call = [=](Session &session) {
        if (!to_c_value) {
            return by_operator
                       ? session.call("GrB_" + stem + "_BinaryOp_Scalar", c.c, c.accumulator, add->op, a, nullptr)
                       : session.call("GrB_" + stem + "_Monoid_Scalar", c.c, c.accumulator, add, a, nullptr);
        }
        std::vector<char> value = session.array(before);
        GrB_Info status = session.call(typed_name(stem, type), value.data(), c.accumulator, add, a, nullptr);
        if (status == GrB_SUCCESS && session.operand(c.c).grid.type == type) {
            session.set(c.c, 0, 0, Value::load(type, value.data()));
        }
        return status;
    };
    return draw.finish(call, [=](Model &model) {
        Grid sum = reduce_all(*add, model[a], model.any);
        if (to_c_value) {
            sum.at(0, 0) = sum.at(0, 0).value_or(add->identity);
            model[c.c] = model[before];
        }
        model.write(c, sum);
    });
}

Case draw_reduce_to_vector(Draw &draw) {
    draw.allow_spread();
    const Monoid *add = draw.monoid();
    auto [rows, cols] = draw.shape(Kind::Matrix);
    Input a = draw.input(Kind::Matrix, rows, cols, draw.type_like(add->op->z), 0);
    Output w = draw.output(Kind::Vector, rows, {}, add->op->z);
    bool by_operator = pass_operator(draw, add);
    auto call = [=](Session &session) {
        return by_operator ? session.write("GrB_Matrix_reduce_BinaryOp", w, add->op, a)
                           : session.write("GrB_Matrix_reduce_Monoid", w, add, a);
    };
    return draw.finish(call, [=](Model &model) { model.write(w, reduce_rows(*add, model[a], model.any)); });
}

}  // namespace cases
