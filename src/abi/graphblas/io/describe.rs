//! `GxB_fprint` for matrices, vectors and scalars.

use super::{global, name_of};
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::print::Printer;
use crate::abi::graphblas::{GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::base::Result;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::storage::{Format, Orientation};

/// The entries that the short levels show.
const FEW: usize = 30;

fn describe(out: &mut Printer, kind: &str, label: &str, matrix: &Matrix) -> Result<()> {
    let mut state = matrix.lock();
    let (contents, c_name) = (state.settled()?.clone(), state.type_object.c_name());
    let bytes = state.memory_usage(global::is_on(GxB_INCLUDE_READONLY_STATISTICS));
    drop(state);

    let (store, (rows, cols)) = (&contents.store, contents.shape());
    let format = match store.format() {
        Format::Hypersparse => "hypersparse",
        Format::Sparse => "sparse",
        Format::Bitmap => "bitmap",
        Format::Full => "full",
    };
    let order = if contents.orientation == Orientation::ByRow { "row" } else { "col" };
    let type_name = String::from_utf8_lossy(if c_name.is_empty() { b"user-defined" } else { c_name });
    writeln!(out, "\n  {rows}x{cols} GraphBLAS {type_name} {kind}, {format} by {order}")?;
    let entries = match store.nvals {
        0 => "no entries".into(),
        1 => "1 entry".into(),
        u64::MAX => format!("{:e} entries", rows as f64 * cols as f64),
        nvals => format!("{nvals} entries"),
    };
    writeln!(out, "  {label}{}{entries}, memory: {bytes} bytes", if label.is_empty() { "" } else { ", " })?;
    out.given_name(kind, &name_of(&matrix.header))?;
    if let Some(value) = store.iso_value()?.filter(|_| store.nvals > 0) {
        write!(out, "  iso value: ")?;
        out.value(&value)?;
        writeln!(out)?;
    }
    match out.level {
        GxB_SHORT | GxB_SHORT_VERBOSE => entries_of(out, &contents, FEW),
        GxB_COMPLETE | GxB_COMPLETE_VERBOSE.. => entries_of(out, &contents, usize::MAX),
        _ => Ok(()),
    }
}

fn entries_of(out: &mut Printer, contents: &Operand, most: usize) -> Result<()> {
    let (view, base) = (contents.store.view()?, u64::from(global::is_on(GxB_PRINT_1BASED)));
    let lines = (0..if view.nvals == 0 { 0 } else { view.lines }).map(|line| (view.major(line), view.line(line)));
    let entries = lines.flat_map(|(major, line)| line.entries().map(move |(minor, slot)| (major, minor, slot)));
    writeln!(out)?;
    for (major, minor, slot) in entries.take(most) {
        let (row, col) = contents.orientation.order((major + base, minor + base));
        write!(out, "    ({row},{col}) ")?;
        out.value(&view.values.value(slot))?;
        writeln!(out)?;
    }
    writeln!(out, "{}", if view.nvals > most as u64 { "    ...\n" } else { "" })
}

fprint!(GxB_Matrix_fprint, GrB_Matrix, |out, label, matrix| describe(out, "matrix", label, matrix));
fprint!(GxB_Vector_fprint, GrB_Vector, |out, label, vector| describe(out, "vector", label, vector));
fprint!(GxB_Scalar_fprint, GrB_Scalar, |out, label, scalar| describe(out, "scalar", label, scalar));
