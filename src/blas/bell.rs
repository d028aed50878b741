//! `C = alpha * op(A) * op(B) + beta * C` for a Blocked-ELL A.

use super::placement::{Operand, decode, ensure_at, locate_all};
use super::{Context, Scalar, Workspace};
use crate::base::{ErrorKind, HostBuffer, Result};
use crate::device::{DevicePtr, Gpu, Location, Stream};
use crate::gpu::bell::Plan;
use crate::storage::bell::{Blocked, Borrowed, Dense, Factor, Product, ValueType};
use crate::{cpu, ensure, gpu, note};

/// Kernels count within a block in 32 bits.
pub const LARGEST_BLOCK: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    None,
    Transpose,
    ConjugateTranspose,
}

/// A call's operands, as the caller gave them.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub ty: ValueType,
    pub a: Blocked,
    pub op_a: Operation,
    pub b: Dense,
    pub op_b: Operation,
    pub c: Dense,
    pub alpha: Scalar,
    pub beta: Scalar,
}

/// A product whose sizes agree, and whose arrays all live in one place.
pub struct Multiplication {
    /// Its factors are filled in only when it runs.
    product: Product,
    alpha: Scalar,
    beta: Scalar,
    /// None if C is empty.
    location: Option<Location>,
}

/// C, then the inputs.
fn operands(product: &Product) -> [Operand; 4] {
    let Product { ty, a, b, c, .. } = *product;
    let (index, indices) = (a.index_size(), a.index_count());
    let bytes = indices.saturating_mul(index);
    [
        Operand::of_values("C", c.values, c.span(), ty),
        Operand { name: "the index array of A", memory: a.indices, bytes, element: index, part: index },
        Operand::of_values("the value array of A", a.values, a.value_count(), ty),
        Operand::of_values("B", b.values, b.span(), ty),
    ]
}

impl Multiplication {
    pub fn new(request: &Request) -> Result<Self> {
        let Request { ty, a, op_a, op_b, c, alpha, beta, .. } = *request;
        let transpose_a = op_a != Operation::None;
        let (m, k) = if transpose_a { (a.cols, a.rows) } else { (a.rows, a.cols) };
        let b = if op_b == Operation::None { request.b } else { request.b.transposed() };
        note!("{} {m}x{k}x{} block={} slots={} batches={}", ty.name(), c.cols, a.block, a.slots, c.batches);
        ensure!(
            (m, k, b.cols) == (c.rows, b.rows, c.cols),
            DimensionMismatch,
            "op(A) is {m} by {k} and op(B) is {} by {}, which does not give a C of {} by {}",
            b.rows,
            b.cols,
            c.rows,
            c.cols
        );
        for (name, batches) in [("A", a.batches), ("B", b.batches)] {
            let wanted = c.batches;
            ensure!(batches == 1 || batches == wanted, InvalidValue, "{name} has {batches} batches, and C {wanted}");
        }
        ensure!(a.block <= LARGEST_BLOCK, InvalidSize, "blocks of {} are larger than {LARGEST_BLOCK}", a.block);
        for Scalar { name, memory } in [alpha, beta] {
            ensure!(!memory.0.is_null(), NullPointer, "{name} is null");
        }

        let conjugates = |op| ty.complex && op == Operation::ConjugateTranspose;
        // With no columns, A has no blocks.
        let a = Blocked { slots: if k == 0 { 0 } else { a.slots }, ..a };
        let (conjugate_a, conjugate_b, unread) = (conjugates(op_a), conjugates(op_b), Factor::Known(0.0.into()));
        let product = Product { ty, a, transpose_a, conjugate_a, b, conjugate_b, c, alpha: unread, beta: unread };
        let [output, inputs @ ..] = &operands(&product);
        inputs.iter().chain([output]).try_for_each(Operand::check)?;
        let location = (output.bytes > 0).then(|| locate_all(output, inputs)).transpose()?;
        match location {
            Some(Location::Device(gpu)) => note!("backend={}", gpu.backend()),
            _ => note!("backend=cpu"),
        }
        Ok(Self { product, alpha, beta, location })
    }

