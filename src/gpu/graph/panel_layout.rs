//! A copy of a sparse matrix whose gathers from a dense vector share cache lines.

use bytemuck::Zeroable;

use super::launch::{Kernels, THREADS};
use super::prelude::Prelude;
use super::scan::scan;
use super::sort::sort;
use super::view::{Column, Integers, StoreView, allocate, into_buffer};
use crate::base::Result;
use crate::device::{DevicePtr, Program, Properties, Source, Stream, Tally, TallyView};
use crate::storage::{Buffer, Store, Width};
use crate::{note, source};

const ENTRIES_PER_SLOT: u64 = 256;
const UNSORTED_BITS: u32 = 7;
const MOST_SLOT_BITS: u32 = 14;
/// A panel's entries must be at most this far apart on average, or they share no cache lines.
const WIDEST_SPACING: u64 = 16;
const SAMPLED_BLOCKS: u64 = 64;

kernel_struct! {
    struct LayoutArguments {
        store: StoreView,
        positions: u64,
        slot_bits: u64,
        tiles_per_panel: u64,
        tiles: u64,
        first_slots: DevicePtr,
        keys: DevicePtr,
        entries: DevicePtr,
        slot_majors: DevicePtr,
        tile_starts: DevicePtr,
    }
}

kernel_struct! {
    struct NearArguments {
        indices: DevicePtr,
        positions: u64,
        tally: TallyView,
    }
}

pub fn program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/tally.h"),
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/panel_layout.cu"),
    ];
    let prelude = Prelude::new().define("ENTRIES_PER_SLOT", ENTRIES_PER_SLOT).define("UNSORTED_BITS", UNSORTED_BITS);
    Program::new("graph_panel_layout", SOURCES, prelude.into())
}

/// A panel has a sum and a bit for each slot.
pub fn shared_bytes(slot_bits: u32, sum_size: usize) -> usize {
    (sum_size << slot_bits) + (1 << slot_bits) / 8
}

/// For the largest panels that this GPU can hold, of any sum that fits an atomic word.
pub fn slot_bits(target: &Properties) -> u32 {
    let fits = |&bits: &u32| shared_bytes(bits, size_of::<u64>()) <= target.shared_bytes_per_block;
    (0..=MOST_SLOT_BITS).rfind(fits).unwrap_or_default()
}

pub struct Layout {
    pub slot_bits: u32,
    pub slots: u64,
    pub tiles_per_panel: u64,
    pub tiles: u64,
    pub entries: Buffer,
    pub slot_majors: Buffer,
    pub tile_starts: Buffer,
    /// In the order of the entries, if they were asked for.
    pub values: Option<Buffer>,
}

impl Layout {
    /// `None` where it would gain nothing. The store, which `view` shows, has 32-bit indices and positions.
    pub fn new(stream: Stream, store: &Store, view: StoreView, with_values: bool) -> Result<Option<Self>> {
        let kernels = Kernels::load(stream, &program())?;
        let (positions, slot_bits) = (store.nvals, slot_bits(stream.gpu().properties()));
        if gathers_nearby(kernels, view, positions)? {
            return Ok(None);
        }
        let first_slots = allocate(stream, view.vectors + 1, size_of::<u64>())?;
        let mut arguments = LayoutArguments {
            store: view,
            positions,
            slot_bits: slot_bits.into(),
            first_slots: first_slots.ptr(),
            ..Zeroable::zeroed()
        };
        kernels.over_items("count_slots", view.vectors, &arguments)?;
        scan(stream, first_slots.ptr(), view.vectors)?;
        let slots: u64 = stream.read(first_slots.ptr().offset(view.vectors as usize * size_of::<u64>()))?;
        let panels = slots.div_ceil(1 << slot_bits);
        if panels * store.minors > WIDEST_SPACING * positions {
            return Ok(None);
        }

        note!("panels={panels}");
        let words = |count| allocate(stream, count, size_of::<u32>());
        let tiles_per_panel = store.minors.div_ceil(1 << (u32::BITS - slot_bits));
        let tiles = panels * tiles_per_panel;
        let (keys, entries, slot_majors, tile_starts) =
            (words(positions)?, words(positions)?, words(slots)?, words(tiles + 1)?);
        (arguments.tiles_per_panel, arguments.tiles) = (tiles_per_panel, tiles);
        (arguments.keys, arguments.entries) = (keys.ptr(), entries.ptr());
        (arguments.slot_majors, arguments.tile_starts) = (slot_majors.ptr(), tile_starts.ptr());
        kernels.over_positions("pack_entries", positions, &arguments)?;

        let largest_key = (tiles << (u32::BITS - slot_bits - UNSORTED_BITS)) - 1;
        let values = if with_values { Column { data: view.values, size: store.ty.size() } } else { Column::NONE };
        let followers = [Column { data: entries.ptr(), size: size_of::<u32>() }, values];
        let [keys, entries, values] =
            sort(stream, Integers::new(keys.ptr(), Width::W32), positions, largest_key, followers)?;
        arguments.keys = keys.ptr();
        kernels.over_items("find_tiles", tiles + 1, &arguments)?;
        Ok(Some(Self {
            slot_bits,
            slots,
            tiles_per_panel,
            tiles,
            entries: into_buffer(entries),
            slot_majors: into_buffer(slot_majors),
            tile_starts: into_buffer(tile_starts),
            values: with_values.then(|| into_buffer(values)),
        }))
    }
}

/// Whether most gathers would find their line in the cache already, as with a mesh or a band.
fn gathers_nearby(kernels: Kernels, view: StoreView, positions: u64) -> Result<bool> {
    let tally = Tally::new(kernels.stream)?;
    let arguments = NearArguments { indices: view.indices.data, positions, tally: tally.view() };
    kernels.over_blocks("count_near", SAMPLED_BLOCKS, THREADS, &arguments)?;
    let samples = SAMPLED_BLOCKS * u64::from(THREADS) / kernels.lanes();
    Ok(2 * tally.wait()?.unsigned_abs() > samples)
}
