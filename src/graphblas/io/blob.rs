//! A matrix as one run of bytes, in SuiteSparse's format (see `docs/graphblas.md`).

use std::ffi::CStr;

use bytemuck::{Pod, Zeroable};

use super::arrays::{Incoming, Outline, Part, Tolerance, buffer_of};
pub use super::codec::Method;
use super::codec::{Packed, Stored, most_blocks};
use super::layout::{Widths, format_of_bit};
use super::release;
use crate::algebra::Type;
use crate::base::{Array, ErrorKind, Result, threads};
use crate::cpu::convert;
use crate::graphblas::format::{ANY_FORMAT, Policy, format_bit};
use crate::graphblas::matrix::{Hints, Matrix};
use crate::graphblas::operand::Operand;
use crate::graphblas::operators::{MAX_NAME_LEN, TypeObject};
use crate::storage::{Format, Orientation, Store, Width};
use crate::{ensure, error, note};

/// The built-in types by their code, which starts at 1. The next code is that of every user-defined type.
const TYPES: [Type; 13] = [
    Type::BOOL,
    Type::INT8,
    Type::UINT8,
    Type::INT16,
    Type::UINT16,
    Type::INT32,
    Type::UINT32,
    Type::INT64,
    Type::UINT64,
    Type::FP32,
    Type::FP64,
    Type::FC32,
    Type::FC64,
];
const USER_CODE: u32 = TYPES.len() as u32 + 1;

/// The integer hints by their code.
const HINTS: [i32; 3] = [0, 32, 64];

/// Older blobs hold no count of a sparse matrix's entries.
const LAST_UNCOUNTED_VERSION: i32 = 7_002_000;
const FIRST_NAMED_VERSION: i32 = 8_001_000;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    size: u64,
    /// From the lowest, four bits each: the type's code, and whether the indices, hyperlist and offsets are 32-bit.
    encoding: u32,
    version: i32,
    minors: u64,
    majors: u64,
    lines: u64,
    occupied_lines: u64,
    nvals: u64,
    type_size: u64,
    /// The bytes of each array before compression.
    lengths: [u64; 5],
    hyper_switch: f32,
    bitmap_switch: f32,
    /// The sparsity control in a byte, then four bits each for the hints of the indices, hyperlist and offsets.
    controls: u32,
    /// 4 times the format's bit, plus 2 if iso, plus 1 if by column.
    layout: u32,
    blocks: [Blocks; 5],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Blocks {
    count: u32,
    method: i32,
}

fn nibble(word: u32, at: u32) -> u32 {
    word >> (4 * at) & 0xf
}

/// A matrix about to be written.
pub struct Draft {
    header: Header,
    store: Store,
    /// Empty unless the type is user-defined.
    type_name: Vec<u8>,
    /// The `GrB_NAME`s of the matrix and of its type.
    names: Vec<u8>,
}

impl Draft {
    pub fn of(matrix: &Matrix) -> Result<Self> {
        let mut state = matrix.lock();
        let Operand { store, orientation } = state.as_shown()?;
        let (type_object, policy, release) = (state.type_object, state.policy, release::current());
        let (widths, hints) =
            if release.is_nine() { (Widths::WIDE, Hints::default()) } else { (state.widths()?, state.hints) };
        drop(state);

        let outline = Outline::of(&store);
        let code = TYPES.iter().position(|&ty| ty == store.ty).map_or(USER_CODE, |at| at as u32 + 1);
        let narrow = |width| u32::from(width == Width::W32);
        let hint = |bits| HINTS.iter().position(|&it| it == bits).unwrap_or(0) as u32;
        let (major_bits, minor_bits) = orientation.order((hints.row_index_bits, hints.column_index_bits));
        let hints = hint(minor_bits) | hint(major_bits) << 4 | hint(hints.offset_bits) << 8;
        let flags = u32::from(store.iso) << 1 | u32::from(orientation == Orientation::ByCol);
        let header = Header {
            size: 0,
            encoding: code | narrow(widths.minors) << 4 | narrow(widths.majors) << 8 | narrow(widths.offsets) << 12,
            version: release.numbers().into_iter().fold(0, |version, number| 1000 * version + number),
            minors: store.minors,
            majors: store.majors,
            lines: outline.lines,
            occupied_lines: match store.is_dense() {
                true if store.minors == 0 => 0,
                true => store.majors,
                false => convert::occupied_lines(&store.view()?)? as u64,
            },
            nvals: store.nvals.min(i64::MAX as u64),
            type_size: store.ty.size() as u64,
            lengths: Part::ALL.map(|part| outline.bytes(part)),
            hyper_switch: policy.hyper_switch,
            bitmap_switch: policy.bitmap_switch,
            controls: u32::from(policy.allowed) | hints << 8,
            layout: u32::from(format_bit(store.format())) << 2 | flags,
            blocks: Zeroable::zeroed(),
        };
        let mut type_name = Vec::from(type_object.c_name());
        type_name.resize(if code == USER_CODE { MAX_NAME_LEN } else { 0 }, 0);
        let names =
            [matrix.header.user_name().unwrap_or_default().to_bytes_with_nul(), &type_object.name(), &[0]].concat();
        Ok(Self { header, store: Store::clone(&store), type_name, names })
    }

