use lacuna::graphblas::ops::extract::extract;
use lacuna::graphblas::ops::lists::IndexList;
use proptest::prelude::*;

use crate::model::{Entries, config, destination, model};

/// An index list, with the indices that it stands for.
#[derive(Clone, Debug)]
pub struct List {
    pub indices: Vec<u64>,
    /// The step, and whether it goes backwards, for a list that is given as a stride.
    stride: Option<(u64, bool)>,
}

impl List {
    pub fn single(index: u64) -> Self {
        Self { indices: vec![index], stride: None }
    }

    pub fn count(&self) -> u64 {
        self.indices.len() as u64
    }

    pub fn argument(&self) -> IndexList<'_> {
        match (self.stride, self.indices.first(), self.indices.last()) {
            (Some((step, backwards)), Some(&first), Some(&last)) => IndexList::stride(first, last, step, backwards),
            _ => IndexList::Array(&self.indices),
        }
    }

    pub fn spread(&self, factor: u64) -> Self {
        let indices = self.indices.iter().map(|index| index * factor).collect();
        Self { indices, stride: self.stride.map(|(step, backwards)| (step * factor, backwards)) }
    }
}

/// All indices below `limit`, a stride, a rising list, a permutation, or a list with duplicates.
pub fn list(limit: u64) -> impl Strategy<Value = List> {
    let explicit = |indices| List { indices, stride: None };
    let every: Vec<u64> = (0..limit).collect();
    let strides = (0..limit, 0..limit, 1..4u64, any::<bool>()).prop_map(|(one, other, step, backwards)| {
        let mut indices: Vec<u64> = (one.min(other)..=one.max(other)).step_by(step as usize).collect();
        if backwards {
            indices.reverse();
        }
        List { indices, stride: Some((step, backwards)) }
    });
    prop_oneof![
        Just(List { indices: every.clone(), stride: Some((1, false)) }),
        strides,
        proptest::sample::subsequence(every.clone(), 0..=limit as usize).prop_map(explicit),
        Just(every).prop_shuffle().prop_map(explicit),
        proptest::collection::vec(0..limit, 0..limit as usize + 3).prop_map(explicit),
    ]
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn submatrices_are_extracted(
        (a, rows, cols, to) in (1..12u64, 1..60u64)
            .prop_flat_map(|(m, n)| (model((m, n)), list(m), list(n)))
            .prop_flat_map(|(a, rows, cols)| {
                let to = destination((rows.count(), cols.count()));
                (Just(a), Just(rows), Just(cols), to)
            }),
        huge: bool,
    ) {
        let mut result = Entries::new();
        for (s, &row) in (0..).zip(&rows.indices) {
            for (t, &col) in (0..).zip(&cols.indices) {
                result.extend(a.entries.get(&(row, col)).map(|&value| ((s, t), value)));
            }
        }
        let factor = if huge { 1 << 50 } else { 1 };
        let (a, rows, cols) = (a.spread(factor), rows.spread(factor), cols.spread(factor));
        let got = to.run(|target| extract(target, &a.matrix(), &rows.argument(), &cols.argument()).unwrap());
        prop_assert_eq!(got, to.expected(&result));
    }
}
