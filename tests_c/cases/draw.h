// The random choices from which cases are made. The same seed and wishes always give the same case.
#pragma once

#include "session.h"
#include "support/support.h"

namespace cases {

enum class MaskKind { None, Valued, Structural, ComplementValued, ComplementStructural, ComplementOfNone };

// What a test fixes; the rest is random.
struct Wishes {
    // For the matrices and vectors, in the order that the family asks for them: inputs, mask, output.
    std::vector<Layout> layouts;
    std::optional<MaskKind> mask;
    const Monoid *monoid = nullptr;
    const Operator *op = nullptr;
    // If given, dimensions are from half of this up to this, and no input is nearly empty.
    uint64_t size = 0;
    bool user_defined = true, faults = false;
};

using OperatorFilter = std::function<bool(const Operator &)>;

class Draw {
public:
    Draw(uint64_t seed, Wishes wishes);

    bool chance(double probability) { return random_chance(&random_, probability); }
    uint64_t below(uint64_t limit) { return random_below(&random_, limit); }
    int64_t between(int64_t low, int64_t high) { return random_between(&random_, low, high); }
    Kind matrix_or_vector() { return chance(0.65) ? Kind::Matrix : Kind::Vector; }

    // Lets this case's dimensions be huge, up to 2^60. To be called before any is drawn.
    void allow_spread();
    Dimension dimension();
    // Rows and columns of a matrix, or of a vector when the case has no matrix.
    std::pair<Dimension, Dimension> shape(Kind kind);
    // An index, which under Fault::Index may be out of range. The dimension must not be empty.
    uint64_t index(Dimension dimension);
    IndexList index_list(Dimension dimension, bool allow_all = true);
    // Whether to pass these lists as vectors; if so the descriptor is set to read them.
    bool lists_as_vectors(const IndexList *rows, const IndexList *cols);

    Type any_type();
    // Often the type itself, else one that casts to and from it.
    Type type_like(std::optional<Type> type);
    const Operator *op(const std::vector<Operator> &catalog, const OperatorFilter &wanted = nullptr);
    const Monoid *monoid();
    Semiring semiring();
    // Null at times.
    const Operator *accumulator(Type type);

    // An existing operand at times, so that arguments alias.
    Ref object(Kind kind, Dimension rows, Dimension cols, Type type);
    Ref fresh(Kind kind, Operand::Role role, Dimension rows, Dimension cols, Type type);
    // Rows and columns are those after the transposition, if any, by the descriptor's input `slot`.
    Input input(Kind kind, Dimension rows, Dimension cols, Type type, int slot);
    // A GrB_Scalar that is never empty, or the Data for a C value.
    Ref scalar(Type type, Operand::Role role);
    Ref mask(Kind kind, Dimension rows, Dimension cols);
    Output output(Kind kind, Dimension rows, Dimension cols, Type result);
    // Leaves an operand with no entries.
    void keep_empty(Ref ref) { densities_[ref.number] = 0; }
    // Keeps NaN and the extremes of each type out of this case.
    void keep_tame() { tame_ = true; }
    // Gives no operand a wrong type.
    void keep_types() { case_.fault = case_.fault == Fault::Type ? Fault::None : case_.fault; }

    Operand &operand(Ref ref) { return case_.operands[ref.number]; }
    Descriptor &descriptor() { return case_.descriptor; }
    bool large() const { return largest_ > 100; }
    bool faulty() const { return case_.fault != Fault::None; }

    // Values are drawn last, as the operators decide which of them give exact results in any order of evaluation.
    Case finish(std::function<GrB_Info(Session &)> call, std::function<void(Model &)> model);

private:
    enum class Range { Units, Small, Wild };

    uint64_t bound(Dimension dimension);
    Layout layout(Kind kind);
    Value value(Type type, Range range);
    void fill(Operand &operand, double density, Range range);
    void spoil(Operand &victim);

    Random random_;
    Wishes wishes_;
    Case case_;
    std::vector<double> densities_;
    std::optional<Dimension> last_dimension_;
    uint64_t largest_, spread_ = 1;
    size_t layouts_used_ = 0;
    bool user_defined_, tame_ = false, units_only_ = false;
};

struct Family {
    const char *name;
    Case (*draw)(Draw &);
    // Its share of the differential tester's cases.
    int weight;
};

const std::vector<Family> &families();
const Family &family(const std::string &name);

Case draw_mxm(Draw &), draw_mxv(Draw &), draw_vxm(Draw &), draw_kronecker(Draw &);
Case draw_reduce_to_scalar(Draw &), draw_reduce_to_vector(Draw &);
Case draw_ewise(Draw &), draw_ewise_union(Draw &), draw_apply(Draw &), draw_select(Draw &), draw_transpose(Draw &);
Case draw_extract(Draw &), draw_extract_column(Draw &), draw_assign(Draw &), draw_assign_line(Draw &);
Case draw_concat(Draw &), draw_split(Draw &), draw_diag(Draw &), draw_sort(Draw &), draw_reshape(Draw &);
Case draw_resize(Draw &), draw_build(Draw &), draw_elements(Draw &);

}  // namespace cases
