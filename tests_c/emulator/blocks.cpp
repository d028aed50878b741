// Runs a grid one block at a time, with a fiber for each thread.
//
// A thread runs alone until it meets others, and a wavefront runs as far as it can before the next starts. Blocks,
// wavefronts and lanes go in changing orders, so code that counts on lockstep or lacks a barrier gets wrong values.
#include <algorithm>
#include <random>

#include "emulator.h"

namespace emulator {
namespace {

constexpr size_t STACK_BYTES = 256 * 1024;

enum class State { ready, at_lane_operation, at_barrier, finished };

struct Thread {
    Fiber fiber;
    State state;
    const char *operation;
    const void *frame;
    // A hash of the call path, the same for threads that wait at the same place.
    uintptr_t place;
};

struct Wavefront {
    // A lane may reach the next operation while others have yet to read the result of this one.
    Meeting meetings[2];
    int turn;
};

thread_local const Launch *launch_on_this_thread;
const Launch *launch;
Machine *machine;
unsigned width;
Thread threads[MAX_BLOCK_THREADS];
Wavefront wavefronts[MAX_BLOCK_THREADS / 32];
Thread *running;
Fiber scheduler;
std::minstd_rand order_source(setting("SEED", 1));

// One of the rotations of 0..count, forwards or backwards.
class Order {
  public:
    explicit Order(uint64_t count) : count(count), first(order_source() % count), backwards(order_source() & 256) {}

    uint64_t operator[](uint64_t step) const {
        const uint64_t position = first + step < count ? first + step : first + step - count;
        return backwards ? count - 1 - position : position;
    }

