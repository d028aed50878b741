//! A store's entries as arrays of majors, minors and values.

use super::batch::{Reader, bytes_of, for_each_batch, pieces};
use super::bits::sum_of_flags;
use crate::algebra::Type;
use crate::base::{Result, SharedSlice, threads};
use crate::storage::{SharedIndices, View};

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
        Ok(view.present.map_or(share(task).len(), |present| sum_of_flags(&present[share(task)]) as usize))
    })?;
    let (majors, minors) = (majors.map(SharedSlice::new), minors.map(SharedSlice::new));
    let values = values.map(|(bytes, ty)| (SharedSlice::new(bytes), ty));
    let reader = || Reader::new(view.values.ty, values.map(|(_, ty)| ty));
    threads::try_for_each_with(tasks, reader, |reader, task| {
        let mut next = counts[..task].iter().sum();
        if let Some(indices) = view.indices {
            // SAFETY: an entry's position is its slot, and the shares of different tasks are disjoint.
            unsafe {
                if let Some(out) = majors {
                    view.lines_in(share(task)).for_each(|(major, line)| out.part(line.start..line.end).fill(major));
                }
                minors.inspect(|&out| SharedIndices::Wide(out).copy(next, indices.part(share(task))));
                for (piece, (out, ty)) in
                    values.into_iter().flat_map(|out| pieces(share(task)).map(move |piece| (piece, out)))
                {
                    out.part(bytes_of(piece.clone(), ty)).copy_from_slice(reader.range(&view.values, piece));
                }
            }
            return Ok(());
        }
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
