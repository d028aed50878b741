//! `GxB_fprint` for types, operators, monoids and semirings.

use super::signature::{Operator, Signature};
use super::*;
use crate::abi::graphblas::print::Printer;
use crate::algebra::{BinaryOp, Monoid};
use crate::base::Result;
use crate::graphblas::header::Header;
use crate::graphblas::operators::Details;

fn origin(is_builtin: bool) -> &'static str {
    if is_builtin { "built-in" } else { "user-defined" }
}

fn definition(out: &mut Printer, details: Option<&Details>) -> Result<()> {
    details.and_then(Details::definition).map_or(Ok(()), |text| writeln!(out, "{}", text.to_string_lossy()))
}

fn describe_type(out: &mut Printer, label: &str, ty: &TypeObject) -> Result<()> {
    out.type_line(label, *ty.get())?;
    out.given_name("Type", &fields::name(&ty.header, None))?;
    definition(out, ty.details.as_ref())
}

/// `object` is the operator's header and details, where its handle is known to be alive.
fn operator(
    out: &mut Printer,
    (kind, label): (&str, &str),
    signature: Signature,
    object: Option<(&Header, Option<&Details>)>,
) -> Result<()> {
    let details = object.and_then(|(_, details)| details);
    let c_name = details.and_then(Details::c_name).unwrap_or(c"f").to_string_lossy();
    let function = signature.builtin_name.unwrap_or(&c_name);
    let operands = match (kind, signature.theta_type) {
        ("UnaryOp", _) => "x",
        ("IndexUnaryOp", _) => "x,i,j,y",
        (_, None) => "x,y",
        (_, Some(_)) => "x,ix,jx,y,iy,jy,theta",
    };
    let origin = origin(signature.builtin_name.is_some());
    writeln!(out, "\n    GraphBLAS {kind}: {label} ({origin}): z={function}({operands})")?;
    out.given_name(kind, &object.map(|(header, _)| fields::name(header, Some(header))).unwrap_or_default())?;
    let Signature { z, x, y, theta_type, theta, .. } = signature;
    for (role, ty) in [("ztype", z), ("xtype", x), ("ytype", y), ("theta_type", theta_type)] {
        ty.map_or(Ok(()), |ty| out.type_line(role, ty))?;
    }
    if let Some(theta) = theta {
        write!(out, "    theta: [ ")?;
        out.value(&theta)?;
        writeln!(out, " ]")?;
    }
    definition(out, details)
}

fn part(out: &mut Printer, label: &str, op: &BinaryOp) -> Result<()> {
    operator(out, ("BinaryOp", label), op.signature(), predefined::binary_op(op).map(|object| (&object.header, None)))
}

fn monoid(out: &mut Printer, label: &str, monoid: &Monoid, name: &[u8]) -> Result<()> {
    write!(out, "\n    GraphBLAS Monoid: {label} ({}):", origin(predefined::monoid(monoid).is_some()))?;
    part(out, "monoid->op", &monoid.op)?;
    out.given_name("Monoid", name)?;
    write!(out, "    identity: [ ")?;
    out.value(&monoid.identity)?;
    if let Some(terminal) = &monoid.terminal {
        write!(out, " ] terminal: [ ")?;
        out.value(terminal)?;
    }
    writeln!(out, " ]")
}

fn describe_monoid(out: &mut Printer, label: &str, object: &MonoidObject) -> Result<()> {
    monoid(out, label, object.get(), &fields::monoid_name(object))
}

fn describe_semiring(out: &mut Printer, label: &str, object: &SemiringObject) -> Result<()> {
    let (add, multiply) = (&object.get().add, &object.get().multiply);
    let origin = origin(object.header.is_builtin());
    write!(
        out,
        "\n    GraphBLAS Semiring: {label} ({origin}): ({},{})",
        add.op.opcode().name(),
        multiply.opcode().name()
    )?;
    monoid(out, "semiring->add", add, &predefined::monoid(add).map(fields::monoid_name).unwrap_or_default())?;
    part(out, "semiring->multiply", multiply)?;
    out.given_name("Semiring", &fields::semiring_name(object))
}

fn describe_select_op(out: &mut Printer, label: &str, op: &SelectOpObject) -> Result<()> {
    let name = op.header.builtin_name().unwrap_or_default().trim_start_matches("GxB_").to_lowercase();
    writeln!(out, "\n    GraphBLAS SelectOp: {label}: C={name}(A,k)")
}

macro_rules! fprint_operators {
    ($($kind:ident: $handle:ty),*) => {$(
        pastey::paste! {
            fprint!([<GxB_ $kind _fprint>], $handle, |out, label, op: &[<$kind Object>]| {
                operator(out, (stringify!($kind), label), op.signature(), Some((&op.header, op.details())))
            });
        }
    )*};
}

fprint_operators! {
    UnaryOp: GrB_UnaryOp, IndexUnaryOp: GrB_IndexUnaryOp, BinaryOp: GrB_BinaryOp, IndexBinaryOp: GxB_IndexBinaryOp
}
fprint!(GxB_Type_fprint, GrB_Type, describe_type);
fprint!(GxB_SelectOp_fprint, GxB_SelectOp, describe_select_op);
fprint!(GxB_Monoid_fprint, GrB_Monoid, describe_monoid);
fprint!(GxB_Semiring_fprint, GrB_Semiring, describe_semiring);