  private:
    uint64_t count, first;
    bool backwards;
};

unsigned char *stack_of(unsigned thread) {
    static unsigned char *const stacks = [] {
        unsigned char *all = reserve(MAX_BLOCK_THREADS * STACK_BYTES);
        for (size_t each = 0; each < MAX_BLOCK_THREADS; each++) {
            set_access(all + each * STACK_BYTES + PAGE_BYTES, STACK_BYTES - PAGE_BYTES, true);
        }
        return all;
    }();
    return stacks + thread * STACK_BYTES;
}

// Ends at a page that cannot be touched.
unsigned char *dynamic_shared(size_t bytes) {
    static unsigned char *const end = [] {
        unsigned char *start = reserve(3 * SHARED_BYTES_LIMIT) + SHARED_BYTES_LIMIT;
        set_access(start, SHARED_BYTES_LIMIT, true);
        return start + SHARED_BYTES_LIMIT;
    }();
    return end - round_up(bytes, 16);
}

template <class Visit> void walk_frames(const void *frame, Visit visit) {
    const unsigned char *stack = stack_of(running - threads);
    while (frame >= stack + PAGE_BYTES && frame < stack + STACK_BYTES) {
        const void *const *saved = static_cast<const void *const *>(frame);
        visit(reinterpret_cast<uintptr_t>(saved[1]));
        frame = saved[0] > frame ? saved[0] : nullptr;
    }
}

void wait_in(State state, const char *operation, const void *frame) {
    *running = {{}, state, operation, frame, 0};
    walk_frames(frame, [](uintptr_t address) { running->place = running->place * 1000003 + address; });
    switch_fiber(&running->fiber, &scheduler);
}

const Meeting *meet_lanes(const char *operation, Offer offer) {
    Wavefront &wavefront = wavefronts[machine->thread.x / width];
    Meeting &meeting = wavefront.meetings[wavefront.turn];
    meeting.offers[machine->thread.x % width] = offer;
    wait_in(State::at_lane_operation, operation, __builtin_frame_address(0));
    asm volatile("" : : : "memory");
    return &meeting;
}

void meet_block() {
    wait_in(State::at_barrier, "block barrier", __builtin_frame_address(0));
    // A tail call would overwrite the frame.
    asm volatile("" : : : "memory");
}

void let_others_run() { wait_in(State::ready, "", nullptr); }

void thread_main() {
    launch->function->kernel->run(launch->argument.data());
    wait_in(State::finished, "end of the kernel", nullptr);
}

void select(Thread &thread) {
    running = &thread;
    machine->thread = {unsigned(&thread - threads), 0, 0};
}

// If any of these threads waits in `state`, all must, and at one place. Lets them go on, and says whether it did.
bool release(Thread *first, Thread *end, State state) {
    Thread *waiting = std::find_if(first, end, [=](const Thread &thread) { return thread.state == state; });
    if (waiting == end) {
        return false;
    }
    for (Thread *other = first; other < end; other++) {
        if (other->state != state || other->place != waiting->place) {
            select(*waiting);
            fatal("not all threads reach this %s: thread %td is at %s %s", waiting->operation, other - threads,
                  other->state == state ? "another" : "the", other->operation);
        }
    }
    std::for_each(first, end, [](Thread &thread) { thread.state = State::ready; });
    return true;
}

// Runs a wavefront to its end or a block barrier. Returns false if it gave way to the others before that.
bool advance(unsigned number) {
    Thread *const lanes = threads + number * width;
    const unsigned count = std::min(width, launch->threads - number * width);
    while (true) {
        bool gave_way = false;
        const Order order(count);
        for (unsigned step = 0; step < count; step++) {
            if (Thread &thread = lanes[order[step]]; thread.state == State::ready) {
                select(thread);
                switch_fiber(&scheduler, &thread.fiber);
                gave_way |= thread.state == State::ready;
            }
        }
        if (gave_way || !release(lanes, lanes + count, State::at_lane_operation)) {
            return !gave_way;
        }
        Wavefront &wavefront = wavefronts[number];
        Meeting &meeting = wavefront.meetings[wavefront.turn];
        meeting.votes = 0;
        for (unsigned lane = 0; lane < count; lane++) {
            meeting.votes |= uint64_t(meeting.offers[lane].word != 0) << lane;
        }
        wavefront.turn ^= 1;
    }
}

// A program's kernels keep their variables side by side here, so only those that the block wrote are counted.
void check_shared_limit() {
    const std::vector<Span> &variables = launch->function->module->shared_variables;
    size_t declared = launch->shared_bytes, used = launch->shared_bytes;
    for (const Span &variable : variables) {
        declared += variable.bytes;
    }
    for (const Span &variable : variables) {
        used += declared > SHARED_BYTES_LIMIT && !is_poison(variable.start, variable.bytes) ? variable.bytes : 0;
    }
    if (used > SHARED_BYTES_LIMIT) {
        fatal("the block uses %zu bytes of shared memory, and the limit is %zu", used, SHARED_BYTES_LIMIT);
    }
}

void run_block() {
    for (const Span &variable : launch->function->module->shared_variables) {
        poison(variable.start, variable.bytes);
    }
    poison(machine->dynamic_shared, round_up(launch->shared_bytes, 16));
    for (unsigned thread = 0; thread < launch->threads; thread++) {
        // Staggered, or all the stacks would fight over a few cache sets.
        unsigned char *top = stack_of(thread) + STACK_BYTES - thread % 256 * 320;
        threads[thread] = {new_fiber(top, thread_main), State::ready, "", nullptr, 0};
    }
    const unsigned count = (launch->threads + width - 1) / width;
    bool all_stopped;
    do {
        all_stopped = true;
        const Order order(count);
        for (unsigned step = 0; step < count; step++) {
            all_stopped &= advance(order[step]);
        }
    } while (!all_stopped || release(threads, threads + launch->threads, State::at_barrier));
    running = nullptr;
    check_shared_limit();
}

} // namespace

void run_grid(const Launch &next) {
    const Index grid = next.grid;
    launch_on_this_thread = launch = &next;
    width = lanes();
    machine = next.function->module->machine;
    *machine = {{},         {},         {next.threads, 1, 1}, grid, dynamic_shared(next.shared_bytes),
                meet_lanes, meet_block, let_others_run};
    with_device_memory([&] {
        const uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
        const Order order(blocks);
        for (uint64_t step = 0; step < blocks; step++) {
            const uint64_t block = order[step];
            machine->block = {unsigned(block % grid.x), unsigned(block / grid.x % grid.y),
                              unsigned(block / grid.x / grid.y)};
            run_block();
        }
    });
    launch_on_this_thread = nullptr;
}

const Launch *running_launch() { return launch_on_this_thread; }

std::vector<uintptr_t> call_path(const void *frame) {
    std::vector<uintptr_t> path;
    if (running) {
        walk_frames(frame ? frame : running->frame, [&](uintptr_t address) { path.push_back(address); });
    }
    return path;
}

} // namespace emulator
