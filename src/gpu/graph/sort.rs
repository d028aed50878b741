//! A stable radix sort of integer keys, with two arrays that follow them.

use super::launch::{Kernels, THREADS};
use super::prelude::Prelude;
use super::scan::scan;
use super::view::{Column, Integers, Move, allocate};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Program, Source, Stream};
use crate::source;

const DIGIT_BITS: u32 = 8;
const TILE: u64 = 4096;

kernel_struct! {
    struct SortArguments {
        keys: Integers,
        count: u64,
        tiles: u64,
        shift: u64,
        starts: DevicePtr,
        moves: [Move; 3],
    }
}

pub fn program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/scan.h"),
        source!("kernels_common/graph/sort.cu"),
    ];
    Program::new("graph_sort", SOURCES, Prelude::new().define("DIGIT_BITS", DIGIT_BITS).define("TILE", TILE).into())
}

/// New arrays of the `count` keys, none above `largest`, and of their followers, in the order of the keys.
pub fn sort(
    stream: Stream,
    keys: Integers,
    count: u64,
    largest: u64,
    followers: [Column; 2],
) -> Result<[DeviceBuffer; 3]> {
    let kernels = Kernels::load(stream, &program())?;
    let tiles = count.div_ceil(TILE);
    let starts = allocate(stream, (tiles << DIGIT_BITS) + 1, size_of::<u64>())?;
    let sizes = [keys.width().bytes(), followers[0].size, followers[1].size];
    let pass = |sources: [DevicePtr; 3], shift: u32| -> Result<[DeviceBuffer; 3]> {
        let room = |size| allocate(stream, count, size);
        let targets = [room(sizes[0])?, room(sizes[1])?, room(sizes[2])?];
        let arguments = SortArguments {
            keys: Integers::new(sources[0], keys.width()),
            count,
            tiles,
            shift: shift.into(),
            starts: starts.ptr(),
            moves: std::array::from_fn(|at| Column { data: sources[at], size: sizes[at] }.moving_to(&targets[at])),
        };
        kernels.over_blocks("count_digits", tiles, THREADS, &arguments)?;
        scan(stream, starts.ptr(), tiles << DIGIT_BITS)?;
        kernels.over_blocks("move_by_digit", tiles, THREADS, &arguments)?;
        Ok(targets)
    };
    let mut sorted = pass([keys.data, followers[0].data, followers[1].data], 0)?;
    for shift in (DIGIT_BITS..u64::BITS - largest.leading_zeros()).step_by(DIGIT_BITS as usize) {
        sorted = pass(sorted.each_ref().map(DeviceBuffer::ptr), shift)?;
    }
    Ok(sorted)
}
