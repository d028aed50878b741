#include "case.h"

#include <algorithm>
#include <iostream>

#include "session.h"

namespace cases {
namespace {

std::string text_of(const Entry &entry) {
    return "(" + std::to_string(entry.row) + "," + std::to_string(entry.col) + ")=" + entry.value.text();
}

void print(const std::string &title, const Contents &contents) {
    const size_t most = 200;
    std::cout << title << ", " << contents.entries.size() << " entries:";
    for (size_t t = 0; t < std::min(most, contents.entries.size()); t++) {
        std::cout << " " << text_of(contents.entries[t]);
    }
    std::cout << std::endl;
}

Model model_of(const Case &test, bool after_call, size_t any_pick) {
    Model model{{}, test.descriptor, {any_pick}};
    for (const Operand &operand : test.operands) {
        model.grids.push_back(operand.grid);
    }
    if (after_call) {
        test.model(model);
    }
    return model;
}

std::string pattern_difference(const Contents &actual, const Contents &expected) {
    if (actual.rows != expected.rows || actual.cols != expected.cols) {
        return "is " + std::to_string(actual.rows) + "x" + std::to_string(actual.cols) + ", expected " +
               std::to_string(expected.rows) + "x" + std::to_string(expected.cols);
    }
    auto [got, wanted] =
        std::mismatch(actual.entries.begin(), actual.entries.end(), expected.entries.begin(), expected.entries.end(),
                      [](const Entry &a, const Entry &b) { return !(a < b) && !(b < a); });
    if (wanted != expected.entries.end() && (got == actual.entries.end() || *wanted < *got)) {
        return "lacks " + text_of(*wanted);
    }
    return got != actual.entries.end() ? "has an extra " + text_of(*got) : "";
}

std::string difference(const Case &test, const Model &model, Ref ref, const Contents &actual) {
    Contents expected = contents_of(model.grids[ref.number]);
    if (std::string found = pattern_difference(actual, expected); !found.empty()) {
        return found;
    }
    std::vector<size_t> wrong;
    for (size_t t = 0; t < actual.entries.size(); t++) {
        if (!actual.entries[t].value.same_as(expected.entries[t].value)) {
            wrong.push_back(t);
        }
    }
    for (size_t pick = 1; pick < model.any.most_terms && !wrong.empty(); pick++) {
        Contents other = contents_of(model_of(test, true, pick)[ref]);
        auto agrees = [&](size_t t) { return actual.entries[t].value.same_as(other.entries[t].value); };
        wrong.erase(std::remove_if(wrong.begin(), wrong.end(), agrees), wrong.end());
    }
    if (wrong.empty()) {
        return "";
    }
    return "has " + text_of(actual.entries[wrong[0]]) + ", expected " + expected.entries[wrong[0]].value.text();
}

// Inputs are compared too: a call must leave them as they were.
std::string complaint_about(Session &session, const Case &test, GrB_Info status, RunOptions options) {
    bool failed = status < GrB_SUCCESS;
    bool predictable = test.fault == Fault::None && !(options.may_run_out && status == GrB_OUT_OF_MEMORY);
    Model model = model_of(test, predictable, 0);
    if (predictable && status != model.status) {
        return "status " + std::to_string(status) + ", expected " + std::to_string(model.status) + session.messages();
    }
    if (!predictable && !failed) {
        return "";
    }
    for (Ref ref{0}; ref.number < int(test.operands.size()); ref.number++) {
        Operand::Role role = test.operands[ref.number].role;
        if (role == Operand::Data || (role == Operand::MadeByCall && failed)) {
            continue;
        }
        Contents actual = session.read(ref);
        if (std::string found = difference(test, model, ref, actual); !found.empty()) {
            if (options.verbose) {
                print("expected " + session.label(ref), contents_of(model[ref]));
                print("actual   " + session.label(ref), actual);
            }
            return (failed ? "after the error, " : "") + session.label(ref) + " " + found;
        }
    }
    return "";
}

}  // namespace

std::string name_of(Kind kind) { return kind == Kind::Matrix ? "Matrix" : kind == Kind::Vector ? "Vector" : "Scalar"; }

WriteRule Model::rule(const Output &output) {
    return {output.mask ? &(*this)[output.mask] : nullptr, output.accumulator, descriptor.structural,
            descriptor.complement, descriptor.replace};
}

void Model::write(const Output &output, const Grid &result) {
    (*this)[output.c] = reference::write((*this)[output.c], rule(output), result);
}

Verdict run(Library &library, const Case &test, RunOptions options) {
    Session session(library, test, options.verbose);
    Verdict verdict{GrB_PANIC, "", ""};
    try {
        for (Ref ref{0}; ref.number < int(test.operands.size()); ref.number++) {
            if (options.verbose) {
                print(session.describe(ref), contents_of(test.operands[ref.number].grid));
            }
            session.create(ref, options.check_layouts);
        }
        verdict.status = test.call(session);
        if (options.verbose) {
            std::cout << "status " << verdict.status << session.messages() << std::endl;
        }
        verdict.complaint = complaint_about(session, test, verdict.status, options);
    } catch (const std::runtime_error &error) {
        verdict.complaint = error.what();
    }
    verdict.call = session.last_call();
    return verdict;
}

}  // namespace cases
