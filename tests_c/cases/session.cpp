#include "session.h"

#include <algorithm>
#include <iostream>

namespace cases {
namespace {

std::string format_name(int format) {
    switch (format) {
    case GxB_HYPERSPARSE: return "hypersparse";
    case GxB_SPARSE: return "sparse";
    case GxB_BITMAP: return "bitmap";
    case GxB_FULL: return "full";
    default: return "auto";
    }
}

std::string text_of(const Indices &indices) {
    const size_t most = 12;
    std::string text;
    for (size_t t = 0; t < std::min(most, indices.size()); t++) {
        text += (t ? " " : "") + std::to_string(indices[t]);
    }
    return "[" + text + (indices.size() > most ? " ...]" : "]");
}

std::string text_of(const IndexList &list) {
    if (list.all) {
        return "GrB_ALL";
    }
    const char *form = list.count == GxB_RANGE ? "range" : list.count == GxB_STRIDE ? "stride" : "";
    return (list.count == GxB_BACKWARDS ? "backwards" : form) + text_of(list.array);
}

// Never null, as an empty std::vector's may be.
const uint64_t *data_of(const Indices &indices) {
    static const uint64_t nothing = 0;
    return indices.empty() ? &nothing : indices.data();
}

// Tuples as C arrays, each with a spare element for the same reason.
struct Tuples {
    Indices rows, cols;
    std::vector<char> values;

    Tuples(size_t count, Type type) : rows(count + 1), cols(count + 1), values((count + 1) * size_of(type)) {}
};

}  // namespace

Contents contents_of(const Grid &grid) {
    Contents contents{grid.rows.size(), grid.cols.size(), {}};
    for (uint64_t i = 0; i < grid.rows.count; i++) {
        for (uint64_t j = 0; j < grid.cols.count; j++) {
            if (grid.at(i, j)) {
                contents.entries.push_back({i * grid.rows.spread, j * grid.cols.spread, *grid.at(i, j)});
            }
        }
    }
    return contents;
}

Session::Session(Library &library, const Case &test, bool verbose)
    : library_(library), test_(test), verbose_(verbose), handles_(test.operands.size()) {}

Session::~Session() {
    for (size_t number = 0; number < handles_.size(); number++) {
        if (handles_[number]) {
            library_.call("GrB_" + name_of(test_.operands[number].kind) + "_free", &handles_[number]);
        }
    }
    for (Handle &vector : list_vectors_) {
        library_.call("GrB_Vector_free", &vector);
    }
    if (descriptor_) {
        library_.call("GrB_Descriptor_free", &descriptor_);
    }
}

template <class... Arguments>
GrB_Info Session::at(Ref ref, const std::string &name, uint64_t row, uint64_t col, Arguments... arguments) {
    switch (operand(ref).kind) {
    case Kind::Matrix: return library_.call(name, arguments..., row, col);
    case Kind::Vector: return library_.call(name, arguments..., row);
    default: return library_.call(name, arguments...);
    }
}

void Session::set(Ref ref, uint64_t row, uint64_t col, const Value &value) {
    std::string name = typed_name(name_of(operand(ref).kind) + "_setElement", value.type());
    Library::require(name, with_argument(value, [&](auto x) { return at(ref, name, row, col, handle(ref), x); }));
}

void Session::create(Ref ref, bool check) {
    const auto &[kind, role, layout, grid] = operand(ref);
    if (role == Operand::Data || role == Operand::MadeByCall) {
        return;
    }
    std::string family = "GrB_" + name_of(kind);
    Library::require(family + "_new", at(ref, family + "_new", grid.rows.size(), grid.cols.size(), &handle(ref),
                                         library_.handle(grid.type)));
    if (kind == Kind::Matrix && layout.by_col) {
        library_.must("GrB_Matrix_set_INT32", handle(ref), int32_t(GrB_COLMAJOR), GrB_STORAGE_ORIENTATION_HINT);
    }
    if (kind != Kind::Scalar && layout.wide_indices) {
        // Only hints, and unknown to SuiteSparse 9.
        for (int field : {GxB_ROWINDEX_INTEGER_HINT, GxB_COLINDEX_INTEGER_HINT, GxB_OFFSET_INTEGER_HINT}) {
            library_.call(family + "_set_INT32", handle(ref), int32_t(64), field);
        }
    }
    auto force_format = [&, format = layout.format] {
        if (format != GxB_AUTO_SPARSITY) {
            library_.must(family + "_set_INT32", handle(ref), int32_t(format), GxB_SPARSITY_CONTROL);
            // An object on the GPU changes its format only when that is asked for.
            int32_t taken;
            library_.must(family + "_get_INT32", handle(ref), &taken, GxB_SPARSITY_STATUS);
        }
    };
    // Setting the format would finish pending work.
    if (layout.pending) {
        force_format();
        fill(ref);
    } else {
        fill(ref);
        force_format();
    }
    if (check && kind == Kind::Matrix && !layout.pending) {
        check_layout(ref);
    }
}

void Session::fill(Ref ref) {
    const auto &[kind, role, layout, grid] = operand(ref);
    std::vector<Entry> entries = contents_of(grid).entries;
    if (entries.empty()) {
        return;
    }
    if (kind == Kind::Scalar || layout.pending) {
        // An entry in the last corner comes and goes first, which leaves a removal pending as well.
        uint64_t last_row = grid.rows.size() - 1, last_col = grid.cols.size() - 1;
        set(ref, last_row, last_col, entries[0].value);
        if (kind != Kind::Scalar) {
            std::string family = "GrB_" + name_of(kind);
            library_.must(family + "_wait", handle(ref), GrB_MATERIALIZE);
            Library::require("removeElement", at(ref, family + "_removeElement", last_row, last_col, handle(ref)));
        }
        for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
            set(ref, entry->row, entry->col, entry->value);
        }
        return;
    }

