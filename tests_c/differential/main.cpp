// Runs the same random cases on Lacuna and on SuiteSparse. Each result is held against the dense reference, and
// for bad arguments the two statuses against each other. Each library runs in a process of its own, which keeps
// their symbols apart and lets the run go on after a crash.
#include <getopt.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <map>

#include "cases/draw.h"

using namespace cases;

namespace {

const char USAGE[] = R"(usage: differential [OPTION...] LIBRARY ORACLE
  --cases N      how many cases (default 10000)
  --seed N       the first case's seed; the next has N + 1 (default 1)
  --only A,B     only those of the cases that belong to these families
  --replay N     one case, with its operands and results printed
  --show N       print at most N failures of each family (default 3)
  --show-oracle  print the oracle's faults too
)";

// A library that hangs or asks for all memory is stopped, like one that crashes.
constexpr unsigned SECONDS_PER_CASE = 60, ORACLE_SECONDS_PER_CASE = 4;
constexpr rlim_t BYTES_PER_WORKER = rlim_t(3) << 30;

struct Options {
    uint64_t seed = 1, cases = 10000, show = 3;
    std::vector<const Family *> only;
    bool replay = false, show_oracle = false;
};

// A seed alone decides its case, whatever else is run.
const Family &family_of(uint64_t seed) {
    static const std::vector<const Family *> lots = [] {
        std::vector<const Family *> all;
        for (const Family &family : families()) {
            all.insert(all.end(), family.weight, &family);
        }
        return all;
    }();
    Random random = random_from_seed(~seed);
    return *lots[random_below(&random, lots.size())];
}

uint64_t first_wanted(const Options &options, uint64_t seed) {
    while (!options.only.empty() && !std::count(options.only.begin(), options.only.end(), &family_of(seed))) {
        seed++;
    }
    return seed;
}

struct Report {
    GrB_Info status = GrB_PANIC;
    Fault fault = Fault::None;
    bool out_of_range = false, input_is_empty = false, crashed = false;
    char call[600] = "", complaint[400] = "";
};

// A process that runs cases in one library, ahead of its reader.
class Worker {
public:
    Worker(std::string path, const Options &options, bool is_oracle)
        : path_(std::move(path)), options_(options), is_oracle_(is_oracle) {}
    ~Worker() { stop(); }

    // From a new process, which an earlier case cannot have damaged.
    Report second_report_on(uint64_t seed) {
        stop();
        return report_on(seed);
    }

    Report report_on(uint64_t seed) {
        if (!reports_) {
            start(seed);
        }
        Report report;
        if (fread(&report, sizeof report, 1, reports_) != 1) {
            int status = stop();
            if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_START) {
                throw std::runtime_error("cannot use " + path_);
            }
            report = {GrB_PANIC, Fault::None, false, false, true};
            snprintf(report.complaint, sizeof report.complaint, "%s",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
        }
        return report;
    }

private:
    static constexpr int CANNOT_START = 3;

    void start(uint64_t seed) {
        int ends[2];
        std::cout.flush();
        CHECK(pipe(ends) == 0 && (child_ = fork()) >= 0);
        if (child_ == 0) {
            close(ends[0]);
            try {
                serve(seed, ends[1]);
            } catch (const std::runtime_error &error) {
                std::cerr << error.what() << std::endl;
                _exit(CANNOT_START);
            }
            _exit(0);
        }
        close(ends[1]);
        reports_ = fdopen(ends[0], "r");
    }

    void serve(uint64_t seed, int pipe_end) {
        const rlimit memory{BYTES_PER_WORKER, BYTES_PER_WORKER}, no_core{0, 0};
        setrlimit(RLIMIT_DATA, &memory);
        setrlimit(RLIMIT_CORE, &no_core);
        Library library(path_);
        CHECK(!is_oracle_ || options_.replay || freopen("/dev/null", "w", stderr));
        Wishes wishes;
        wishes.faults = true;
        do {
            alarm(is_oracle_ ? ORACLE_SECONDS_PER_CASE : SECONDS_PER_CASE);
            Draw draw(seed, wishes);
            Case test = family_of(seed).draw(draw);
            if (options_.replay) {
                std::cout << "--- " << path_ << std::endl;
            }
            Verdict verdict = run(library, test, {options_.replay});
            alarm(0);
            Report report{verdict.status, test.fault, test.out_of_range, test.input_is_empty};
            snprintf(report.call, sizeof report.call, "%s", verdict.call.c_str());
            snprintf(report.complaint, sizeof report.complaint, "%s", verdict.complaint.c_str());
            CHECK(::write(pipe_end, &report, sizeof report) == sizeof report);
            seed = first_wanted(options_, seed + 1);
        } while (!options_.replay);
    }

    int stop() {
        int status = 0;
        if (reports_) {
            // A child that has crashed keeps the status of its crash.
            kill(child_, SIGKILL);
            waitpid(child_, &status, 0);
            fclose(reports_);
            reports_ = nullptr;
        }
        return status;
    }

    std::string path_;
    const Options &options_;
    bool is_oracle_;
    pid_t child_ = 0;
    FILE *reports_ = nullptr;
};

struct Tally {
    uint64_t cases = 0, refused = 0, failed = 0, oracle_wrong = 0, oracle_crashed = 0;
};

