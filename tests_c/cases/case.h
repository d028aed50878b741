// A case: some operands, one GraphBLAS call on them, and what the reference says that call does.
#pragma once

#include <GraphBLAS.h>

#include "reference/dense.h"

namespace cases {

using namespace reference;

enum class Kind { Matrix, Vector, Scalar };

// "Matrix", "Vector" or "Scalar", as function names have it.
std::string name_of(Kind kind);

struct Layout {
    int format = GxB_AUTO_SPARSITY;
    bool by_col = false, iso = false;
    // Filled by setElement and removeElement, with no wait.
    bool pending = false;
    bool wide_indices = false;
};

struct Operand {
    // Data stands for C values and arrays: it is full, and no GraphBLAS object is made of it.
    enum Role { Object, Mask, Data, MadeByCall };

    Kind kind;
    Role role;
    Layout layout;
    Grid grid;
};

// An operand's number, or none.
struct Ref {
    int number = -1;

    explicit operator bool() const { return number >= 0; }
};

struct Descriptor {
    bool transpose[2] = {}, structural = false, complement = false, replace = false;
    int method = GrB_DEFAULT;
    // How the row and column lists are to be read when they are given as vectors.
    int list_form[2] = {GxB_USE_VALUES, GxB_USE_VALUES};
};

struct Input {
    Ref ref;
    bool transposed = false;
};

struct Output {
    Ref c, mask;
    const Operator *accumulator = nullptr;
};

// The operands as the reference sees them.
struct Model {
    std::vector<Grid> grids;
    Descriptor descriptor;
    AnyChoice any;
    GrB_Info status = GrB_SUCCESS;

    Grid &operator[](Ref ref) { return grids[ref.number]; }
    Grid operator[](const Input &input) {
        return input.transposed ? transpose((*this)[input.ref]) : (*this)[input.ref];
    }
    WriteRule rule(const Output &output);
    void write(const Output &output, const Grid &result);
};

class Session;

// With a fault the reference is not asked: the status must be SuiteSparse's, and an error must change nothing.
enum class Fault { None, Shape, Type, Index, Null };

struct Case {
    std::vector<Operand> operands;
    Descriptor descriptor;
    Fault fault = Fault::None;
    // Under Fault::Index, whether the call really names a place that does not exist.
    bool out_of_range = false;
    // Under Fault::Type, whether the first operand has no entries.
    bool input_is_empty = false;
    // Under Fault::Null, which of the call's pointers, counted round and round.
    unsigned null_argument = 0;
    std::function<GrB_Info(Session &)> call;
    std::function<void(Model &)> model;
};

class Library;

struct Verdict {
    GrB_Info status;
    // The call as it was made.
    std::string call;
    // Empty if all is well.
    std::string complaint;
};

struct RunOptions {
    // Print the operands, the call and the results.
    bool verbose = false;
    // Complain if an operand is not in the layout asked for.
    bool check_layouts = false;
    // Accept GrB_OUT_OF_MEMORY if it changes nothing.
    bool may_run_out = false;
};

Verdict run(Library &library, const Case &test, RunOptions options = {});

}  // namespace cases
