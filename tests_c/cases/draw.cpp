#include "draw.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cases {
namespace {

bool is_user(std::optional<Type> type) { return type == Type::User; }

bool ascending(const Indices &indices) {
    return std::adjacent_find(indices.begin(), indices.end(), std::greater_equal<>()) == indices.end();
}

}  // namespace

const std::vector<Family> &families() {
    static const std::vector<Family> all = {
        {"mxm", draw_mxm, 14},
        {"mxv", draw_mxv, 5},
        {"vxm", draw_vxm, 5},
        {"kronecker", draw_kronecker, 2},
        {"reduce_to_scalar", draw_reduce_to_scalar, 3},
        {"reduce_to_vector", draw_reduce_to_vector, 3},
        {"ewise", draw_ewise, 10},
        {"ewise_union", draw_ewise_union, 3},
        {"apply", draw_apply, 8},
        {"select", draw_select, 5},
        {"transpose", draw_transpose, 3},
        {"extract", draw_extract, 5},
        {"extract_column", draw_extract_column, 2},
        {"assign", draw_assign, 15},
        {"assign_line", draw_assign_line, 5},
        {"concat", draw_concat, 1},
        {"split", draw_split, 1},
        {"diag", draw_diag, 2},
        {"sort", draw_sort, 1},
        {"reshape", draw_reshape, 1},
        {"resize", draw_resize, 1},
        {"build", draw_build, 3},
        {"elements", draw_elements, 2},
    };
    return all;
}

const Family &family(const std::string &name) {
    std::string known;
    for (const Family &candidate : families()) {
        if (name == candidate.name) {
            return candidate;
        }
        known += std::string(" ") + candidate.name;
    }
    throw std::runtime_error("no family is called " + name + "; choose from" + known);
}

Draw::Draw(uint64_t seed, Wishes wishes) : random_(random_from_seed(seed)), wishes_(std::move(wishes)) {
    // The rare large cases are those that the libraries split among threads.
    double scale = random_unit(&random_);
    largest_ = wishes_.size ? wishes_.size : scale < 0.3 ? 4 : scale < 0.88 ? 12 : scale < 0.998 ? 48 : 400;
    user_defined_ = wishes_.user_defined && !wishes_.op && !wishes_.monoid && chance(0.1);
    if (wishes_.faults && chance(0.08)) {
        const Fault faults[] = {Fault::Shape, Fault::Type, Fault::Index, Fault::Null};
        case_.fault = RANDOM_PICK(&random_, faults);
        case_.null_argument = below(1000);
    }
}

void Draw::allow_spread() {
    const uint64_t spreads[] = {(1 << 29) + 3, uint64_t(1) << 33, (GrB_INDEX_MAX + 1) / (largest_ + faulty())};
    if (wishes_.layouts.empty() && chance(0.08)) {
        spread_ = RANDOM_PICK(&random_, spreads);
    }
}

Dimension Draw::dimension() {
    // Equal dimensions let operands alias.
    if (!last_dimension_ || chance(0.6)) {
        uint64_t least = wishes_.size || large() ? largest_ / 2 : chance(0.1) ? 0 : 1;
        last_dimension_ = Dimension{uint64_t(between(least, largest_)), spread_};
    }
    return *last_dimension_;
}

std::pair<Dimension, Dimension> Draw::shape(Kind kind) {
    Dimension rows = dimension();
    if (kind == Kind::Matrix) {
        return {rows, dimension()};
    }
    if (spread_ == 1 && largest_ > 12) {
        rows.count *= largest_ * 3 / 4;
    }
    return {rows, {}};
}

uint64_t Draw::index(Dimension dimension) {
    uint64_t chosen = bound(dimension);
    case_.out_of_range |= chosen >= dimension.size();
    return chosen;
}

// An end of a range, which need not be among its indices.
uint64_t Draw::bound(Dimension dimension) {
    if (case_.fault == Fault::Index && chance(0.3)) {
        return dimension.size() + (chance(0.5) ? 0 : below(1000));
    }
    return below(dimension.count) * dimension.spread;
}

