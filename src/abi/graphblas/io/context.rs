//! Making, setting, engaging and printing contexts.

use std::ffi::c_int;

use super::{name_of, rename};
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{array, create, handle_of, optional, required};
use crate::abi::graphblas::print::Printer;
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting, no_such_field};
use crate::algebra::Value;
use crate::base::Result;
use crate::ensure;
use crate::graphblas::io::context::{Context, DEFAULT_CHUNK, MOST_GPUS, Resources, WORLD, gpu_count};
use crate::graphblas::io::{arena, release};

pub struct GB_Context_opaque(());
pub type GxB_Context = *mut GB_Context_opaque;
handles!(GB_Context_opaque => Context);

#[unsafe(no_mangle)]
pub static mut GxB_CONTEXT_WORLD: GxB_Context = handle_of(&WORLD);

/// `GxB_GPU_ID` of the 9.x releases: one GPU, or -1 for none.
const GPU_ID: c_int = 7088;

impl Properties for Context {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        let resources = self.resources();
        Ok(match field {
            GrB_NAME => Property::Text(name_of(&self.header)),
            GxB_NTHREADS => Property::Int(resources.threads() as i32),
            GxB_CHUNK => Property::Number(Value::of(resources.chunk)),
            GxB_NGPUS => Property::Int(resources.gpus().len() as i32),
            GxB_GPU_IDS if form == Form::Size => Property::Size(MOST_GPUS * size_of::<i32>()),
            GxB_GPU_IDS => Property::array(&resources.gpus()),
            GPU_ID if release::current().is_nine() => Property::Int(resources.gpus().first().copied().unwrap_or(-1)),
            GxB_ARENA_HEADER => Property::Int(resources.header_arena),
            GxB_ARENA_DATA => Property::Int(resources.data_arena),
            _ => return Err(no_such_field(field)),
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        match (field, setting) {
            (GrB_NAME, Setting::Text(name)) => rename(&self.header, name),
            (GxB_GPU_IDS, Setting::Void(ids, size)) => self.change(|resources| {
                let count = resources.gpus().len();
                ensure!(size >= count * size_of::<i32>(), InvalidValue, "{size} bytes cannot hold {count} GPU ids");
                // SAFETY: the caller gives `size` bytes.
                let given = (!ids.is_null()).then(|| unsafe { array(ids.cast::<i32>(), count as u64, "the ids") });
                resources.set_gpus(given.transpose()?.map_or_else(|| (0..count as i32).collect(), Vec::from))
            }),
            (_, setting) => self.change(|resources| set_number(resources, field, &setting)),
        }
    }
}

fn set_number(resources: &mut Resources, field: c_int, setting: &Setting) -> Result<()> {
    let number = || setting.number::<i32>(field);
    match field {
        GxB_NTHREADS => resources.set_threads(number()?),
        GxB_CHUNK if !matches!(setting, Setting::Int(_)) => {
            resources.chunk = Some(setting.number(field)?).filter(|&chunk| chunk >= 1.0).unwrap_or(DEFAULT_CHUNK);
        }
        GxB_NGPUS => {
            let count = Some(number()?).filter(|&count| count >= 0).unwrap_or_else(gpu_count);
            resources.set_gpus((0..count.min(MOST_GPUS as i32 + 1)).collect())?;
        }
        GPU_ID if release::current().is_nine() => {
            resources.set_gpus(Some(number()?).filter(|&id| id >= 0 && id < gpu_count()).into_iter().collect())?;
        }
        GxB_ARENA_HEADER => resources.header_arena = arena::checked(number()?)?,
        GxB_ARENA_DATA => resources.data_arena = arena::checked(number()?)?,
        _ => return Err(no_such_field(field)),
    }
    Ok(())
}

fn describe(out: &mut Printer, label: &str, context: &Context) -> Result<()> {
    let resources = context.resources();
    writeln!(out, "\n    GraphBLAS Context: {label}")?;
    out.given_name("Context", &name_of(&context.header))?;
    writeln!(out, "    Context.nthreads: {}", resources.threads())?;
    writeln!(out, "    Context.chunk:    {}", resources.chunk)?;
    writeln!(out, "    Context.gpu_ids:  {:?}", resources.gpus())
}

properties!(GxB_Context, INT);
lifecycle!(GxB_Context);
fprint!(GxB_Context_fprint, GxB_Context, describe);

exports!(
    fn GxB_Context_new(context: *mut GxB_Context) {
        create(context, "context", || Ok(Context::like_world()))
    }

    fn GxB_Context_new_arena(context: *mut GxB_Context, header_arena: c_int) {
        create(context, "context", || arena::checked(header_arena).map(|_| Context::like_world()))
    }

    /// Makes the context govern the calls from this thread.
    fn GxB_Context_engage(context: GxB_Context) {
        required(context, "the context").map(Context::engage)
    }

    fn GxB_Context_disengage(context: GxB_Context) {
        optional(context, "the context")?.unwrap_or(&WORLD).disengage()
    }
);
