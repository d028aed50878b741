//! One store from a grid of tiles.

use super::rearrange::{push_shifted, without_bitmap};
use crate::algebra::{Type, Value};
use crate::base::{Array, Result, SharedSlice, reserve, threads};
use crate::cpu::assemble::{Contents, Sink, assemble};
use crate::cpu::batch::{broadcast, bytes_of, gather};
use crate::cpu::span::{Cursor, Span, require_walkable, spans};
use crate::storage::{Pattern, Store, View};

/// A store, and where its first place lies in the result.
pub struct Tile<S = Store> {
    pub contents: S,
    pub corner: (u64, u64),
}

/// The tiles have the type `ty`, cover `shape` without overlap, and are in order of their corners.
pub fn concat(mut tiles: Vec<Tile>, ty: Type, shape: (u64, u64)) -> Result<Store> {
    tiles.retain(|tile| tile.contents.nvals > 0);
    let mut views = Vec::new();
    reserve(&mut views, tiles.len())?;
    for tile in &mut tiles {
        tile.contents = without_bitmap(&tile.contents)?;
        views.push(Tile { contents: tile.contents.view()?, corner: tile.corner });
    }
    let nvals = views.iter().fold(0, |sum: u64, tile| sum.saturating_add(tile.contents.nvals));
    match (common_value(&views), nvals == shape.0.saturating_mul(shape.1)) {
        _ if nvals == 0 => Store::empty(ty, shape),
        (Some(value), true) => Store::constant(&value, shape),
        (None, true) => join_complete(&views, ty, shape),
        (Some(value), false) => join_sparse(&views, &Contents::Iso(value), shape),
        (None, false) => join_sparse(&views, &copied(&views, ty), shape),
    }
}

fn common_value(tiles: &[Tile<View>]) -> Option<Value> {
    let value_of = |view: &View| (view.values.iso || view.nvals == 1).then(|| view.values.value(0));
    let first = value_of(&tiles.first()?.contents)?;
    tiles.iter().all(|tile| value_of(&tile.contents).as_ref() == Some(&first)).then_some(first)
}

fn join_complete(tiles: &[Tile<View>], ty: Type, shape: (u64, u64)) -> Result<Store> {
    let places = shape.0.saturating_mul(shape.1);
    require_walkable(places as usize)?;
    let mut values = Array::new((places as usize).saturating_mul(ty.size()))?;
    let shared = SharedSlice::new(&mut values);
    for Tile { contents: view, corner } in tiles {
        threads::for_each_range(view.slots, |slots| {
            for (major, line) in view.lines_in(slots) {
                let first = ((corner.0 + major) * shape.1 + corner.1 + line.minor(line.start)) as usize;
                // SAFETY: each place belongs to one slot of one tile.
                let target = unsafe { shared.part(bytes_of(first..first + line.slots(), ty)) };
                match view.values.iso {
                    true => broadcast(target, view.values.at(0)),
                    false => target.copy_from_slice(&view.values.bytes[bytes_of(line.start..line.end, ty)]),
                }
            }
        });
    }
    Ok(Store::new(ty, shape, places, Pattern::Full, values.into(), false))
}

/// An entry's left slot is its slot in its tile, and its right one is the tile's number.
fn copied<'a>(tiles: &'a [Tile<View>], ty: Type) -> Contents<'a> {
    Contents::computed(ty, move |_| {
        Ok(Box::new(move |batch, out| {
            let mut start = 0;
            for run in batch.right().chunk_by(|tile, next| tile == next) {
                let (values, entries) = (&tiles[run[0]].contents.values, start..start + run.len());
                start = entries.end;
                match values.iso {
                    true => broadcast(&mut out[bytes_of(entries, ty)], values.at(0)),
                    false => {
                        gather(ty.size(), &mut out[bytes_of(entries.clone(), ty)], values.bytes, &batch.left()[entries])
                    }
                }
            }
        }))
    })
}

fn join_sparse(tiles: &[Tile<View>], contents: &Contents, shape: (u64, u64)) -> Result<Store> {
    let total = tiles.iter().fold(0, |sum: usize, tile| sum.saturating_add(tile.contents.slots));
    require_walkable(total)?;
    let quota = total.div_ceil(threads::task_count(4 * total));
    let (mut cuts, mut uncut) = (vec![(0, 0), (u64::MAX, 0)], 0);
    for Tile { contents: view, corner } in tiles {
        let spans = spans(&[view])?;
        for span in &spans {
            if uncut >= quota {
                cuts.push((corner.0 + span.start.0, corner.1 + span.start.1));
                uncut = 0;
            }
            uncut += view.slots / spans.len();
        }
    }
    cuts.sort_unstable();
    assemble(shape, contents, cuts.len() - 1, &|task, sink| {
        let span = cuts[task]..cuts[task + 1];
        let mut first = tiles.partition_point(|tile| tile.corner.0 + tile.contents.majors <= span.start.0);
        let end = tiles.partition_point(|tile| tile.corner.0 <= span.end.0);
        for band in tiles[first..end].chunk_by(|tile, next| tile.corner.0 == next.corner.0) {
            emit_band(sink, band, first, &span);
            first += band.len();
        }
    })
}

/// Gives the entries within `span` of tiles that share their majors, of which the first has the number `first`.
fn emit_band(sink: &mut Sink, band: &[Tile<View>], first: usize, span: &Span) {
    let within = |corner: (u64, u64), (major, minor): (u64, u64)| match major.checked_sub(corner.0) {
        Some(major) => (major, minor.saturating_sub(corner.1)),
        None => (0, 0),
    };
    let mut cursors: Vec<_> = band
        .iter()
        .map(|tile| Cursor::new(&tile.contents, &(within(tile.corner, span.start)..within(tile.corner, span.end))))
        .collect();
    while let Some(major) = cursors.iter().filter_map(Cursor::peek).min() {
        sink.line(band[0].corner.0 + major);
        for ((cursor, tile), number) in cursors.iter_mut().zip(band).zip(first..) {
            push_shifted(sink, cursor.line_at(major), tile.corner.1, number);
        }
    }
}