    Tuples tuples(entries.size(), grid.type);
    for (size_t t = 0; t < entries.size(); t++) {
        tuples.rows[t] = entries[t].row;
        tuples.cols[t] = entries[t].col;
        entries[t].value.store(&tuples.values[t * size_of(grid.type)]);
    }
    auto build = [&, kind = kind](const std::string &name, auto... rest) {
        if (kind == Kind::Matrix) {
            library_.must(name, handle(ref), tuples.rows.data(), tuples.cols.data(), rest...);
        } else {
            library_.must(name, handle(ref), tuples.rows.data(), rest...);
        }
    };
    if (layout.iso) {
        Handle scalar;
        library_.must("GrB_Scalar_new", &scalar, library_.handle(grid.type));
        std::string set_name = typed_name("Scalar_setElement", grid.type);
        Library::require(set_name,
                         with_argument(entries[0].value, [&](auto x) { return library_.call(set_name, scalar, x); }));
        build("GxB_" + name_of(kind) + "_build_Scalar", scalar, entries.size());
        library_.must("GrB_Scalar_free", &scalar);
    } else {
        build(typed_name(name_of(kind) + "_build", grid.type), tuples.values.data(), entries.size(), nullptr);
    }
}

void Session::check_layout(Ref ref) {
    const auto &[kind, role, layout, grid] = operand(ref);
    // The library chooses for a single row or column, and an empty matrix has no value to be iso.
    if (grid.rows.count < 2 || grid.cols.count < 2 || contents_of(grid).entries.empty()) {
        return;
    }
    auto get = [&](int field) {
        int32_t setting = 0;
        library_.must("GrB_Matrix_get_INT32", handle(ref), &setting, field);
        return setting;
    };
    if ((layout.format != GxB_AUTO_SPARSITY && get(GxB_SPARSITY_STATUS) != layout.format) ||
        (get(GrB_STORAGE_ORIENTATION_HINT) == GrB_COLMAJOR) != layout.by_col || (layout.iso && !get(GxB_ISO))) {
        throw std::runtime_error("the layout asked for was not taken: " + describe(ref));
    }
}

