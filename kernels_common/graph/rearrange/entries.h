// A list of entries, one array for each coordinate. Mirrors src/gpu/graph/rearrange/entries.rs.

// A null array is neither written nor compared.
struct Places {
    Integers majors, minors;

    LACUNA_FN void set(u64 at, u64 major, u64 minor) const {
        if (majors.data) {
            majors.set(at, major);
        }
        if (minors.data) {
            minors.set(at, minor);
        }
    }

    LACUNA_FN bool differ(u64 first, u64 second) const {
        return (majors.data && majors[first] != majors[second]) || (minors.data && minors[first] != minors[second]);
    }
};