IndexList Draw::index_list(Dimension dimension, bool allow_all) {
    if (allow_all && chance(0.3)) {
        return {everything(dimension), true, {}, dimension.size()};
    }
    IndexList list;
    Indices &places = list.selection.places;
    if (dimension.count > 0 && chance(0.4)) {
        uint64_t first = bound(dimension), last = bound(dimension), step = between(chance(0.05) ? 0 : 1, 3);
        bool backwards = chance(0.3);
        if ((first > last) != backwards && chance(0.9)) {
            std::swap(first, last);
        }
        list.count = backwards ? GxB_BACKWARDS : step * dimension.spread == 1 && chance(0.8) ? GxB_RANGE : GxB_STRIDE;
        list.array = {first, last, step * dimension.spread};
        list.array.resize(list.count == GxB_RANGE ? 2 : 3);
        int64_t place = first / dimension.spread, end = last / dimension.spread;
        for (; step > 0 && (backwards ? place >= end : place <= end); place += backwards ? -step : step) {
            places.push_back(place);
            case_.out_of_range |= uint64_t(place) >= dimension.count;
        }
    } else {
        places = everything(dimension).places;
        for (size_t t = places.size(); t > 1; t--) {
            std::swap(places[t - 1], places[below(t)]);
        }
        places.resize(chance(0.25) ? places.size() : below(places.size() + 1));
        for (size_t repeats = !places.empty() && chance(0.15) ? between(1, 4) : 0; repeats > 0; repeats--) {
            uint64_t repeated = places[below(places.size())];
            places.insert(places.begin() + below(places.size()), repeated);
        }
        if (chance(0.35)) {
            std::sort(places.begin(), places.end());
        }
        for (uint64_t place : places) {
            list.array.push_back(place * dimension.spread);
        }
        if (case_.fault == Fault::Index && !places.empty()) {
            list.array[below(places.size())] = dimension.size() + below(3);
            case_.out_of_range = true;
        }
        list.count = places.size();
    }
    list.selection.dimension = {places.size()};
    return list;
}

bool Draw::lists_as_vectors(const IndexList *rows, const IndexList *cols) {
    if (!chance(0.15)) {
        return false;
    }
    int *form = descriptor().list_form;
    for (const IndexList *list : {rows, cols}) {
        if (list && !list->all && list->count != list->array.size()) {
            *form = GxB_IS_STRIDE;
        } else if (list && !list->all && case_.fault != Fault::Index && ascending(list->array) && chance(0.5)) {
            *form = GxB_USE_INDICES;
        }
        form++;
    }
    return true;
}

Type Draw::any_type() { return user_defined_ ? Type::User : Type(below(BUILTIN_TYPES)); }

Type Draw::type_like(std::optional<Type> type) {
    return type && (is_user(type) || chance(0.65)) ? *type : Type(below(BUILTIN_TYPES));
}

const Operator *Draw::op(const std::vector<Operator> &catalog, const OperatorFilter &wanted) {
    const Operator *chosen = std::exchange(wishes_.op, nullptr);
    // Positional operators are few, and deserve more than their share.
    bool positional = chance(0.12);
    for (int tries = 0; !chosen; tries++) {
        const Operator &candidate = catalog[below(catalog.size())];
        bool allowed = (wishes_.user_defined || !candidate.user_function) && (!wanted || wanted(candidate));
        bool preferred = user_defined_ == bool(candidate.user_function) && (!positional || candidate.positional());
        chosen = allowed && (preferred || tries > 500) ? &candidate : nullptr;
    }
    // On booleans these read one operand only, and Lacuna takes any type for the other where SuiteSparse does not.
    if (chosen->name == "GrB_DIV_BOOL" || chosen->name == "GxB_RDIV_BOOL") {
        keep_types();
    }
    units_only_ |= chosen->divides() && (is_complex(chosen->z) || tame_);
    // An index plus an extreme thunk would overflow.
    tame_ |= is_complex(chosen->z) || (chosen->kind == Operator::IndexUnary && chosen->positional());
    return chosen;
}

