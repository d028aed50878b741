//! Compiles the sample of every kernel family for named architectures, with no GPU, into the kernel cache.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use lacuna::base::{Result, threads};
use lacuna::device::{self, Program, Properties, Vendor};
use lacuna::{ensure, error};

const USAGE: &str = "usage: lacuna-kernels TARGET... [--only TEXT] [--out FOLDER]
  TARGET        sm_75, sm_80, sm_90, gfx90a, gfx942 or gfx1100
  --only TEXT   just the programs whose name or specialising text contains TEXT
  --out FOLDER  also writes each program's source and image there, for a disassembler";

#[derive(Default)]
struct Request {
    targets: Vec<Properties>,
    only: String,
    out: Option<PathBuf>,
}

fn parse(mut words: impl Iterator<Item = std::ffi::OsString>) -> Result<Request> {
    let mut request = Request::default();
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| error!(InvalidValue, "{word:?} needs a value\n{USAGE}"));
        match &*word.to_string_lossy() {
            "--only" => request.only = value()?.to_string_lossy().into_owned(),
            "--out" => request.out = Some(value()?.into()),
            option if option.starts_with('-') => return Err(error!(InvalidValue, "{USAGE}")),
            target => request.targets.push(Properties::of_target(target)?),
        }
    }
    ensure!(!request.targets.is_empty(), InvalidValue, "{USAGE}");
    Ok(request)
}

fn samples(target: &Properties) -> Vec<Program> {
    let families: &[fn(&Properties) -> Vec<Program>] = &[
        #[cfg(feature = "graphblas")]
        lacuna::gpu::graph::samples,
        #[cfg(feature = "rocsparse")]
        lacuna::gpu::bell::samples,
        #[cfg(feature = "graphblas")]
        lacuna::gpu::graph::entrywise::samples,
        #[cfg(feature = "graphblas")]
        lacuna::gpu::graph::rearrange::samples,
        device::matrix_cores::samples,
    ];
    families.iter().flat_map(|samples| samples(target)).collect()
}

fn build(program: &Program, number: usize, target: &Properties, out: Option<&PathBuf>) -> Result<()> {
    let image = device::compile(program, target)?;
    let Some(folder) = out else { return Ok(()) };
    let file = |extension| folder.join(format!("{}-{number}-{}.{extension}", program.name, target.arch));
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(file("cu"), program.text(target)))
        .and_then(|()| std::fs::write(file(if target.vendor == Vendor::Amd { "hsaco" } else { "cubin" }), image))
        .map_err(|reason| error!(InvalidValue, "cannot write to {}: {reason}", folder.display()))
}

fn run() -> Result<()> {
    let Request { targets, only, out } = parse(std::env::args_os().skip(1))?;
    for target in &targets {
        let started = Instant::now();
        let mut programs: Vec<_> = samples(target).into_iter().enumerate().collect();
        programs.retain(|(_, program)| program.name.contains(&only) || program.prelude.contains(&only));
        ensure!(!programs.is_empty(), InvalidValue, "no program matches {only:?}");
        threads::try_for_each(programs.len(), |task| {
            let (number, program) = &programs[task];
            build(program, *number, target, out.as_ref())
                .map_err(|reason| error!(Compile, "{reason}\nspecialised by:\n{}", program.prelude))
        })?;
        println!("{}: {} programs in {:.1} s", target.arch, programs.len(), started.elapsed().as_secs_f64());
    }
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|reason| eprintln!("{reason}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