// SuiteSparse does not check what cannot affect the result: the shape of a mask that allows everything, the indices
// under a mask that allows nothing, the type or monoid of an empty matrix, the type of an absent element. And it
// reports a bad index in an assignment to one place as setElement would.
bool oracle_overlooked(const Report &ours, const Report &theirs) {
    bool accepted = theirs.status == GrB_SUCCESS;
    switch (ours.status) {
    case GrB_DIMENSION_MISMATCH: return ours.fault == Fault::Shape && accepted;
    case GrB_NULL_POINTER: return ours.fault == Fault::Null && accepted;
    case GrB_DOMAIN_MISMATCH: return (ours.input_is_empty && accepted) || theirs.status == GrB_NO_VALUE;
    case GrB_INVALID_INDEX: return ours.out_of_range && accepted;
    case GrB_INDEX_OUT_OF_BOUNDS:
        // A null descriptor undoes a transposition, which can put indices out of range too.
        return (ours.out_of_range || ours.fault == Fault::Null) && (accepted || theirs.status == GrB_INVALID_INDEX);
    default: return false;
    }
}

std::string failure_in(const Report &ours, const Report &theirs) {
    if (*ours.complaint) {
        bool shared = *theirs.complaint && !theirs.crashed;
        return ours.complaint + (shared ? std::string("\n  and in the oracle: ") + theirs.complaint : "");
    }
    bool answered =
        theirs.status != GrB_PANIC && theirs.status != GrB_OUT_OF_MEMORY && !oracle_overlooked(ours, theirs);
    if (ours.fault != Fault::None && answered && ours.status != theirs.status) {
        return "status " + std::to_string(ours.status) + ", the oracle's " + std::to_string(theirs.status);
    }
    return "";
}

void print_tallies(const std::map<std::string, Tally> &tallies) {
    auto row = [](const std::string &name, auto... columns) {
        std::cout << std::left << std::setw(18) << name << std::right;
        ((std::cout << std::setw(16) << columns), ...) << "\n";
    };
    row("family", "cases", "refused", "failed", "oracle wrong", "oracle crashed");
    for (const auto &[name, tally] : tallies) {
        row(name, tally.cases, tally.refused, tally.failed, tally.oracle_wrong, tally.oracle_crashed);
    }
}

uint64_t compare(const Options &options, const std::string &library, const std::string &oracle) {
    Worker ours(library, options, false), theirs(oracle, options, true);
    std::map<std::string, Tally> tallies;
    uint64_t failed = 0, seed = options.seed;
    for (uint64_t done = 0; done < options.cases; done++, seed++) {
        seed = first_wanted(options, seed);
        Report our = ours.report_on(seed), their = theirs.report_on(seed);
        if (!options.replay && (*their.complaint || their.status != our.status)) {
            their = theirs.second_report_on(seed);
        }
        Tally &tally = tallies[family_of(seed).name];
        auto print = [&](const char *title, const std::string &text) {
            std::cout << title << " --replay " << seed << " (" << family_of(seed).name << "): " << text << "\n  "
                      << (our.crashed ? their.call : our.call) << std::endl;
        };
        tally.cases++;
        tally.refused += !our.crashed && our.status < GrB_SUCCESS;
        if (std::string failure = failure_in(our, their); !failure.empty()) {
            failed++;
            if (++tally.failed <= options.show) {
                print("FAILED", failure);
            }
        } else if (*their.complaint || their.status != our.status) {
            uint64_t &count = their.crashed ? tally.oracle_crashed : tally.oracle_wrong;
            if (++count <= options.show && options.show_oracle) {
                print("oracle", *their.complaint ? their.complaint : "status " + std::to_string(their.status));
            }
        }
    }
    print_tallies(tallies);
    std::cout << "differential: " << options.cases - failed << " passed, " << failed << " failed" << std::endl;
    return failed;
}

Options parse(int argc, char **argv) {
    const option known[] = {{"cases", 1, nullptr, 'n'},
                            {"seed", 1, nullptr, 's'},
                            {"only", 1, nullptr, 'o'},
                            {"replay", 1, nullptr, 'r'},
                            {"show", 1, nullptr, 'p'},
                            {"show-oracle", 0, nullptr, 'O'},
                            {}};
    auto number = [] {
        char *end;
        uint64_t value = strtoull(optarg, &end, 10);
        return *optarg && !*end ? value : throw std::runtime_error(std::string(optarg) + " is not a whole number");
    };
    Options options;
    for (int letter; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        switch (letter) {
        case 'n': options.cases = number(); break;
        case 's': options.seed = number(); break;
        case 'p': options.show = number(); break;
        case 'O': options.show_oracle = true; break;
        case 'r': options = {number(), 1, 1, {}, true, true}; break;
        case 'o':
            for (char *name = strtok(optarg, ","); name; name = strtok(nullptr, ",")) {
                options.only.push_back(&family(name));
            }
            break;
        default: throw std::runtime_error(USAGE);
        }
    }
    return argc - optind == 2 ? options : throw std::runtime_error(USAGE);
}

}  // namespace

int main(int argc, char **argv) {
    // Spinning OpenMP threads would take the cores from the other worker.
    setenv("OMP_WAIT_POLICY", "passive", false);
    try {
        Options options = parse(argc, argv);
        return compare(options, argv[optind], argv[optind + 1]) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::runtime_error &error) {
        std::cerr << error.what() << std::endl;
        return 2;
    }
}
