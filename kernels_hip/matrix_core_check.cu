// One wavefront multiplies two small matrices with the Atom, for the host to compare with the known product.

// Row-major: a is ROWS by `depth`, b is `depth` by COLS.
struct KnownProduct {
    const double *a, *b;
    double *product;
    i64 depth;
};

LACUNA_KERNEL(LANES) matrix_core_check(KnownProduct known) {
    const int lane = lane_id();
    const Place in_a = Atom::a_place(lane, 0), in_b = Atom::b_place(lane, 0);
    Atom::Sum sums[Atom::SUM_COUNT] = {};
    for (int k = 0; k < known.depth; k += Atom::DEPTH) {
        const Atom::Sum a[] = {Atom::Sum(known.a[in_a.x * known.depth + k + in_a.y])};
        const Atom::Sum b[] = {Atom::Sum(known.b[(k + in_b.y) * Atom::COLS + in_b.x])};
        Atom::multiply(sums, a, b);
    }
    for (int i = 0; i < Atom::SUM_COUNT; i++) {
        const Place place = Atom::sum_place(lane, i);
        known.product[place.x * Atom::COLS + place.y] = sums[i];
    }
}
