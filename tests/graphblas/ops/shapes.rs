use lacuna::algebra::{BinaryOp, BinaryOpcode, Type};
use lacuna::base::threads::force_task_count;
use lacuna::graphblas::matrix::Matrix;
use lacuna::graphblas::ops::shapes::{extract_diagonal, new_diagonal_matrix, reshaped_copy, resize};
use lacuna::graphblas::ops::sort::sort;
use lacuna::graphblas::ops::tiles::{concat, split};
use lacuna::storage::Orientation;
use proptest::prelude::*;

use crate::model::{Entries, Model, any_model, config, entries_of};

fn orientation() -> impl Strategy<Value = Orientation> {
    proptest::sample::select(&[Orientation::ByRow, Orientation::ByCol][..])
}

/// The entries at the places that `to` gives them.
fn moved(entries: &Entries, to: impl Fn((u64, u64)) -> Option<(u64, u64)>) -> Entries {
    entries.iter().filter_map(|(&place, &value)| Some((to(place)?, value))).collect()
}

/// The starts and sizes of the parts of `0..len` that the cuts, taken modulo `len + 1`, leave.
fn parts(len: u64, cuts: &[u64]) -> (Vec<u64>, Vec<u64>) {
    let mut bounds: Vec<u64> = cuts.iter().map(|cut| cut % (len + 1)).chain([0, len]).collect();
    bounds.sort_unstable();
    bounds.windows(2).map(|pair| (pair[0], pair[1] - pair[0])).unzip()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn resizing_keeps_what_fits(a in any_model(), shape in (0..20u64, 0..50u64), huge: bool, tasks in 0..6usize) {
        force_task_count(tasks);
        let (a, shape) = if huge { (a.spread(1 << 54), (shape.0 << 54, shape.1 << 54)) } else { (a, shape) };
        let expected = moved(&a.entries, |at| (at.0 < shape.0 && at.1 < shape.1).then_some(at));
        let matrix = a.matrix();
        resize(&matrix, shape).unwrap();
        prop_assert_eq!((matrix.shape(), entries_of(&matrix)), (shape, expected));
    }

    #[test]
    fn reshaping_keeps_the_order(a in any_model(), order in orientation(), least in 1..30u64, tasks in 0..6usize) {
        force_task_count(tasks);
        let places = a.shape.0 * a.shape.1;
        let length = (least..=places).find(|length| places % length == 0).unwrap_or(1);
        let expected = moved(&a.entries, |place| {
            let (major, minor) = order.order(place);
            let rank = major * order.order(a.shape).1 + minor;
            Some(order.order((rank / length, rank % length)))
        });
        let reshaped = reshaped_copy(&a.matrix(), order, order.order((places / length, length))).unwrap();
        prop_assert_eq!(entries_of(&reshaped), expected);
    }

    #[test]
    fn diagonals_are_taken_and_laid(a in any_model(), k in -12..40i64, tasks in 0..6usize) {
        force_task_count(tasks);
        let corner = ((-k).max(0) as u64, k.max(0) as u64);
        let len = a.shape.0.saturating_sub(corner.0).min(a.shape.1.saturating_sub(corner.1));
        let on_diagonal = moved(&a.entries, |(row, col)| (col as i64 - row as i64 == k).then_some((row, col)));
        let vector = Model { shape: (len, 1), orientation: Orientation::ByCol, ..a.clone() }.empty_matrix();
        extract_diagonal(&vector, &a.matrix(), k).unwrap();
        prop_assert_eq!(entries_of(&vector), moved(&on_diagonal, |(row, _)| Some((row - corner.0, 0))));
        prop_assert_eq!(entries_of(&new_diagonal_matrix(&vector, k).unwrap()), on_diagonal);
    }

    #[test]
    fn tiles_are_cut_and_joined(
        a in any_model(),
        cuts in [proptest::collection::vec(any::<u64>(), 0..4), proptest::collection::vec(any::<u64>(), 0..4)],
        orientation in orientation(),
        huge: bool,
        tasks in 0..6usize,
    ) {
        force_task_count(tasks);
        let a = a.spread(if huge { 1 << 54 } else { 1 });
        let ((tops, heights), (lefts, widths)) = (parts(a.shape.0, &cuts[0]), parts(a.shape.1, &cuts[1]));
        let tiles = split(&a.matrix(), &heights, &widths).unwrap();
        for (at, tile) in tiles.iter().enumerate() {
            let (top, left, shape) = (tops[at / lefts.len()], lefts[at % lefts.len()], tile.shape());
            let within = |(row, col): (u64, u64)| Some((row.checked_sub(top)?, col.checked_sub(left)?));
            let expected = moved(&a.entries, |at| within(at).filter(|at| at.0 < shape.0 && at.1 < shape.1));
            prop_assert_eq!(entries_of(tile), expected);
        }
        let joined = Model { orientation, ty: Type::INT64, ..a.clone() }.empty_matrix();
        concat(&joined, &tiles.iter().collect::<Vec<&Matrix>>(), lefts.len()).unwrap();
        prop_assert_eq!(entries_of(&joined), a.entries);
    }

    #[test]
    fn lines_are_sorted_stably(a in any_model(), lines in orientation(), kind in 0..3usize, tasks in 0..6usize) {
        force_task_count(tasks);
        // On booleans, "x and not y" is no built-in order, so it takes the general path.
        let op = [BinaryOpcode::Lt, BinaryOpcode::Gt, BinaryOpcode::Isgt][kind];
        let op = BinaryOp::builtin(op, if kind == 2 { Type::BOOL } else { a.ty }).unwrap();
        let key = |value: i64| [value, -value, i64::from(value == 0)][kind];
        let mut entries: Vec<_> = a.entries.iter().map(|(&place, &value)| (lines.order(place), value)).collect();
        entries.sort_by_key(|&((major, minor), value)| (major, key(value), minor));
        let (mut values, mut minors) = (Entries::new(), Entries::new());
        for line in entries.chunk_by(|one, next| one.0.0 == next.0.0) {
            for (rank, &((major, minor), value)) in (0..).zip(line) {
                values.insert(lines.order((major, rank)), value);
                minors.insert(lines.order((major, rank)), minor as i64);
            }
        }
        let (matrix, permutation) = (a.matrix(), Model { ty: Type::INT32, ..a.clone() }.empty_matrix());
        sort(Some(&matrix), Some(&permutation), &op, &matrix, lines).unwrap();
        prop_assert_eq!((entries_of(&matrix), entries_of(&permutation)), (values, minors));
    }
}