Contents Session::read(Ref ref) {
    const auto &[kind, role, layout, grid] = operand(ref);
    std::string stem = name_of(kind), family = "GrB_" + stem;
    Handle type;
    library_.must("GxB_" + stem + "_type", &type, handle(ref));
    if (type != library_.handle(grid.type)) {
        throw std::runtime_error(label(ref) + " has the wrong type");
    }

    Contents contents{1, 1, {}};
    uint64_t count = 0;
    library_.must(family + "_nvals", &count, handle(ref));
    Tuples tuples(count, grid.type);
    if (kind == Kind::Matrix) {
        library_.must("GrB_Matrix_nrows", &contents.rows, handle(ref));
        library_.must("GrB_Matrix_ncols", &contents.cols, handle(ref));
        library_.must(typed_name("Matrix_extractTuples", grid.type), tuples.rows.data(), tuples.cols.data(),
                      tuples.values.data(), &count, handle(ref));
    } else if (kind == Kind::Vector) {
        library_.must("GrB_Vector_size", &contents.rows, handle(ref));
        library_.must(typed_name("Vector_extractTuples", grid.type), tuples.rows.data(), tuples.values.data(), &count,
                      handle(ref));
    } else if (count) {
        library_.must(typed_name("Scalar_extractElement", grid.type), tuples.values.data(), handle(ref));
    }
    for (size_t t = 0; t < count; t++) {
        Value value = Value::load(grid.type, &tuples.values[t * size_of(grid.type)]);
        contents.entries.push_back({tuples.rows[t], tuples.cols[t], value});
    }
    std::sort(contents.entries.begin(), contents.entries.end());

    // A search fails where a result is not in the order that its format promises.
    for (size_t t = 0; kind != Kind::Scalar && t < count; t += 1 + count / 8) {
        const Entry &entry = contents.entries[t];
        std::string name = "GxB_" + stem + "_isStoredElement";
        Library::require(name + " of an entry of " + label(ref), at(ref, name, entry.row, entry.col, handle(ref)));
    }
    return contents;
}

std::vector<char> Session::array(Ref ref) const {
    const Grid &grid = operand(ref).grid;
    std::vector<char> bytes((grid.cells.size() + 1) * size_of(grid.type));
    for (size_t t = 0; t < grid.cells.size(); t++) {
        grid.cells[t]->store(&bytes[t * size_of(grid.type)]);
    }
    return bytes;
}

std::tuple<Handle> Session::convert(Ref ref) {
    mention(ref ? label(ref) : "NULL");
    return ref ? handle(ref) : nullptr;
}

std::tuple<Handle> Session::convert(const Operator *op) {
    mention(op ? op->name : "NULL");
    return op ? library_.handle(*op) : nullptr;
}

std::tuple<Handle> Session::convert(const Monoid *add) {
    mention(add->name);
    return library_.handle(*add);
}

std::tuple<Handle> Session::convert(const Semiring &semiring) {
    mention(semiring.add->name + "." + semiring.multiply->name);
    return library_.semiring(*semiring.add, *semiring.multiply, semiring.prefer_builtin);
}

std::tuple<Handle> Session::convert(TheDescriptor) {
    const Descriptor &wanted = test_.descriptor;
    const struct {
        bool on;
        const char *letters;
        int field, value;
    } settings[] = {
        {wanted.replace, "R", GrB_OUTP_FIELD, GrB_REPLACE},
        {wanted.structural, "S", GrB_MASK_FIELD, GrB_STRUCTURE},
        {wanted.complement, "C", GrB_MASK_FIELD, GrB_COMP},
        {wanted.transpose[0], "T0", GrB_INP0_FIELD, GrB_TRAN},
        {wanted.transpose[1], "T1", GrB_INP1_FIELD, GrB_TRAN},
        {wanted.method != GrB_DEFAULT, "+method", GxB_AxB_METHOD, wanted.method},
        {wanted.list_form[0] != GxB_USE_VALUES, "+row_list", GxB_ROWINDEX_LIST, wanted.list_form[0]},
        {wanted.list_form[1] != GxB_USE_VALUES, "+col_list", GxB_COLINDEX_LIST, wanted.list_form[1]},
    };
    std::string letters;
    for (const auto &setting : settings) {
        if (setting.on) {
            letters += setting.letters + (setting.letters[0] == '+' ? "=" + std::to_string(setting.value) : "");
        }
    }
    mention(letters.empty() ? "NULL" : "GrB_DESC_" + letters);
    if (letters.find('+') == std::string::npos) {
        return letters.empty() ? nullptr : library_.object("GrB_DESC_" + letters);
    }
    if (!descriptor_) {
        library_.must("GrB_Descriptor_new", &descriptor_);
        for (const auto &setting : settings) {
            if (setting.on) {
                library_.must("GrB_Descriptor_set_INT32", descriptor_, int32_t(setting.value), setting.field);
            }
        }
    }
    return descriptor_;
}

