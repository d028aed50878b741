// The part of C that one warp sums in registers: ROWS by WARP_COLS, made of atoms.

typedef Atom::Sum Sum;

// Flips the sign bit, which keeps the floating-point units free for the products.
LACUNA_FN float negate_if(bool negate, float x) { return bit_cast<float>(bit_cast<u32>(x) ^ u32(negate) << 31); }
LACUNA_FN double negate_if(bool negate, double x) { return bit_cast<double>(bit_cast<u64>(x) ^ u64(negate) << 63); }

// A lane's share of Atom::DEPTH inner indices by EXTENT rows of A or columns of B.
template <int EXTENT, int ATOM_EXTENT, int COUNT> struct Fragments {
    static constexpr int ATOMS = (EXTENT + ATOM_EXTENT - 1) / ATOM_EXTENT;

    Sum numbers[ATOMS][PARTS][COUNT];

    template <class Slab, class PlaceOf> LACUNA_FN void read(Slab &slab, int first_x, int k, PlaceOf place_of) {
        const Place mine = place_of(lane_id(), 0);
#pragma unroll
        for (int atom = 0; atom < ATOMS; atom++) {
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                Place place = {first_x + mine.x, mine.y};
                Place offset = {atom * ATOM_EXTENT + place_of(0, i).x, k + place_of(0, i).y};
                // Where an atom overhangs it reads the first rows or columns again, and those sums are dropped.
                if ((atom + 1) * ATOM_EXTENT > EXTENT) {
                    place.x = first_x + u32(mine.x + offset.x % EXTENT) % EXTENT;
                    offset.x = 0;
                }
                const Element element = *slab.at(place, offset);
                numbers[atom][0][i] = element.part[0];
                numbers[atom][IMAGINARY][i] = element.part[IMAGINARY];
            }
        }
    }
};

struct Operands {
    Fragments<ROWS, Atom::ROWS, Atom::A_COUNT> a;
    Fragments<WARP_COLS, Atom::COLS, Atom::B_COUNT> b;

    template <class Stage> LACUNA_FN void read(Stage &stage, int first_col, int k) {
        b.read(stage.b, first_col, k, [](int lane, int i) { return Atom::b_place(lane, i); });
        a.read(stage.a, 0, k, [](int lane, int i) { return Atom::a_place(lane, i); });
    }
};

struct Tile {
    static constexpr int DOWN = decltype(Operands::a)::ATOMS, ACROSS = decltype(Operands::b)::ATOMS;

    Sum sums[DOWN][ACROSS][PARTS][Atom::SUM_COUNT] = {};

    LACUNA_FN void add_product(const Operands &operands, bool conjugate_a) {
#pragma unroll
        for (int down = 0; down < DOWN; down++) {
            const auto &a = operands.a.numbers[down];
#pragma unroll
            for (int across = 0; across < ACROSS; across++) {
#pragma unroll
                for (int part = 0; part < PARTS; part++) {
                    Atom::multiply(sums[down][across][part], a[0], operands.b.numbers[across][part]);
                }
            }
#pragma unroll
            for (int part = 0; part < (PARTS == 2 ? 2 : 0); part++) {
                Sum imaginary[Atom::A_COUNT];
#pragma unroll
                for (int i = 0; i < Atom::A_COUNT; i++) {
                    imaginary[i] = negate_if(conjugate_a != (part == 0), a[IMAGINARY][i]);
                }
#pragma unroll
                for (int across = 0; across < ACROSS; across++) {
                    Atom::multiply(sums[down][across][part], imaginary, operands.b.numbers[across][IMAGINARY - part]);
                }
            }
        }
    }

    // Calls visit(row, column, sum) for each of this lane's sums.
    template <class Visit> LACUNA_FN void for_each(Visit visit) const {
#pragma unroll
        for (int down = 0; down < DOWN; down++) {
#pragma unroll
            for (int across = 0; across < ACROSS; across++) {
#pragma unroll
                for (int i = 0; i < Atom::SUM_COUNT; i++) {
                    const Place place = Atom::sum_place(lane_id(), i);
                    const int row = down * Atom::ROWS + place.x, col = across * Atom::COLS + place.y;
                    Number<Sum> sum;
                    sum.part[0] = sums[down][across][0][i];
                    sum.part[IMAGINARY] = sums[down][across][IMAGINARY][i];
                    if ((ROWS % Atom::ROWS == 0 || row < ROWS) && (WARP_COLS % Atom::COLS == 0 || col < WARP_COLS)) {
                        visit(row, col, sum);
                    }
                }
            }
        }
    }
};
