//! Parallel loops on a private thread pool, which a forked child builds anew.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Result, SharedSlice, settings};

/// Steps of work (about a nanosecond each) that repay waking one thread.
const WORK_PER_THREAD: usize = 1 << 15;
/// Several tasks a thread even out estimates that are off.
const TASKS_PER_THREAD: usize = 8;

static PROCESS_LIMIT: AtomicUsize = AtomicUsize::new(0);
/// Pools are leaked: a forked child cannot join its parent's threads.
static POOL: AtomicPtr<ThreadPool> = AtomicPtr::new(std::ptr::null_mut());

thread_local! {
    static THREAD_LIMIT: Cell<usize> = const { Cell::new(0) };
    static FORCED_TASKS: Cell<usize> = const { Cell::new(0) };
}

/// The most threads that a call from this thread may use.
pub fn limit() -> usize {
    match (THREAD_LIMIT.get(), PROCESS_LIMIT.load(Ordering::Relaxed)) {
        (0, 0) => settings::default_threads(),
        (0, limit) | (limit, _) => limit,
    }
}

/// Sets the limit for the whole process; 0 restores the default.
pub fn set_process_limit(threads: usize) {
    PROCESS_LIMIT.store(threads, Ordering::Relaxed);
}

/// Overrides the limit for calls from this thread; 0 removes the override.
pub fn set_thread_limit(threads: usize) {
    THREAD_LIMIT.set(threads);
}

/// Makes calls from this thread split any work into this many tasks, so that small tests reach the seams
/// between tasks; 0 restores the default.
pub fn force_task_count(tasks: usize) {
    FORCED_TASKS.set(tasks);
}

/// How many tasks to split `work` steps into.
pub fn task_count(work: usize) -> usize {
    tasks_up_to(work, TASKS_PER_THREAD)
}

/// As [`task_count`], for work whose cost is spread very unevenly.
pub fn fine_task_count(work: usize) -> usize {
    tasks_up_to(work, TASKS_PER_THREAD * TASKS_PER_THREAD)
}

fn tasks_up_to(work: usize, per_thread: usize) -> usize {
    match (FORCED_TASKS.get(), work / WORK_PER_THREAD) {
        (0, 0 | 1) => 1,
        (0, _) if limit() == 1 => 1,
        (0, worthwhile) => worthwhile.min(limit() * per_thread),
        (forced, _) => forced,
    }
}

/// Part `task` of `0..len` cut into `tasks` even parts.
#[inline]
pub fn share(len: usize, task: usize, tasks: usize) -> Range<usize> {
    let (whole, rest) = (len / tasks, len % tasks);
    let boundary = |task: usize| whole * task + rest * task / tasks;
    boundary(task)..boundary(task + 1)
}

/// The first value in `range` for which the rising `test` holds, or the range's end: where to cut uneven work.
pub fn first_where(mut range: Range<usize>, test: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        if test(middle) { range.end = middle } else { range.start = middle + 1 }
    }
    range.start
}

/// Runs `body` for each task in `0..tasks`, with one `workspace` per thread. Stops at the first error.
pub fn try_for_each_with<W>(
    tasks: usize,
    workspace: impl Fn() -> Result<W> + Sync,
    body: impl Fn(&mut W, usize) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let outcome = Mutex::new(Ok(()));
    let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks);
    on_threads(tasks, &|| {
        let Some(first) = claim() else { return };
        let mut mine = std::iter::once(first).chain(std::iter::from_fn(claim));
        if let Err(error) = workspace().and_then(|mut workspace| mine.try_for_each(|task| body(&mut workspace, task))) {
            next.store(tasks, Ordering::Relaxed);
            *outcome.lock() = Err(error);
        }
    });
    outcome.into_inner()
}

pub fn try_for_each(tasks: usize, body: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    try_for_each_with(tasks, || Ok(()), |(), task| body(task))
}

pub fn for_each(tasks: usize, body: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    on_threads(tasks, &|| {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&task| task < tasks)
            .for_each(&body);
    });
}

/// The results of `body` for each task, in order, with one `workspace` per thread.
pub fn try_map_with<W, T: Send>(
    tasks: usize,
    workspace: impl Fn() -> Result<W> + Sync,
    body: impl Fn(&mut W, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if tasks == 1 {
        return Ok(vec![body(&mut workspace()?, 0)?]);
    }
    let results: Vec<Mutex<Option<T>>> = (0..tasks).map(|_| Mutex::new(None)).collect();
    try_for_each_with(tasks, workspace, |workspace, task| {
        body(workspace, task).map(|result| *results[task].lock() = Some(result))
    })?;
    Ok(results.into_iter().filter_map(Mutex::into_inner).collect())
}

pub fn try_map<T: Send>(tasks: usize, body: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    try_map_with(tasks, || Ok(()), |(), task| body(task))
}

/// Calls `body` on even parts of `0..len`.
pub fn for_each_range(len: usize, body: impl Fn(Range<usize>) + Sync) {
    let tasks = task_count(len);
    for_each(tasks, |task| body(share(len, task, tasks)));
}

/// Calls `body` on even parts of `slice`, each with the position of its first element.
pub fn for_each_chunk<T: Send>(slice: &mut [T], body: impl Fn(usize, &mut [T]) + Sync) {
    let len = slice.len();
    // Byte arrays are filled and copied many elements a step.
    let tasks = task_count(len.min(size_of_val(slice) / 4));
    let shared = SharedSlice::new(slice);
    for_each(tasks, |task| {
        let range = share(len, task, tasks);
        // SAFETY: the shares of different tasks are disjoint.
        body(range.start, unsafe { shared.part(range) });
    });
}

pub fn copy<T: Copy + Send + Sync>(target: &mut [T], source: &[T]) {
    for_each_chunk(target, |first, chunk| chunk.copy_from_slice(&source[first..first + chunk.len()]));
}

/// Runs `worker` on up to `wanted` threads, this one included.
fn on_threads(wanted: usize, worker: &(dyn Fn() + Sync)) {
    let helpers = if wanted > 1 { wanted.min(limit()) - 1 } else { 0 };
    // With no pool to be had, as under a process limit, this thread does all the work.
    match (helpers > 0).then(|| pool(helpers)).flatten() {
        Some(pool) => pool.in_place_scope(|scope| {
            (0..helpers.min(pool.current_num_threads())).for_each(|_| scope.spawn(|_| worker()));
            worker();
        }),
        None => worker(),
    }
}

fn pool(helpers: usize) -> Option<&'static ThreadPool> {
    extern "C" fn forget_pool() {
        POOL.store(std::ptr::null_mut(), Ordering::Release);
    }
    static AT_FORK: Once = Once::new();

    // SAFETY: a pool, once published, is never freed.
    if let Some(pool) = unsafe { POOL.load(Ordering::Acquire).as_ref() } {
        return Some(pool);
    }
    // SAFETY: the handler only stores to an atomic.
    AT_FORK.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(forget_pool)) });
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    let builder = ThreadPoolBuilder::new().num_threads((cores - 1).max(helpers.min(4 * cores)));
    let built = Box::into_raw(Box::new(builder.thread_name(|at| format!("lacuna-{at}")).build().ok()?));
    let published = POOL.compare_exchange(std::ptr::null_mut(), built, Ordering::AcqRel, Ordering::Acquire);
    // SAFETY: `built` is ours to free if another thread published first, and the published pool lives for ever.
    unsafe { published.map_or_else(|first| (drop(Box::from_raw(built)), first).1, |_| built).as_ref() }
}