    fn gpu(&self) -> Option<&'static Gpu> {
        if let Some(Location::Device(gpu)) = self.location { Some(gpu) } else { None }
    }

    pub fn workspace_bytes(&self) -> usize {
        self.gpu().map_or(0, |_| gpu::bell::workspace_bytes(&self.product))
    }

    /// Compiles and loads the kernels, so that the first product does not have to. It reads no array.
    pub fn prepare(&self) -> Result<()> {
        match self.gpu().map(|gpu| Plan::new(&self.product, gpu, DevicePtr::NULL)) {
            Some(Err(error)) if error.kind() != ErrorKind::Compile => Err(error),
            _ => Ok(()),
        }
    }

    /// Queues the product on the context's stream, or does it on the CPU. Without enough workspace of the
    /// caller's, it takes its own in stream order.
    ///
    /// # Safety
    /// Every array must have the size that the request states, and the stream must belong to their GPU.
    pub unsafe fn run(&self, context: &Context, lent: Option<Workspace>) -> Result<()> {
        let Some(location) = self.location else { return Ok(()) };
        // SAFETY: the caller's promise.
        let factor = |scalar: Scalar| unsafe { scalar.factor(self.product.ty, context, location) };
        let product = Product { alpha: factor(self.alpha)?, beta: factor(self.beta)?, ..self.product };
        let reads_b = product.a.slots > 0 && product.alpha != Factor::Known(0.0.into());
        ensure!(!reads_b || product.b.values != product.c.values, NullPointer, "B and C are the same array");

        // SAFETY: the arrays are host memory, and the rest is the caller's promise.
        let Location::Device(gpu) = location else { return unsafe { cpu::bell::multiply(&product) } };
        // SAFETY: the caller's promise.
        let stream = unsafe { Stream::from_raw(gpu, context.stream) };
        let own_workspace;
        let workspace = match (self.workspace_bytes(), lent) {
            (0, _) => DevicePtr::NULL,
            (needed, Some(Workspace { memory, bytes })) if bytes >= needed => {
                ensure_at(location, "the buffer", memory)?;
                memory.into()
            }
            (needed, _) => {
                note!("own_workspace={needed}");
                own_workspace = stream.alloc(needed)?;
                own_workspace.ptr()
            }
        };
        match Plan::new(&product, gpu, workspace) {
            Err(reason) if reason.kind() == ErrorKind::Compile => {
                note!("fallback=cpu reason={:?}", reason.to_string());
                multiply_through_host(product, stream)
            }
            plan => plan?.run(stream),
        }
    }
}

/// Does a product in GPU memory on the CPU. It waits for the stream.
fn multiply_through_host(mut product: Product, stream: Stream) -> Result<()> {
    let fetch = |memory: Borrowed, bytes: usize| -> Result<HostBuffer> {
        let mut copy = HostBuffer::new(bytes)?;
        stream.download(copy.as_mut_slice(), memory.into())?;
        Ok(copy)
    };
    for factor in [&mut product.alpha, &mut product.beta] {
        if let Factor::OnDevice(memory) = *factor {
            *factor = Factor::Known(decode(product.ty, fetch(memory, product.ty.size())?.as_slice()));
        }
    }
    let target = product.c.values;
    let [c, indices, values, b] = operands(&product).map(|operand| fetch(operand.memory, operand.bytes));
    let mut copies = [c?, indices?, values?, b?];
    [product.c.values, product.a.indices, product.a.values, product.b.values] =
        copies.each_mut().map(|copy| Borrowed::new(copy.as_mut_ptr()));
    // SAFETY: each array is now a host copy of its full size.
    unsafe { cpu::bell::multiply(&product) }?;
    stream.upload(target.into(), copies[0].as_slice())
}
