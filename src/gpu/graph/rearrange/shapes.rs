//! Operations that keep every entry: transposing, reshaping, growing, joining tiles, and making a diagonal matrix.

use super::super::entrywise::{Picks, embed, to_format};
use super::super::view::{Column, Resident};
use super::entries::{Entries, Field, Placing, moved_bytes, sorted, without_bitmap};
use crate::algebra::{Type, Value};
use crate::base::{Result, reserve};
use crate::device::Stream;
use crate::storage::{Format, Store};
use crate::{ensure, note};

/// By a stable sort of a sparse or hypersparse store's entries on their minors. Takes user-defined types too.
pub fn transpose(stream: Stream, store: &Store) -> Result<Store> {
    ensure!(!store.is_dense(), NotImplemented, "bitmap and full matrices have a transpose of their own");
    let (shape, count) = ((store.minors, store.majors), store.nvals);
    if count == 0 {
        return Store::empty(store.ty, shape);
    }
    note!("kernel=transpose");
    let arrays = Resident::new(stream, store, !store.iso)?;
    let view = arrays.view;
    // The sort reads the minors and values where they are.
    let (majors, minors, values) =
        (Field::of_integers(stream, count, shape.1)?, Field::none(stream)?, Field::none(stream)?);
    let listed = Entries { shape: store.shape(), count, majors, minors, values };
    listed.list(view, count, Placing::Shifted((0, 0), 0))?;
    let followers = [listed.majors.column(), Column { data: view.values, size: moved_bytes(store) }];
    let [majors, minors, values] = sorted(stream, view.indices, count, shape.0 - 1, followers)?;
    Entries { shape, count, majors, minors, values }.into_sparse_store(store)
}

/// For a placing that leaves the entries in order, so that they keep their array of values.
fn with_new_places(stream: Stream, store: &Store, shape: (u64, u64), placing: Placing) -> Result<Store> {
    let store = without_bitmap(stream, store)?;
    let entries = Entries::new(stream, shape, store.nvals, 0)?;
    entries.list(Resident::new(stream, &store, false)?.view, store.nvals, placing)?;
    entries.into_store(&store)
}

/// The same sequence of places, cut into lines of another length. The store must have an entry.
pub fn reshape(stream: Stream, store: &Store, shape: (u64, u64)) -> Result<Store> {
    note!("kernel=reshape");
    with_new_places(stream, store, shape, Placing::Reshaped)
}

/// The square store with a one-line store, which must have an entry, on the diagonal that starts at `corner`.
pub fn onto_diagonal(stream: Stream, vector: &Store, corner: (u64, u64)) -> Result<Store> {
    note!("kernel=onto_diagonal");
    let side = vector.minors + corner.0 + corner.1;
    with_new_places(stream, vector, (side, side), Placing::OnDiagonal(corner))
}

/// The same entries, of which there must be some, in a larger store that is sparse or hypersparse as `format` says.
pub fn grow(stream: Stream, store: &Store, shape: (u64, u64), format: Format) -> Result<Store> {
    let all = |len| Picks::Stride { first: 0, step: 1, len };
    let grown = embed(stream, &to_format(stream, store, format)?, (all(store.majors), all(store.minors)), shape)?;
    to_format(stream, &grown, format)
}

/// The tiles have the type `ty` and an entry each, come with their corners, and are in the order of those.
pub fn concat(stream: Stream, tiles: &[(&Store, (u64, u64))], ty: Type, shape: (u64, u64)) -> Result<Store> {
    note!("kernel=concat");
    let mut stores = Vec::new();
    reserve(&mut stores, tiles.len())?;
    for (tile, _) in tiles {
        stores.push(without_bitmap(stream, tile)?);
    }
    let count = stores.iter().fold(0, |sum: u64, tile| sum.saturating_add(tile.nvals));
    let is_complete = count == shape.0.saturating_mul(shape.1);
    let model =
        common_value(&stores)?.map_or_else(|| Store::empty(ty, shape), |value| Store::constant(&value, shape))?;
    let entries = match is_complete {
        true if model.iso => return Ok(model),
        true => {
            let values = Field::new(stream, count, ty.size())?;
            Entries { shape, count, majors: Field::none(stream)?, minors: Field::none(stream)?, values }
        }
        false => Entries::new(stream, shape, count, moved_bytes(&model))?,
    };
    let mut listed = 0;
    for (tile, &(_, corner)) in stores.iter().zip(tiles) {
        let placing = if is_complete { Placing::InFullStore(corner) } else { Placing::Shifted(corner, listed) };
        entries.list(Resident::new(stream, tile, !model.iso)?.view, tile.nvals, placing)?;
        listed += tile.nvals;
    }
    let interleaves = !is_complete && tiles.windows(2).any(|pair| pair[0].1.0 == pair[1].1.0);
    entries.sorted_by_major(if interleaves { shape.0 - 1 } else { 0 })?.into_store(&model)
}

/// The value of every entry of every tile, where that is known without a search.
fn common_value(tiles: &[Store]) -> Result<Option<Value>> {
    if !tiles.iter().all(|tile| tile.iso || tile.nvals == 1) {
        return Ok(None);
    }
    let mut common = None;
    for tile in tiles {
        let value = Value::from_bytes(tile.ty, &tile.values.host()?.as_slice()[..tile.ty.size()]);
        if *common.get_or_insert_with(|| value.clone()) != value {
            return Ok(None);
        }
    }
    Ok(common)
}
