// The step at every slot of operands whose slots all line up: dense ones, or sparse ones with one pattern.

struct SweepArguments {
    Step step;
    u64 slots;
};

template <int N> LACUNA_FN int update_slots(const Step &step, u64 first) {
    const auto slot = [=](const Operand &operand) { return operand.link == NOWHERE ? ABSENT : first; };
    const Slots slots = {slot(step.old), slot(step.left), slot(step.right), slot(step.mask.entries), first};
    return update<N>(step, slots, POSITIONAL ? first / step.minors : 0, POSITIONAL ? first % step.minors : 0);
}

LACUNA_KERNEL(THREADS) sweep(SweepArguments a) {
    constexpr int N = 4;
    const u64 groups = a.slots / N, leftover = groups * N + global_thread();
    int gained = leftover < a.slots ? update_slots<1>(a.step, leftover) : 0;
    for (u64 group = global_thread(); group < groups; group += global_threads()) {
        gained += update_slots<N>(a.step, group * N);
    }
    if (a.step.tally.counter) {
        a.step.tally.add(gained);
    }
}