const Monoid *Draw::monoid() {
    const Monoid *chosen = wishes_.monoid;
    while (!chosen) {
        const Monoid &candidate = monoids()[below(monoids().size())];
        // Long products overflow, and each term of an ANY may cost one more run of the reference.
        bool needs_few_terms = candidate.any() || (is_floating(candidate.op->z) && candidate.identity.real() == 1);
        if (user_defined_ == bool(candidate.op->user_function) && !(large() && needs_few_terms)) {
            chosen = &candidate;
        }
    }
    if (is_floating(chosen->op->z)) {
        tame_ = true;
        units_only_ |= chosen->identity.real() == 1;
    }
    return chosen;
}

Semiring Draw::semiring() {
    const Monoid *add = monoid();
    return {add, op(binary_operators(), [&](const Operator &op) { return op.z == add->op->z; }), chance(0.7)};
}

const Operator *Draw::accumulator(Type type) {
    if (chance(0.5)) {
        return nullptr;
    }
    bool same_type = is_user(type) || chance(0.6);
    // A division would tell -0 from 0, which sums in different orders do not.
    return op(binary_operators(), [&](const Operator &op) {
        bool fits = is_user(op.z) == is_user(type) && is_user(op.x) == is_user(type) && is_user(op.y) == is_user(type);
        return fits && !op.positional() && !op.divides() && (!same_type || op.z == type);
    });
}

Layout Draw::layout(Kind kind) {
    if (kind == Kind::Scalar) {
        return {};
    }
    if (layouts_used_ < wishes_.layouts.size()) {
        return wishes_.layouts[layouts_used_++];
    }
    const int formats[] = {GxB_AUTO_SPARSITY, GxB_HYPERSPARSE, GxB_SPARSE, GxB_BITMAP, GxB_FULL};
    int format = formats[below(spread_ > 1 ? 2 : COUNT_OF(formats))];
    if (kind == Kind::Vector && format == GxB_HYPERSPARSE) {
        format = GxB_SPARSE;
    }
    return {format, chance(0.4), chance(0.2), !large() && chance(0.12), chance(0.15)};
}

Ref Draw::fresh(Kind kind, Operand::Role role, Dimension rows, Dimension cols, Type type) {
    bool is_object = role == Operand::Object || role == Operand::Mask;
    Layout chosen = is_object ? layout(kind) : Layout{};
    const double usual[] = {0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1}, sized[] = {0.1, 0.3, 0.6};
    double density = wishes_.size ? RANDOM_PICK(&random_, sized) : RANDOM_PICK(&random_, usual);
    if (role == Operand::Data || chosen.format == GxB_FULL) {
        density = 1;
    }
    densities_.push_back(role == Operand::MadeByCall ? 0 : density);
    case_.operands.push_back({kind, role, chosen, {type, rows, cols, {}}});
    return {int(case_.operands.size()) - 1};
}

Ref Draw::object(Kind kind, Dimension rows, Dimension cols, Type type) {
    for (Ref ref{0}; ref.number < int(case_.operands.size()) && layouts_used_ == wishes_.layouts.size(); ref.number++) {
        const Operand &other = operand(ref);
        bool fits = other.kind == kind && other.grid.rows == rows && other.grid.cols == cols &&
                    is_user(other.grid.type) == is_user(type);
        if (fits && (other.role == Operand::Object || other.role == Operand::Mask) && chance(0.15)) {
            return ref;
        }
    }
    return fresh(kind, Operand::Object, rows, cols, type);
}

Input Draw::input(Kind kind, Dimension rows, Dimension cols, Type type, int slot) {
    // A vector ignores the setting.
    descriptor().transpose[slot] = chance(kind == Kind::Matrix ? 0.35 : 0.05);
    if (kind == Kind::Matrix && descriptor().transpose[slot]) {
        return {object(kind, cols, rows, type), true};
    }
    return {object(kind, rows, cols, type), false};
}

Ref Draw::scalar(Type type, Operand::Role role) {
    Ref ref = fresh(Kind::Scalar, role, {}, {}, type);
    densities_[ref.number] = 1;
    return ref;
}

