// The step at the entries of one sparse pattern, the guide. The other operands are looked up there.

struct FollowArguments {
    Step step;
    StoreView guide;
    // If the guide is a merge: its positions that the smaller operand has, and that operand's that the larger lacks.
    Ranks in_smaller, only_in_smaller;
    u64 positions;
    u32 positions_per_thread, needs_places;
    // BY_PLACE or BY_POSITION.
    Link target;
};

LACUNA_FN u64 slot_of(const FollowArguments &a, const Operand &operand, u64 position, u64 major, u64 minor) {
    switch (operand.link) {
    case NOWHERE:
        return ABSENT;
    case BY_PLACE:
        return major * a.step.minors + minor;
    case BY_SEARCH: {
        const Found found = search(operand.view, major, minor);
        return found.is_there ? found.position : ABSENT;
    }
    case LARGER_OF_MERGE: {
        const u64 smaller = a.in_smaller.rank(position);
        const bool is_missing = a.in_smaller.is_kept(position) && a.only_in_smaller.is_kept(smaller);
        return is_missing ? ABSENT : position - a.only_in_smaller.rank(smaller);
    }
    case SMALLER_OF_MERGE:
        return a.in_smaller.is_kept(position) ? a.in_smaller.rank(position) : ABSENT;
    default:
        return position;
    }
}

LACUNA_KERNEL(THREADS) follow(FollowArguments a) {
    // The prelude may repeat some arguments as constants, which takes the branches on them out of the loop.
    PIN_ARGUMENTS
    const Step &step = a.step;
    int gained = 0;
    for_each_entry(a.guide, a.positions, a.positions_per_thread, a.needs_places, [&](u64 at, u64 major, u64 minor) {
        const auto slot = [&](const Operand &operand) { return slot_of(a, operand, at, major, minor); };
        const u64 target = a.target == BY_PLACE ? major * step.minors + minor : at;
        const Slots slots = {slot(step.old), slot(step.left), slot(step.right), slot(step.mask.entries), target};
        gained += update<1>(step, slots, major, minor);
    });
    if (step.tally.counter) {
        step.tally.add(gained);
    }
}
