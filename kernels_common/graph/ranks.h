// Flags as words of bits, with a running count for each word.

constexpr int WORD_BITS = 64;

// There is a word for the position after the last, so that it too has a rank.
struct Ranks {
    u64 *words, *before;
    u64 positions;

    LACUNA_FN bool is_kept(u64 position) const { return words[position / WORD_BITS] >> position % WORD_BITS & 1; }

    // How many earlier positions are kept.
    LACUNA_FN u64 rank(u64 position) const {
        const u64 earlier = (u64(1) << position % WORD_BITS) - 1;
        return before[position / WORD_BITS] + count_bits(words[position / WORD_BITS] & earlier);
    }
};
