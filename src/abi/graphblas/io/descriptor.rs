//! Making, setting and printing descriptors.

use std::ffi::c_int;

use super::{name_of, rename};
use crate::abi::graphblas::GrB_Descriptor;
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{create, optional};
use crate::abi::graphblas::print::{Printer, print};
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting, no_such_field};
use crate::base::Result;
use crate::graphblas::descriptor::{Descriptor, DescriptorObject};
use crate::graphblas::io::arena;
use crate::{ensure, error};

/// Getters read a null handle as a descriptor with every default.
pub unsafe fn or_default<'a>(desc: GrB_Descriptor) -> Result<&'a DescriptorObject> {
    static DEFAULT: DescriptorObject = DescriptorObject::named("GrB_NULL", Descriptor::DEFAULT);
    // SAFETY: passed on to the caller.
    Ok(unsafe { optional(desc, "the descriptor") }?.unwrap_or(&DEFAULT))
}

fn read(options: &Descriptor, field: c_int) -> Result<c_int> {
    let value_if = |is_set: bool, value: c_int| if is_set { value } else { GrB_DEFAULT };
    Ok(match field {
        GrB_OUTP => value_if(options.replace, GrB_REPLACE),
        GrB_MASK => value_if(options.complement, GrB_COMP) | value_if(options.structural, GrB_STRUCTURE),
        GrB_INP0 => value_if(options.transpose_first, GrB_TRAN),
        GrB_INP1 => value_if(options.transpose_second, GrB_TRAN),
        GxB_AxB_METHOD => options.method,
        GxB_SORT => options.sort,
        GxB_COMPRESSION => options.compression,
        GxB_IMPORT => options.import,
        GxB_ROWINDEX_LIST => options.row_list,
        GxB_COLINDEX_LIST => options.column_list,
        GxB_VALUE_LIST => options.value_list,
        _ => return Err(no_such_field(field)),
    })
}

fn write(options: &mut Descriptor, field: c_int, value: c_int) -> Result<()> {
    let among = |name: &str, allowed: &[c_int]| {
        let valid = value == GrB_DEFAULT || allowed.contains(&value);
        ensure!(valid, InvalidValue, "{name} cannot be {value}; it must be GrB_DEFAULT or one of {allowed:?}");
        Ok(value)
    };
    match field {
        GrB_OUTP => options.replace = among("GrB_OUTP", &[GrB_REPLACE])? != GrB_DEFAULT,
        GrB_INP0 => options.transpose_first = among("GrB_INP0", &[GrB_TRAN])? != GrB_DEFAULT,
        GrB_INP1 => options.transpose_second = among("GrB_INP1", &[GrB_TRAN])? != GrB_DEFAULT,
        GrB_MASK => {
            // The two options add up, and only the default clears them.
            let keeps = among("GrB_MASK", &[GrB_COMP, GrB_STRUCTURE, GrB_COMP_STRUCTURE])? != GrB_DEFAULT;
            options.complement = keeps && (options.complement || value & GrB_COMP != 0);
            options.structural = keeps && (options.structural || value & GrB_STRUCTURE != 0);
        }
        GxB_AxB_METHOD => {
            options.method = among("GxB_AxB_METHOD", &[GxB_AxB_GUSTAVSON, GxB_AxB_DOT, GxB_AxB_HASH, GxB_AxB_SAXPY])?;
        }
        GxB_SORT => options.sort = value,
        GxB_COMPRESSION => options.compression = value,
        GxB_IMPORT => options.import = if value == GrB_DEFAULT { GxB_FAST_IMPORT } else { GxB_SECURE_IMPORT },
        GxB_ROWINDEX_LIST => options.row_list = among("GxB_ROWINDEX_LIST", &[GxB_USE_INDICES, GxB_IS_STRIDE])?,
        GxB_COLINDEX_LIST => options.column_list = among("GxB_COLINDEX_LIST", &[GxB_USE_INDICES, GxB_IS_STRIDE])?,
        GxB_VALUE_LIST => options.value_list = among("GxB_VALUE_LIST", &[GxB_USE_INDICES])?,
        _ => return Err(error!(InvalidValue, "a descriptor has no field {field}")),
    }
    Ok(())
}

impl Properties for DescriptorObject {
    fn property(&self, field: c_int, _: Form) -> Result<Property> {
        match field {
            GrB_NAME => Ok(Property::Text(name_of(&self.header))),
            GxB_ARENA_HEADER => Ok(Property::Int(self.arena)),
            _ => read(&self.options.lock(), field).map(Property::Int),
        }
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        ensure!(!self.header.is_builtin(), InvalidValue, "a null or predefined descriptor cannot be changed");
        match (field, setting) {
            (GrB_NAME, Setting::Text(name)) => rename(&self.header, name),
            (_, setting) => write(&mut self.options.lock(), field, setting.number(field)?),
        }
    }
}

fn describe(out: &mut Printer, label: &str, desc: &DescriptorObject) -> Result<()> {
    let options = *desc.options.lock();
    let word = |is_set: bool, word| if is_set { word } else { "default" };
    let mask = match (options.complement, options.structural) {
        (true, true) => "structural complement",
        (true, false) => "complement",
        (false, structural) => word(structural, "structure"),
    };
    let method = match options.method {
        GxB_AxB_GUSTAVSON => "Gustavson",
        GxB_AxB_DOT => "dot",
        GxB_AxB_HASH => "hash",
        method => word(method == GxB_AxB_SAXPY, "saxpy"),
    };
    writeln!(out, "\n    GraphBLAS Descriptor: {label}")?;
    out.given_name("Descriptor", &name_of(&desc.header))?;
    writeln!(out, "    d.out      = {}", word(options.replace, "replace"))?;
    writeln!(out, "    d.mask     = {mask}")?;
    writeln!(out, "    d.in0      = {}", word(options.transpose_first, "transpose"))?;
    writeln!(out, "    d.in1      = {}", word(options.transpose_second, "transpose"))?;
    writeln!(out, "    d.axb      = {method}")?;
    let further = [
        ("sort", options.sort),
        ("compression", options.compression),
        ("import", options.import),
        ("row_list", options.row_list),
        ("col_list", options.column_list),
        ("val_list", options.value_list),
    ];
    let mut set = further.into_iter().filter(|&(_, value)| value != GrB_DEFAULT);
    set.try_for_each(|(name, value)| writeln!(out, "    d.{name:8} = {value}"))
}

properties!(GrB_Descriptor, INT32, or_default);
lifecycle!(GrB_Descriptor, or_default);

exports!(
    fn GrB_Descriptor_new(desc: *mut GrB_Descriptor) {
        create(desc, "desc", || arena::for_header(None).map(DescriptorObject::new))
    }

    fn GxB_Descriptor_new_arena(desc: *mut GrB_Descriptor, header_arena: c_int) {
        create(desc, "desc", || arena::checked(header_arena).map(DescriptorObject::new))
    }

    #[reports_to(desc)]
    fn GrB_Descriptor_set(desc: GrB_Descriptor, field: c_int, value: c_int) {
        or_default(desc)?.set_property(field, Setting::Int(value))
    }

    fn GxB_Descriptor_fprint(desc: GrB_Descriptor, name: *const std::ffi::c_char, pr: c_int, f: *mut libc::FILE) {
        let desc = or_default(desc)?;
        print(name, pr, f, &mut |out, label| describe(out, label, desc))
    }
);