std::tuple<const uint64_t *, uint64_t> Session::convert(const IndexList &list) {
    mention(text_of(list));
    return {list.all ? static_cast<const uint64_t *>(library_.object("GrB_ALL")) : data_of(list.array), list.count};
}

std::tuple<Handle> Session::convert(const ListVector &vector) {
    const IndexList &list = vector.list;
    mention(text_of(list));
    if (list.all) {
        return nullptr;
    }
    int form = test_.descriptor.list_form[vector.axis];
    std::vector<int64_t> numbers(list.array.begin(), list.array.end());
    if (form == GxB_IS_STRIDE) {
        numbers.resize(3, 1);
        numbers[GxB_INC] *= list.count == GxB_BACKWARDS ? -1 : 1;
    }
    Handle &made = list_vectors_.emplace_back();
    uint64_t size = form == GxB_USE_INDICES ? GrB_INDEX_MAX + 1 : numbers.size();
    library_.must("GrB_Vector_new", &made, library_.handle(Type::Int64), size);
    for (uint64_t t = 0; t < numbers.size(); t++) {
        library_.must("GrB_Vector_setElement_INT64", made, numbers[t], form == GxB_USE_INDICES ? list.array[t] : t);
    }
    return made;
}

std::tuple<const uint64_t *> Session::convert(const Indices &indices) {
    mention(text_of(indices));
    return data_of(indices);
}

void Session::mention(const std::string &argument) { call_text_ += (call_text_.empty() ? "" : ", ") + argument; }

void Session::announce(const std::string &name) {
    call_name_ = name;
    if (verbose_) {
        std::cout << last_call() << std::endl;
    }
}

std::string Session::label(Ref ref) const { return name_of(operand(ref).kind)[0] + std::to_string(ref.number); }

std::string Session::describe(Ref ref) const {
    const auto &[kind, role, layout, grid] = operand(ref);
    std::string text = label(ref) + ": " + suffix(grid.type);
    if (kind == Kind::Scalar) {
        return text + (grid.cells[0] ? "" : " empty");
    }
    text += " " + std::to_string(grid.rows.size());
    if (kind == Kind::Matrix) {
        text += "x" + std::to_string(grid.cols.size()) + (layout.by_col ? " by column" : "");
    }
    return text + " " + format_name(layout.format) + (layout.iso ? " iso" : "") + (layout.pending ? " pending" : "") +
           (layout.wide_indices ? " 64-bit" : "");
}

std::string Session::last_call() const {
    std::string text = call_name_ + "(" + call_text_ + ")";
    if (null_pointer_ >= 0) {
        text += " with pointer " + std::to_string(null_pointer_) + " null";
    }
    for (Ref ref{0}; ref.number < int(handles_.size()); ref.number++) {
        text += "; " + describe(ref);
    }
    return text;
}

std::string Session::messages() {
    std::string text;
    for (size_t number = 0; number < handles_.size(); number++) {
        const char *message = "";
        if (handles_[number]) {
            library_.call("GrB_" + name_of(test_.operands[number].kind) + "_error", &message, handles_[number]);
        }
        text += *message ? std::string(" (") + message + ")" : "";
    }
    return text;
}

}  // namespace cases
