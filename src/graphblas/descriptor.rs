//! Descriptors: the options of one call.

use parking_lot::Mutex;

use super::header::{Header, Kind, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub replace: bool,
    pub complement: bool,
    pub structural: bool,
    pub transpose_first: bool,
    pub transpose_second: bool,
    /// SuiteSparse's further fields, with the values of its constants; 0 is the default of each.
    pub method: i32,
    pub sort: i32,
    pub compression: i32,
    pub import: i32,
    pub row_list: i32,
    pub column_list: i32,
    pub value_list: i32,
}

impl Descriptor {
    pub const DEFAULT: Self = Self {
        replace: false,
        complement: false,
        structural: false,
        transpose_first: false,
        transpose_second: false,
        method: 0,
        sort: 0,
        compression: 0,
        import: 0,
        row_list: 0,
        column_list: 0,
        value_list: 0,
    };

    /// For calls on vectors, which ignore the transposes.
    pub fn without_transposes(self) -> Self {
        Self { transpose_first: false, transpose_second: false, ..self }
    }
}

#[repr(C)]
pub struct DescriptorObject {
    pub header: Header,
    pub options: Mutex<Descriptor>,
    pub arena: i32,
}

// SAFETY: the struct is `repr(C)` and starts with such a header.
unsafe impl Object for DescriptorObject {
    const KIND: Kind = Kind::Descriptor;
}

impl DescriptorObject {
    pub fn new(arena: i32) -> Self {
        Self { header: Header::new(Kind::Descriptor), options: Mutex::new(Descriptor::DEFAULT), arena }
    }

    /// The predefined descriptor whose name spells its options, such as `GrB_DESC_RSCT0T1`.
    pub const fn builtin(name: &'static str) -> Self {
        let mut options = Descriptor::DEFAULT;
        let mut letters = name.as_bytes().split_at("GrB_DESC_".len()).1;
        while let [letter, rest @ ..] = letters {
            match letter {
                b'R' => options.replace = true,
                b'S' => options.structural = true,
                b'C' => options.complement = true,
                b'0' => options.transpose_first = true,
                b'1' => options.transpose_second = true,
                _ => {}
            }
            letters = rest;
        }
        Self::named(name, options)
    }

    pub const fn named(name: &'static str, options: Descriptor) -> Self {
        Self { header: Header::builtin(Kind::Descriptor, name), options: Mutex::new(options), arena: 0 }
    }
}