Ref Draw::mask(Kind kind, Dimension rows, Dimension cols) {
    MaskKind some_mask = chance(0.02) ? MaskKind::ComplementOfNone : MaskKind(between(1, 4));
    MaskKind chosen = wishes_.mask.value_or(chance(0.3) ? MaskKind::None : some_mask);
    descriptor().replace = chance(0.35);
    descriptor().structural = chosen == MaskKind::Structural || chosen == MaskKind::ComplementStructural;
    descriptor().complement = chosen >= MaskKind::ComplementValued;
    if (chosen == MaskKind::None || chosen == MaskKind::ComplementOfNone) {
        layouts_used_ += layouts_used_ < wishes_.layouts.size();
        return {};
    }
    size_t existing = case_.operands.size();
    Ref ref = object(kind, rows, cols, chance(0.4) ? Type::Bool : Type(below(BUILTIN_TYPES)));
    if (case_.operands.size() > existing) {
        operand(ref).role = Operand::Mask;
    }
    return ref;
}

Output Draw::output(Kind kind, Dimension rows, Dimension cols, Type result) {
    Output output;
    output.mask = mask(kind, rows, cols);
    output.c = object(kind, rows, cols, type_like(result));
    output.accumulator = accumulator(operand(output.c).grid.type);
    return output;
}

Value Draw::value(Type type, Range range) {
    bool has_sign = is_signed(type) || is_floating(type);
    if (range == Range::Units) {
        return Value::of(type, has_sign && chance(0.4) ? -1 : 1);
    }
    if (range == Range::Wild && chance(0.5)) {
        if (!is_floating(type)) {
            const Wide extremes[] = {lowest(type), highest(type), lowest(type) + 1, Wide(random_bits(&random_))};
            return Value::of(type, RANDOM_PICK(&random_, extremes));
        }
        const double extremes[] = {NAN, INFINITY, -INFINITY, 0x1p63, -0x1p31, 3e38, 1e-30, 255.9, -128.5, 0.1, 1e10};
        return Value::of_number(type, RANDOM_PICK(&random_, extremes));
    }
    if (is_floating(type)) {
        return Value::of_number(type, {between(-8, 8) / 2.0, double(between(-2, 2))});
    }
    return Value::of(type, between(has_sign ? -4 : 0, type == Type::Bool ? 1 : 5));
}

void Draw::fill(Operand &operand, double density, Range range) {
    Grid &grid = operand.grid;
    // A mask may also be an input, where a zero could become a divisor.
    bool many_zeros = operand.role == Operand::Mask && range != Range::Units;
    auto next = [&] { return many_zeros && chance(0.3) ? Value::of(grid.type, 0) : value(grid.type, range); };
    Value shared = next();
    bool uneven = density > 0 && density < 1 && operand.kind == Kind::Matrix && chance(0.3);
    double row_density = density;
    grid = Grid::of(grid.type, grid.rows, grid.cols, [&](uint64_t, uint64_t j) -> Cell {
        if (uneven && j == 0) {
            row_density = chance(0.4) ? 0 : chance(0.15) ? 1 : density;
        }
        return chance(row_density) ? Cell(operand.layout.iso ? shared : next()) : Cell();
    });
}

void Draw::spoil(Operand &victim) {
    if (victim.role != Operand::Object && victim.role != Operand::Mask) {
        return;
    }
    Dimension &dimension = victim.kind == Kind::Matrix && chance(0.5) ? victim.grid.cols : victim.grid.rows;
    if (case_.fault == Fault::Type) {
        victim.grid.type = is_user(victim.grid.type) ? Type::Int32 : Type::User;
    } else if (case_.fault == Fault::Shape && victim.kind != Kind::Scalar) {
        // A smaller one could put indices out of range as well.
        dimension.count++;
    }
}

Case Draw::finish(std::function<GrB_Info(Session &)> call, std::function<void(Model &)> model) {
    if (faulty()) {
        spoil(case_.operands[below(case_.operands.size())]);
    }
    Range range = units_only_ ? Range::Units : !tame_ && chance(0.3) ? Range::Wild : Range::Small;
    for (size_t number = 0; number < case_.operands.size(); number++) {
        fill(case_.operands[number], densities_[number], range);
    }
    case_.input_is_empty = case_.fault == Fault::Type && contents_of(case_.operands[0].grid).entries.empty();
    case_.call = std::move(call);
    case_.model = std::move(model);
    return std::move(case_);
}

}  // namespace cases
