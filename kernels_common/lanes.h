// Operations across the LANES lanes of a warp, on any vendor. Every lane of the warp must take part in each.
// Only sync_lanes() orders memory: a shuffle or a ballot does not.

LACUNA_FN int lane_id() { return threadIdx.x % LANES; }
LACUNA_FN int warp_id() { return threadIdx.x / LANES; }

LACUNA_FN lane_mask lanes_below() { return (lane_mask(1) << lane_id()) - 1; }
LACUNA_FN int count_lanes(lane_mask lanes) { return count_bits(lanes); }
// LANES for an empty mask.
LACUNA_FN int first_lane(lane_mask lanes) { return trailing_zeros(lanes); }
LACUNA_FN bool all_lanes(bool vote) { return !any_lane(!vote); }

// Sends a trivially copyable value between lanes a word at a time.
template <u32 (*send)(u32, int), class T> LACUNA_FN T shuffle_words(T value, int route) {
    constexpr int WORDS = (sizeof(T) + 3) / 4;
    u32 words[WORDS] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
        words[word] = send(words[word], route);
    }
    memcpy(&value, words, sizeof(T));
    return value;
}

// The value that `lane` (modulo LANES) holds.
template <class T> LACUNA_FN T shuffle(T value, int lane) { return shuffle_words<shuffle_word>(value, lane); }
template <class T> LACUNA_FN T shuffle_xor(T value, int bits) { return shuffle_words<shuffle_word_xor>(value, bits); }

// The value `distance` lanes below, or this lane's own if there is no such lane.
template <class T> LACUNA_FN T shuffle_up(T value, int distance) {
    return shuffle_words<shuffle_word_up>(value, distance);
}

// The value `distance` lanes above, or this lane's own if there is no such lane.
template <class T> LACUNA_FN T shuffle_down(T value, int distance) {
    return shuffle_words<shuffle_word_down>(value, distance);
}
