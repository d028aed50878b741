// Lacuna against the dense reference, with storage formats, mask kinds and operators forced in turn.
// usage: sweep formats|operators|sample|families|out_of_memory [NUMBER of the one case to run and print]
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "cases/draw.h"

using namespace cases;

namespace {

const int FORMATS[] = {GxB_HYPERSPARSE, GxB_SPARSE, GxB_BITMAP, GxB_FULL};
constexpr unsigned LAYOUTS = 16, MASK_KINDS = 6;

std::optional<uint64_t> only_case;
uint64_t next_case = 0, cases_run = 0;

// Each format, by row and by column, iso and not.
Layout layout_number(unsigned number) {
    number %= LAYOUTS;
    return {FORMATS[number % 4], bool(number & 4), bool(number & 8)};
}

// The next case, unless it is another process's to run.
std::optional<Case> next(const Family &family, const Wishes &wishes) {
    uint64_t number = next_case++;
    if (only_case ? number != *only_case : !test_in_shard(number)) {
        return {};
    }
    test_case("case %llu", (unsigned long long)number);
    cases_run++;
    Draw draw(number, wishes);
    return family.draw(draw);
}

Verdict check(Library &library, const Case &test, bool may_run_out = false) {
    Verdict verdict = run(library, test, {only_case.has_value(), true, may_run_out});
    CHECK_THAT(verdict.complaint.empty(), "%s\n  %s", verdict.complaint.c_str(), verdict.call.c_str());
    return verdict;
}

void check_next(Library &library, const Family &family, const Wishes &wishes) {
    if (std::optional<Case> test = next(family, wishes)) {
        check(library, *test);
    }
}

// Every layout of the first two operands under every kind of mask; for mxm, under every format of the mask too.
void sweep_formats(Library &library) {
    Random random = random_from_seed(1);
    for (const Family &family : families()) {
        unsigned mask_formats = family.draw == draw_mxm ? 4 : 1;
        for (unsigned number = 0; number < LAYOUTS * LAYOUTS * MASK_KINDS * mask_formats; number++) {
            Wishes wishes;
            wishes.size = 7;
            wishes.mask = MaskKind(number / (LAYOUTS * LAYOUTS) % MASK_KINDS);
            wishes.layouts = {layout_number(number), layout_number(number / LAYOUTS)};
            if (family.draw == draw_mxm) {
                unsigned format = number / (LAYOUTS * LAYOUTS * MASK_KINDS);
                wishes.layouts.push_back(layout_number(format + 4 * random_below(&random, 4)));
            }
            check_next(library, family, wishes);
        }
    }
}

// Every monoid with every multiplier of its type, and every operator in the operations that apply it.
void sweep_operators(Library &library) {
    Wishes wishes;
    wishes.size = 9;
    for (const Monoid &add : monoids()) {
        wishes.monoid = &add;
        wishes.op = nullptr;
        for (int round = 0; round < 8; round++) {
            check_next(library, family(round % 2 ? "reduce_to_scalar" : "reduce_to_vector"), wishes);
        }
        for (const Operator &op : binary_operators()) {
            wishes.op = &op;
            if (op.z == add.op->z) {
                check_next(library, family("mxm"), wishes);
                check_next(library, family(next_case % 4 < 2 ? "mxv" : "vxm"), wishes);
            }
        }
    }
    wishes.monoid = nullptr;
    for (const std::vector<Operator> *catalog : {&unary_operators(), &index_unary_operators(), &binary_operators()}) {
        for (const Operator &op : *catalog) {
            wishes.op = &op;
            for (int round = 0; round < 3; round++) {
                if (op.kind != Operator::IndexBinary) {
                    check_next(library, family("apply"), wishes);
                }
                if (catalog == &binary_operators()) {
                    check_next(library, family("ewise_union"), wishes);
                } else if (op.kind == Operator::IndexUnary && op.z != Type::User) {
                    check_next(library, family("select"), wishes);
                }
            }
        }
    }
}

// Fails unless the log says that the call under test ran on the back end asked for.
void check_placed(Library &library, const Family &family, const Wishes &wishes) {
    std::optional<Case> test = next(family, wishes);
    if (!test) {
        return;
    }
    std::string line;
    library.watch = [&](bool entering) {
        if (entering) {
            test_log_begin();
        }
        library.must("GrB_Global_set_INT32", library.object("GrB_GLOBAL"), int32_t(entering), GxB_BURBLE);
        if (!entering) {
            line = test_log_end();
        }
    };
    Verdict verdict = check(library, *test);
    library.watch = [](bool) {};
    std::string wanted = std::string("backend=") + getenv("LACUNA_BACKEND");
    // A mask that allows nothing leaves no step to place.
    bool has_no_step = line.find("lacuna: GrB_mxm") != std::string::npos && line.find("backend=") == std::string::npos;
    CHECK_THAT(has_no_step || line.find(wanted) != std::string::npos, "no %s in: %s  %s", wanted.c_str(), line.c_str(),
               verdict.call.c_str());
}

// A GPU compiles a kernel for each case, so this takes each pair of formats, kind of mask and kind of operator a
// few times rather than in every combination.
void sweep_sample(Library &library) {
    const char *semirings[][2] = {
        {"PLUS_FP64", "GrB_TIMES_FP64"},    {"PLUS_INT64", "GrB_ONEB_INT64"},   {"MIN_INT32", "GrB_PLUS_INT32"},
        {"LOR_BOOL", "GxB_LAND_BOOL"},      {"ANY_INT64", "GxB_SECONDI_INT64"}, {"PLUS_FC32", "GxB_TIMES_FC32"},
        {"MAX_UINT8", "GrB_MIN_UINT8"},     {"ANY_BOOL", "GrB_ONEB_BOOL"},      {"TIMES_INT16", "GrB_DIV_INT16"},
        {"MIN_INT32", "GxB_FIRSTJ1_INT32"}, {"PLUS_FC64", "GxB_RMINUS_FC64"},   {"BAND_UINT32", "GrB_BOR_UINT32"},
        {"LXOR_BOOL", "GrB_LT_FP32"},       {"MAX_FP32", "GrB_FIRST_FP32"},     {"PLUS_INT8", "GrB_SECOND_INT8"},
        {"MAX_INT64", "GxB_SECONDJ_INT64"}, {"LAND_BOOL", "GrB_GE_UINT64"},     {"PLUS_INT32", "GxB_FIRSTI_INT32"},
        {"TIMES_FP64", "GrB_TIMES_FP64"}};
    const char *sums[] = {"PLUS_FP32",  "PLUS_FP64",   "PLUS_FC64",   "PLUS_INT8",   "PLUS_UINT64",
                          "TIMES_FC32", "TIMES_INT32", "MIN_FP64",    "MIN_UINT8",   "MAX_INT16",
                          "MAX_FP32",   "ANY_INT64",   "LOR_BOOL",    "LAND_BOOL",   "LXOR_BOOL",
                          "EQ_BOOL",    "BOR_UINT16",  "BAND_UINT64", "BXOR_UINT32", "BXNOR_UINT8"};
    auto monoid_of = [](const char *stem) { return &monoid(std::string("GxB_") + stem + "_MONOID"); };
    Random random = random_from_seed(2);
    auto layout = [&](unsigned format) {
        return Layout{FORMATS[format % 4], random_chance(&random, 0.3), random_chance(&random, 0.25), false,
                      random_chance(&random, 0.2)};
    };

    Wishes wishes;
    wishes.user_defined = false;
    unsigned products = test_under_sanitizer() ? 16 : 96;
    for (unsigned number = 0; number < products; number++) {
        const auto &semiring = semirings[number % COUNT_OF(semirings)];
        wishes.monoid = monoid_of(semiring[0]);
        wishes.op = &binary_operator(semiring[1]);
        wishes.size = test_under_sanitizer() || number % 3 ? 40 : 100;
        wishes.layouts = {layout(number), layout(number / 4), layout(number / 16 + number + number / 4)};
        wishes.mask = random_chance(&random, 0.5) ? MaskKind::Valued : MaskKind::Structural;
        if (number % 5 < 4) {
            check_placed(library, family("mxm"), wishes);
            continue;
        }
        // Which back end takes these is the library's choice.
        const MaskKind others[] = {MaskKind::None, MaskKind::ComplementValued, MaskKind::ComplementStructural};
        wishes.mask = others[number / 5 % COUNT_OF(others)];
        check_next(library, family("mxm"), wishes);
    }
    wishes.op = nullptr;
    for (unsigned number = 0; number < COUNT_OF(sums); number += test_under_sanitizer() ? 3 : 1) {
        wishes.monoid = monoid_of(sums[number]);
        wishes.size = 70;
        wishes.layouts = {layout(number)};
        // An iso sum needs no kernel.
        wishes.layouts[0].iso = false;
        check_placed(library, family("reduce_to_scalar"), wishes);
    }
}

// A few cases of every operation, for the same reason. A GPU back end runs those that it can.
void sweep_every_family(Library &library) {
    Wishes wishes;
    wishes.size = 30;
    wishes.user_defined = false;
    for (const Family &family : families()) {
        for (int round = 0; round < (test_under_sanitizer() ? 1 : 2 + family.weight / 2); round++) {
            check_next(library, family, wishes);
        }
    }
}

std::atomic<long> allocations_left{-1}, live_blocks{0};

// A negative budget has no limit.
void *budgeted_malloc(size_t bytes) {
    long left = allocations_left;
    while (left > 0 && !allocations_left.compare_exchange_weak(left, left - 1)) {
    }
    if (left == 0) {
        return nullptr;
    }
    live_blocks++;
    return malloc(bytes);
}

void budgeted_free(void *block) {
    live_blocks -= block != nullptr;
    free(block);
}

// Fails every allocation after the Nth, for each N: the call must say so, change nothing and leak nothing.
void sweep_out_of_memory(Library &library) {
    long budget = 0, refusals = 0;
    library.watch = [&](bool entering) { allocations_left = entering ? budget : -1; };
    Wishes wishes;
    wishes.size = 6;
    wishes.user_defined = false;
    for (const Family &family : families()) {
        // These make several calls, of which the first may have succeeded.
        if (family.draw == draw_elements || family.draw == draw_resize) {
            continue;
        }
        for (int round = 0; round < 25; round++) {
            if (std::optional<Case> test = next(family, wishes)) {
                for (budget = 0; check(library, *test, true).status == GrB_OUT_OF_MEMORY; budget++, refusals++) {
                    CHECK(budget < 1000);
                }
                // The first success made the semirings, which stay.
                long before = live_blocks;
                while (budget-- > 0) {
                    check(library, *test, true);
                }
                CHECK_EQUAL(live_blocks, before);
            }
        }
    }
    CHECK(only_case || refusals > 1000);
}

}  // namespace

int main(int argc, char **argv) {
    const std::map<std::string, void (*)(Library &)> sweeps = {{"formats", sweep_formats},
                                                               {"operators", sweep_operators},
                                                               {"sample", sweep_sample},
                                                               {"families", sweep_every_family},
                                                               {"out_of_memory", sweep_out_of_memory}};
    CHECK_THAT(argc >= 2 && sweeps.count(argv[1]),
               "usage: sweep formats|operators|sample|families|out_of_memory [NUMBER]");
    test_backend();
    if (argc > 2) {
        only_case = std::stoull(argv[2]);
    }
    bool budgeted = sweeps.at(argv[1]) == sweep_out_of_memory;
    Library library("liblacuna.so", budgeted ? budgeted_malloc : nullptr, budgeted_free);
    sweeps.at(argv[1])(library);
    CHECK(cases_run > 0);
    printf("%llu cases agree with the reference\n", (unsigned long long)cases_run);
}