    fn size_with(&self, blocks: usize, data: usize) -> usize {
        size_of::<Header>() + self.type_name.len() + blocks * size_of::<u64>() + data + self.names.len()
    }

    /// The most bytes that the blob takes, by any method.
    pub fn size_bound(&self) -> usize {
        let lengths = self.header.lengths.map(|len| len as usize);
        self.size_with(lengths.into_iter().map(most_blocks).sum(), lengths.into_iter().sum())
    }

    /// Writes the blob into the room that `room` gives for its size, and returns that size.
    pub fn write<'a>(mut self, method: Method, room: impl FnOnce(usize) -> Result<&'a mut [u8]>) -> Result<usize> {
        if self.store.format() == Format::Bitmap && !self.store.iso {
            self.store.values = values_without_leftovers(&self.store)?.into();
        }
        let pack = |part| {
            let array = buffer_of(&self.store, part).map_or(Ok(&[][..]), |it| it.host().map(|host| host.as_slice()))?;
            Packed::new(&array[..self.header.lengths[part as usize] as usize], method)
        };
        let arrays = Part::ALL.into_iter().map(pack).collect::<Result<Vec<_>>>()?;
        let ends: Vec<u64> = arrays.iter().flat_map(|array| &array.ends).copied().collect();
        let size = self.size_with(ends.len(), arrays.iter().map(Packed::bytes).sum());
        note!("nvals={} method={method:?} bytes={size}", self.store.nvals);
        let blocks = |at: usize| Blocks { count: arrays[at].ends.len() as u32, method: arrays[at].method.code() };
        let header = Header { size: size as u64, blocks: std::array::from_fn(blocks), ..self.header };

        let mut rest = room(size)?;
        let mut next = |len| rest.split_off_mut(..len).ok_or_else(|| error!(Internal, "a blob outgrew its size"));
        for bytes in [bytemuck::bytes_of(&header), &self.type_name, bytemuck::cast_slice(&ends)] {
            next(bytes.len())?.copy_from_slice(bytes);
        }
        for array in &arrays {
            array.write(next(array.bytes())?);
        }
        next(self.names.len())?.copy_from_slice(&self.names);
        Ok(size)
    }
}

/// A bitmap's empty places hold whatever was in that memory, which must not reach a file.
fn values_without_leftovers(store: &Store) -> Result<Array<u8>> {
    let (view, size) = (store.view()?, store.ty.size());
    let (present, mut values) = (view.present.unwrap_or_default(), Array::workspace(view.values.bytes.len())?);
    threads::for_each_chunk(&mut values, |first, chunk: &mut [u8]| {
        let end = first + chunk.len();
        chunk.copy_from_slice(&view.values.bytes[first..end]);
        for slot in (first / size..end.div_ceil(size)).filter(|&slot| present[slot] == 0) {
            chunk[(slot * size).max(first) - first..((slot + 1) * size).min(end) - first].fill(0);
        }
    });
    Ok(values)
}

/// A blob whose header is sound and whose parts lie within it. Its arrays have not been looked at.
pub struct Blob<'a> {
    header: Header,
    /// `None` for a user-defined type.
    pub builtin_type: Option<Type>,
    pub format: Format,
    pub c_type_name: &'a [u8],
    pub name: &'a CStr,
    pub type_name: &'a CStr,
    arrays: Vec<Stored<'a>>,
}

