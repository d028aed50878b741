//! The kernels' source, specialised for a product.

use std::fmt::Write as _;
use std::ptr::null_mut;

use super::shape::{Atom, Kernel, Shape, copies_asynchronously};
use crate::device::{Program, Properties, Source};
use crate::source;
use crate::storage::bell::{Blocked, Borrowed, Dense, Factor, Layout, Lines, Order, Product, ValueType};

pub const PREPARE_THREADS: usize = 256;
pub const PACK_TILE: usize = 32;

// Statics, because programs are told apart by the addresses of their sources.
static PRODUCT: Source = source!("kernels_common/bell_product.h");
static WALK: Source = source!("kernels_common/bell_walk.h");
static PREPARE: [Source; 2] = [PRODUCT, source!("kernels_common/bell_prepare.cu")];
static DIRECT: [Source; 3] = [PRODUCT, WALK, source!("kernels_common/bell_direct.cu")];

static PLAIN_ATOM: Source = source!("kernels_common/bell_atom.h");
static PLAIN_COPY: Source = source!("kernels_common/bell_copy.h");
static ASYNC_COPY: Source = source!("kernels_cuda/bell_copy.h");
static PLAIN: [Source; 7] = staged_sources(PLAIN_ATOM, PLAIN_COPY);
static PLAIN_ASYNC: [Source; 7] = staged_sources(PLAIN_ATOM, ASYNC_COPY);
static TENSOR: [Source; 7] = staged_sources(source!("kernels_cuda/bell_atom.h"), ASYNC_COPY);
static MFMA: [Source; 7] = staged_sources(source!("kernels_hip/bell_atom.h"), PLAIN_COPY);

const fn staged_sources(atom: Source, copy: Source) -> [Source; 7] {
    let (slab, tile) = (source!("kernels_common/bell_slab.h"), source!("kernels_common/bell_tile.h"));
    [PRODUCT, WALK, atom, copy, slab, tile, source!("kernels_common/bell_staged.cu")]
}

fn prelude<'a>(ty: ValueType, constants: impl IntoIterator<Item = &'a (&'a str, usize)>) -> String {
    let real = if ty.double { "double" } else { "float" };
    let mut text = format!("typedef {real} Real;\nconstexpr int PARTS = {}", ty.parts());
    for (name, value) in constants {
        // Writing to a string cannot fail.
        let _ = write!(text, ", {name} = {value}");
    }
    text + ";"
}

pub fn prepare(ty: ValueType) -> Program {
    Program::new("bell_prepare", &PREPARE, prelude(ty, &[("THREADS", PREPARE_THREADS), ("PACK_TILE", PACK_TILE)]))
}

pub fn multiply(product: &Product, shape: &Shape, target: &Properties) -> Program {
    let common = [
        ("BLOCK", product.a.block),
        ("THREADS", shape.threads),
        ("RESIDENT", shape.resident),
        ("ROWS", shape.rows),
        ("DEPTH", shape.depth),
        ("A_ALONG_K", shape.a.along_k.into()),
        ("A_VECTOR", shape.a.vector),
        ("B_ALONG_K", shape.b.along_k.into()),
        ("B_VECTOR", shape.b.vector),
    ];
    let (name, sources, own): (_, &[Source], _) = match shape.kernel {
        Kernel::Staged(staged) => (
            "bell_staged",
            match staged.atom {
                Atom::Plain if copies_asynchronously(target) => &PLAIN_ASYNC,
                Atom::Plain => &PLAIN,
                Atom::Tensor => &TENSOR,
                Atom::Mfma => &MFMA,
            },
            [
                ("WARP_COLS", staged.warp_cols),
                ("STAGES", staged.stages),
                ("LIST", staged.list),
                ("A_LENGTH", staged.a_length),
                ("B_LENGTH", staged.b_length),
                ("SHARED_BYTES", staged.shared_bytes),
            ],
        ),
        Kernel::Direct(direct) => (
            "bell_direct",
            &DIRECT,
            [
                ("INDEXING", direct.indexing as usize),
                ("COLS", direct.cols),
                ("COL_LANES", direct.col_lanes),
                ("SPLIT", direct.split),
                ("SPLIT_FIRST", direct.split_first.into()),
                ("UNROLL", direct.unroll),
            ],
        ),
    };
    Program::new(name, sources, prelude(product.ty, common.iter().chain(&own)))
}

/// A spread of types, blocks, widths and orders, for the compile matrix.
pub fn samples(target: &Properties) -> Vec<Program> {
    use Order::{ByColumns, ByRows};
    let cases = [
        (ValueType::F32, 4, 512, ByRows),
        (ValueType::F32, 33, 7, ByColumns),
        (ValueType::F32, 32, 512, ByRows),
        (ValueType::F64, 5, 1, ByColumns),
        (ValueType::F64, 64, 512, ByColumns),
        (ValueType::C32, 16, 100, ByRows),
        (ValueType::C64, 3, 8, ByRows),
        (ValueType::C64, 8, 512, ByRows),
    ];
    let best = Atom::best(target, target.offers_matrix_cores());
    let mut programs = vec![prepare(ValueType::F32), prepare(ValueType::C64)];
    for (number, (ty, block, n, order)) in cases.into_iter().enumerate() {
        // The plain atom is the fallback on every GPU.
        let atom = if number == 1 { Atom::Plain } else { best };
        let product = sample(ty, block, n, order);
        programs.push(multiply(&product, &Shape::choose(&product, target, atom), target));
    }
    programs
}

/// A product of a typical size, without arrays.
fn sample(ty: ValueType, block: usize, n: usize, order: Order) -> Product {
    let (size, nowhere, one) = (16384 / block * block, Borrowed(null_mut()), Factor::Known(1.0.into()));
    let a = Blocked {
        rows: size,
        cols: size,
        block,
        slots: size / block / 20,
        batches: 1,
        layout: Layout::BySlots(order),
        wide_indices: ty.double,
        base: 0,
        indices: nowhere,
        values: nowhere,
    };
    let lines = Lines { order, pitch: if order == Order::ByRows { n } else { size } };
    let b = Dense { rows: size, cols: n, lines, batches: 1, batch_stride: 0, values: nowhere };
    Product { ty, a, transpose_a: false, conjugate_a: false, b, conjugate_b: false, c: b, alpha: one, beta: one }
}
