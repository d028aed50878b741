// Jobs done by groups of lanes. Each lane sets one job up, and then the warp shares the jobs out.

// 2^bits neighbouring lanes that work on one job.
struct Group {
    int bits;

    LACUNA_FN int width() const { return 1 << bits; }
    LACUNA_FN int member() const { return lane_id() & (width() - 1); }
    LACUNA_FN bool any(bool vote) const {
        return ballot(vote) & (ALL_LANES >> (LANES - width()) << (lane_id() - member()));
    }
};

constexpr int WARP_BITS = LANES == 64 ? 6 : 5;

// Calls `step(at)` for `at` from `first` below `end`, `stride` apart, until a sum in the group is final.
template <class Step>
LACUNA_FN void step_until_final(Group group, const Sum &sum, Index first, Index end, Index stride, Step step) {
    for (Index at = first; STOPS_EARLY ? any_lane(at < end) : at < end; at += stride) {
        if (at < end) {
            step(at);
        }
        if constexpr (STOPS_EARLY) {
            end = group.any(sum.is_final()) ? 0 : end;
        }
    }
}

// Has groups run `work(job)` for the `own` job of each lane that wants it, and gives that lane the sum.
// A group with nothing to do gets an empty job.
template <class Job, class Work>
LACUNA_FN void share_out(bool wanted, const Job &own, Group group, Sum &own_sum, Work work) {
    const lane_mask owners = ballot(wanted);
    const int jobs = count_lanes(owners), groups = LANES >> group.bits;
    // The jobs move to the lowest lanes, if they are not there already.
    const bool has_gaps = owners & (owners + 1);
    const Job listed = has_gaps ? shuffle(own, nth_bit(owners, lane_id())) : own;
    for (int first = 0; first < jobs; first += groups) {
        const int rank = first + (lane_id() >> group.bits);
        const Job offered = shuffle(listed, rank);
        Sum sum = work(rank < jobs ? offered : Job{});
        if (any_lane(sum.found)) {
            const int turn = count_lanes(owners & lanes_below()) - first, leader = turn * group.width() & (LANES - 1);
            sum = sum_lanes(sum, group.width()).sent([=](auto part) { return shuffle(part, leader); });
            if (wanted && turn >= 0 && turn < groups) {
                own_sum = sum;
            }
        }
    }
}

// Jobs up to these lengths take one lane, or a group of 2^group_bits. Longer ones take the warp.
struct Tiers {
    u32 lane_limit, group_limit;
    int group_bits;
};

// As share_out, with `work(job, group)`, for every job whose length is not 0.
template <class Job, class Work>
LACUNA_FN void share_by_length(Tiers tiers, Index length, const Job &own, Sum &own_sum, Work work) {
    const int own_bits = length <= tiers.lane_limit ? 0 : length <= tiers.group_limit ? tiers.group_bits : WARP_BITS;
    for (lane_mask pending = ballot(length > 0); pending;) {
        const Group group = {shuffle(own_bits, first_lane(pending))};
        const bool wanted = length > 0 && own_bits == group.bits;
        share_out(wanted, own, group, own_sum, [&](const Job &job) { return work(job, group); });
        pending &= ~ballot(wanted);
    }
}