impl<'a> Blob<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut rest = bytes;
        let mut next = |len: usize| rest.split_off(..len).ok_or_else(|| error!(InvalidObject, "the blob is cut short"));
        let header: Header = bytemuck::pod_read_unaligned(next(size_of::<Header>())?);
        let (size, given) = (header.size, bytes.len());
        ensure!(size == given as u64, InvalidObject, "the blob states a size of {size} bytes, and {given} were given");
        let code = nibble(header.encoding, 0);
        let is_known = (1..=USER_CODE).contains(&code) && header.encoding & !0x111f == 0;
        let format = format_of_bit((header.layout >> 2).into()).filter(|_| is_known);
        let format = format.ok_or_else(|| error!(InvalidObject, "the blob has an unknown type or format"))?;

        let builtin_type = TYPES.get(code as usize - 1).copied();
        let c_type_name = match builtin_type {
            Some(ty) => TypeObject::builtin(ty.code()).c_name(),
            None => next(MAX_NAME_LEN)?[..MAX_NAME_LEN - 1].split(|&byte| byte == 0).next().unwrap_or_default(),
        };
        let tables = header.blocks.map(|blocks| next(blocks.count as usize * size_of::<u64>()));
        let arrays = tables.into_iter().zip(header.blocks).map(|(ends, blocks)| {
            let ends = ends?;
            let data = next(ends.last_chunk().map_or(0, |&end| u64::from_ne_bytes(end) as usize))?;
            Ok(Stored { method: Method::from_code(blocks.method), ends, data })
        });
        let arrays = arrays.collect::<Result<_>>()?;

        let mut names = rest.split_inclusive(|&byte| byte == 0).map(CStr::from_bytes_with_nul);
        let (name, type_name) = match (names.next(), names.next()) {
            _ if header.version < FIRST_NAMED_VERSION => (c"", c""),
            (Some(Ok(name)), Some(Ok(type_name))) => (name, type_name),
            _ => return Err(error!(InvalidObject, "the blob is corrupt: it does not end with two names")),
        };
        Ok(Self { header, builtin_type, format, c_type_name, name, type_name, arrays })
    }

    pub fn orientation(&self) -> Orientation {
        if self.header.layout & 1 == 0 { Orientation::ByRow } else { Orientation::ByCol }
    }

    pub fn is_iso(&self) -> bool {
        self.header.layout & 2 != 0
    }

    pub fn widths(&self) -> Widths {
        let width = |at| if nibble(self.header.encoding, at) == 0 { Width::W64 } else { Width::W32 };
        Widths { minors: width(1), majors: width(2), offsets: width(3) }
    }

    pub fn policy(&self) -> Policy {
        let Header { hyper_switch, bitmap_switch, controls, .. } = self.header;
        let allowed = Some(controls as u8 & ANY_FORMAT).filter(|&set| set != 0).unwrap_or(ANY_FORMAT);
        Policy { allowed, hyper_switch, bitmap_switch }
    }

    pub fn hints(&self) -> Hints {
        let hint = |at| HINTS.get(nibble(self.header.controls, at) as usize).copied().unwrap_or(0);
        let (row_index_bits, column_index_bits) = self.orientation().order((hint(3), hint(2)));
        Hints { row_index_bits, column_index_bits, offset_bits: hint(4), ..Hints::default() }
    }

    /// `expected` is needed for a user-defined type, and must agree with any other.
    fn type_object(&self, expected: Option<&'static TypeObject>) -> Result<&'static TypeObject> {
        let agrees = |object: &&TypeObject| {
            let ty = *object.get();
            let is_same =
                self.builtin_type.map_or(!ty.is_builtin() && object.c_name() == self.c_type_name, |its| its == ty);
            is_same && ty.size() as u64 == self.header.type_size
        };
        expected.or(self.builtin_type.map(|ty| TypeObject::builtin(ty.code()))).filter(agrees).ok_or_else(|| {
            let (name, size) = (String::from_utf8_lossy(self.c_type_name), self.header.type_size);
            error!(DomainMismatch, "the blob holds values of type {name:?} and size {size}; pass that type")
        })
    }

    pub fn to_matrix(&self, expected: Option<&'static TypeObject>) -> Result<Matrix> {
        let type_object = self.type_object(expected)?;
        let store = self.store(*type_object.get()).map_err(|error| match error.kind() {
            ErrorKind::InvalidValue => error!(InvalidObject, "the blob is corrupt: {error}"),
            _ => error,
        })?;
        let matrix = Matrix::holding(type_object, Operand::new(store, self.orientation()));
        matrix.header.set_user_name(Some(self.name));
        let mut state = matrix.lock();
        (state.policy, state.hints) = (self.policy(), self.hints());
        drop(state);
        Ok(matrix)
    }

    fn store(&self, ty: Type) -> Result<Store> {
        let Header { majors, minors, lines, mut nvals, lengths, version, .. } = self.header;
        let (format, iso, widths) = (self.format, self.is_iso(), self.widths());
        if version <= LAST_UNCOUNTED_VERSION && Part::Indices.belongs_to(format) {
            nvals = lengths[Part::Indices as usize] / widths.minors.bytes() as u64;
        }
        let outline = Outline { ty, shape: (majors, minors), format, lines, nvals, iso, widths };
        for (part, (stored, len)) in Part::ALL.into_iter().zip(self.arrays.iter().zip(lengths)) {
            ensure!(len == outline.bytes(part), InvalidValue, "{} cannot have {len} bytes", part.name());
            stored.require_length(len as usize)?;
        }
        let mut incoming = Incoming::new(outline);
        for (part, (stored, len)) in Part::ALL.into_iter().zip(self.arrays.iter().zip(lengths)) {
            if len > 0 {
                incoming.put(part, stored.expand(len as usize)?.into(), len);
            }
        }
        incoming.into_store(Tolerance::NONE)
    }
}
