//! A store's entries as arrays of majors, minors and values.

use super::batch::{Reader, bytes_of, for_each_batch};
use crate::algebra::Type;
use crate::base::{Result, SharedSlice, threads};
use crate::storage::View;

/// Writes the entries, in order, to whichever arrays are given. Each must have room for all of them.
pub fn extract(
    view: &View,
    majors: Option<&mut [u64]>,
    minors: Option<&mut [u64]>,
    values: Option<(&mut [u8], Type)>,
) -> Result<()> {
    let tasks = threads::task_count(view.slots);
    let share = |task| threads::share(view.slots, task, tasks);
    let counts = threads::try_map(tasks, |task| {
        Ok(view
            .present
            .map_or(share(task).len(), |present| present[share(task)].iter().filter(|&&held| held != 0).count()))
    })?;
    let (majors, minors) = (majors.map(SharedSlice::new), minors.map(SharedSlice::new));
    let values = values.map(|(bytes, ty)| (SharedSlice::new(bytes), ty));
    let reader = || Reader::new(view.values.ty, values.map(|(_, ty)| ty));
    threads::try_for_each_with(tasks, reader, |reader, task| {
        let mut next = counts[..task].iter().sum();
        for_each_batch(view, share(task), &mut |batch| {
            let entries = next..next + batch.len();
            next = entries.end;
            // SAFETY: the counts give each task its own positions.
            unsafe {
                majors.inspect(|out| out.part(entries.clone()).copy_from_slice(batch.majors()));
                minors.inspect(|out| out.part(entries.clone()).copy_from_slice(batch.minors()));
                if let Some((out, ty)) = values {
                    out.part(bytes_of(entries, ty)).copy_from_slice(reader.gather(&view.values, batch.left()));
                }
            }
            true
        });
        Ok(())
    })
}
