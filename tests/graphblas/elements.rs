//! Single-element changes, read back between and after them.

use proptest::prelude::*;

use crate::model::{config, entries_of, integer, model};

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn changes_are_seen_at_once_and_leave_copies_alone(
        start in (1..25u64, 1..25u64).prop_flat_map(model),
        steps in proptest::collection::vec((0..8, any::<(u64, u64)>(), 0..3i64), 0..80),
    ) {
        let (matrix, mut expected) = (start.matrix(), start.entries.clone());
        let copy = matrix.duplicate().unwrap();
        for (action, (row, col), value) in steps {
            let (row, col, mut state) = (row % start.shape.0, col % start.shape.1.min(3), matrix.lock());
            match action {
                0..3 => (state.set_element(row, col, &integer(value)).unwrap(), expected.insert((row, col), value)).0,
                3..5 => (state.remove_element(row, col).unwrap(), expected.remove(&(row, col))).0,
                5 => prop_assert_eq!(state.nvals().unwrap(), expected.len() as u64),
                _ => {
                    let entry = state.element(row, col).unwrap().map(|value| value.get::<i64>());
                    prop_assert_eq!(entry, expected.get(&(row, col)).copied());
                }
            }
        }
        prop_assert_eq!(entries_of(&matrix), expected);
        prop_assert_eq!(entries_of(&copy), start.entries);
    }
}
