//! The exported types, operators, monoids and semirings.
//!
//! Each is a pointer variable with a static initialiser, since executables copy it when they are loaded. An object's
//! first name is the one that `GrB_get` reports, and its other names point to the same object. A name whose operator
//! has no row in [`crate::algebra::ops`] does not compile.

use super::{GrB_BinaryOp, GrB_IndexUnaryOp, GrB_Monoid, GrB_Semiring, GrB_Type, GrB_UnaryOp, GxB_SelectOp};
use crate::abi::graphblas::handles::handle_of;
use crate::algebra::{BinaryOp, BinaryOpcode, Monoid, Semiring, Type, UnaryOpcode};
use crate::graphblas::operators::{
    BinaryOpObject, IndexUnaryOpObject, MonoidObject, SelectOpObject, SemiringObject, TypeObject, UnaryOpObject,
};

macro_rules! export {
    ($handle:ty = $object:expr; $name:ident) => {
        #[unsafe(no_mangle)]
        static mut $name: $handle = handle_of($object);
    };
}

/// A reference to a new predefined object, exported under each of the names.
macro_rules! object {
    ($handle:ty, $object:ident($($argument:expr),*), $name:ident $($alias:ident)*) => {{
        static OBJECT: $object = $object::predefined(stringify!($name), $($argument),*);
        export!($handle = &OBJECT; $name);
        $(export!($handle = &OBJECT; $alias);)*
        &OBJECT
    }};
}

/// For each operator, the objects that `$make!(style operator TYPE)` gives for each type of a class.
macro_rules! each {
    ($make:ident $style:tt: $($op:ident)* => $types:tt) => { &[$(each!(@types $types $make $style $op)),*] };
    (@types [$($ty:ident)*] $make:ident $style:tt $op:ident) => { &[$($make!($style $op $ty)),*] };
    (@types unsigned $($rest:tt)*) => { each!(@types [UINT8 UINT16 UINT32 UINT64] $($rest)*) };
    (@types indices $($rest:tt)*) => { each!(@types [INT32 INT64] $($rest)*) };
    (@types floats $($rest:tt)*) => { each!(@types [FP32 FP64] $($rest)*) };
    (@types complex $($rest:tt)*) => { each!(@types [FC32 FC64] $($rest)*) };
    (@types inexact $($rest:tt)*) => { each!(@types [FP32 FP64 FC32 FC64] $($rest)*) };
    (@types integers $($rest:tt)*) => { each!(@types [INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64] $($rest)*) };
    (@types numbers $($rest:tt)*) => {
        each!(@types [INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FP32 FP64] $($rest)*)
    };
    (@types reals $($rest:tt)*) => {
        each!(@types [BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FP32 FP64] $($rest)*)
    };
    (@types all $($rest:tt)*) => {
        each!(@types [BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FP32 FP64 FC32 FC64] $($rest)*)
    };
}

/// Rows of a table, each a list of operators, each a list of one object for each type.
type Table<T> = &'static [&'static [&'static [&'static T]]];

fn find<T>(table: Table<T>, is_wanted: impl Fn(&T) -> bool) -> Option<&'static T> {
    table.iter().copied().flatten().copied().flatten().copied().find(|object| is_wanted(object))
}

/// An operator. The style `(Prefix)` names it `Prefix_OP_TYPE`, `(Prefix, Other)` also `Other_OP_TYPE`,
/// `(Prefix as NAME)` `Prefix_NAME_TYPE` and also `GxB_OP_TYPE`, and `[names]` just so.
macro_rules! operator {
    ($handle:ty, $object:ident, $opcode:ident, ($($prefix:ident),*) $op:ident $ty:ident) => {
        pastey::paste!(operator!($handle, $object, $opcode, [$([<$prefix _ $op:upper _ $ty>])*] $op $ty))
    };
    ($handle:ty, $object:ident, $opcode:ident, ($prefix:ident as $name:ident) $op:ident $ty:ident) => {
        pastey::paste!(object!($handle, $object($opcode::$op, Type::$ty),
            [<$prefix _ $name _ $ty>] [<GxB_ $op:upper _ $ty>]))
    };
    ($handle:ty, $object:ident, $opcode:ident, [$($name:ident)*] $op:ident $ty:ident) => {
        object!($handle, $object($opcode::$op, Type::$ty), $($name)*)
    };
}

macro_rules! builtin_type {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        pastey::paste!(export!(GrB_Type = TypeObject::builtin(Type::$suffix.code()); [<$prefix _ $suffix>]););
    };
}
for_each_type!(builtin_type);

macro_rules! unary {
    ($($row:tt)*) => { operator!(GrB_UnaryOp, UnaryOpObject, UnaryOpcode, $($row)*) };
}

const _: Table<UnaryOpObject> = &[
    each!(unary (GrB): Identity Ainv Minv => reals),
    each!(unary (GrB, GxB): Abs => reals),
    each!(unary (GxB): Identity Ainv Minv Abs Conj Creal Cimag Carg => complex),
    each!(unary (GxB): One => all),
    each!(unary (GxB): Lnot => numbers),
    each!(unary [GrB_LNOT GxB_LNOT_BOOL]: Lnot => [BOOL]),
    each!(unary (GrB): Bnot => integers),
    each!(unary (GxB): Sqrt Log Exp Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh => inexact),
    each!(unary (GxB): Signum Ceil Floor Round Trunc Exp2 Expm1 Log10 Log1p Log2 Isinf Isnan Isfinite => inexact),
    each!(unary (GxB): Lgamma Tgamma Erf Erfc Cbrt Frexpx Frexpe => floats),
    each!(unary (GxB): Positioni Positioni1 Positionj Positionj1 => indices),
];

macro_rules! index_unary {
    ({$prefix:ident} $op:ident $ty:ident) => { pastey::paste!(index_unary!([[<$prefix _ $op:upper>]] $op $ty)) };
    ($($row:tt)*) => { operator!(GrB_IndexUnaryOp, IndexUnaryOpObject, UnaryOpcode, $($row)*) };
}

// The style `{Prefix}` leaves the type out of the name.
const _: Table<IndexUnaryOpObject> = &[
    each!(index_unary (GrB): Rowindex Colindex Diagindex => indices),
    each!(index_unary (GxB): Flipdiagindex => indices),
    each!(index_unary {GrB}: Tril Triu Diag Offdiag Colle Colgt Rowle Rowgt => [INT64]),
    each!(index_unary {GxB}: Nonzombie => [INT64]),
    each!(index_unary (GrB): Valueeq Valuene Valuegt Valuelt Valuege Valuele => reals),
    each!(index_unary (GxB): Valueeq Valuene => complex),
];

macro_rules! select_ops {
    ($($op:ident: $thunk_name:ident $($zero_name:ident)?;)*) => {$(
        const _: &SelectOpObject = object!(GxB_SelectOp, SelectOpObject(UnaryOpcode::$op, true), $thunk_name);
        $(const _: &SelectOpObject = object!(GxB_SelectOp, SelectOpObject(UnaryOpcode::$op, false), $zero_name);)?
    )*};
}

select_ops! {
    Tril: GxB_TRIL;
    Triu: GxB_TRIU;
    Diag: GxB_DIAG;
    Offdiag: GxB_OFFDIAG;
    Valuene: GxB_NE_THUNK GxB_NONZERO;
    Valueeq: GxB_EQ_THUNK GxB_EQ_ZERO;
    Valuegt: GxB_GT_THUNK GxB_GT_ZERO;
    Valuege: GxB_GE_THUNK GxB_GE_ZERO;
    Valuelt: GxB_LT_THUNK GxB_LT_ZERO;
    Valuele: GxB_LE_THUNK GxB_LE_ZERO;
}

macro_rules! binary {
    ($($row:tt)*) => { operator!(GrB_BinaryOp, BinaryOpObject, BinaryOpcode, $($row)*) };
}

static BINARY_OPS: Table<BinaryOpObject> = &[
    each!(binary (GrB): First Second Min Max Plus Minus Times Div Ne Gt Lt Ge Le => reals),
    each!(binary (GxB): First Second Plus Minus Times Div Eq Ne => complex),
    each!(binary (GrB as ONEB): Pair => reals),
    each!(binary (GxB as ONEB): Pair => complex),
    each!(binary (GxB): Any Rminus Rdiv Pow Iseq Isne => all),
    each!(binary (GxB): Isgt Islt Isge Isle => reals),
    each!(binary (GrB): Eq => numbers),
    each!(binary (GxB): Lor Land Lxor => numbers),
    each!(binary [GrB_LXNOR GrB_EQ_BOOL]: Eq => [BOOL]),
    each!(binary [GrB_LOR GxB_LOR_BOOL]: Lor => [BOOL]),
    each!(binary [GrB_LAND GxB_LAND_BOOL]: Land => [BOOL]),
    each!(binary [GrB_LXOR GxB_LXOR_BOOL]: Lxor => [BOOL]),
    each!(binary (GrB): Bor Band Bxor Bxnor => integers),
    each!(binary (GxB): Bget Bset Bclr Bshift => integers),
    each!(binary (GxB): Atan2 Hypot Fmod Remainder Copysign Ldexp Cmplx => floats),
    each!(binary (GxB): Firsti Firsti1 Firstj Firstj1 Secondi Secondi1 Secondj Secondj1 => indices),
];

export!(GrB_BinaryOp = BinaryOpObject::ignore_dup(); GxB_IGNORE_DUP);

/// A monoid is `GxB_OP_TYPE_MONOID`, and in the style `GrB` first of all `GrB_OP_MONOID_TYPE`.
macro_rules! monoid {
    (GrB $op:ident $ty:ident) => {
        pastey::paste!(monoid!([[<GrB_ $op:upper _MONOID_ $ty>] [<GxB_ $op:upper _ $ty _MONOID>]] $op $ty))
    };
    (GxB $op:ident $ty:ident) => { pastey::paste!(monoid!([[<GxB_ $op:upper _ $ty _MONOID>]] $op $ty)) };
    ($($row:tt)*) => { operator!(GrB_Monoid, MonoidObject, BinaryOpcode, $($row)*) };
}

static MONOIDS: Table<MonoidObject> = &[
    each!(monoid GrB: Min Max Plus Times => numbers),
    each!(monoid GxB: Plus Times => complex),
    each!(monoid GxB: Any => all),
    each!(monoid GrB: Lor Land Lxor => [BOOL]),
    each!(monoid [GrB_LXNOR_MONOID_BOOL GxB_EQ_BOOL_MONOID GxB_LXNOR_BOOL_MONOID]: Eq => [BOOL]),
    each!(monoid GxB: Bor Band Bxor Bxnor => unsigned),
];

/// A semiring is `GxB_ADD_OP_TYPE`, and in the style `(Add as NAME)` first of all `GrB_NAME_OP_SEMIRING_TYPE`.
macro_rules! semiring {
    (($add:ident $(as $name:ident)?) $op:ident $ty:ident) => {
        pastey::paste!(object!(
            GrB_Semiring,
            SemiringObject(BinaryOpcode::$add, BinaryOpcode::$op, Type::$ty),
            $([<GrB_ $name _ $op:upper _SEMIRING_ $ty>])? [<GxB_ $add:upper _ $op:upper _ $ty>]
        ))
    };
}

macro_rules! semirings {
    ($([$($add:tt)*] of $ops:tt on $types:tt;)*) => { &[$($(semirings!(@row $add $ops $types),)*)*] };
    (@row $add:ident $($rest:tt)*) => { semirings!(@row ($add) $($rest)*) };
    (@row $style:tt [$($op:ident)*] $types:tt) => { each!(semiring $style: $($op)* => $types) };
}

static SEMIRINGS: Table<SemiringObject> = semirings! {
    [(Plus as PLUS)] of [Times Min] on numbers;
    [(Min as MIN)] of [Plus Times First Second Max] on numbers;
    [(Max as MAX)] of [Plus Times First Second Min] on numbers;
    [Plus Times Any] of [First Second Plus Max] on numbers;
    [Times Any] of [Times Min] on numbers;
    [Min] of [Min] on numbers;
    [Max] of [Max] on numbers;
    [Min Max Plus Times Any] of [Pair Minus Rminus Div Rdiv Iseq Isne Isgt Islt Isge Isle Lor Land Lxor] on numbers;
    [Min Max Plus Times Any] of [Firsti Firsti1 Firstj Firstj1 Secondi Secondi1 Secondj Secondj1] on indices;
    [Plus Times Any] of [First Second Pair Plus Minus Rminus Times Div Rdiv] on complex;
    [Bor Band Bxor Bxnor] of [Bor Band Bxor Bxnor] on unsigned;
    [Lor Land Lxor Eq Any] of [Eq Gt Lt Ge Le] on reals;
    [Lor Land Lxor Eq Any] of [Ne] on numbers;
    [Lor Land Lxor Eq Any] of [First Second Pair Lxor] on [BOOL];
    [(Land as LAND) (Eq as LXNOR) Lor Lxor Any] of [Lor] on [BOOL];
    [(Lor as LOR) (Lxor as LXOR) Land Eq Any] of [Land] on [BOOL];
};

/// The predefined object of a built-in operator.
pub fn binary_op(op: &BinaryOp) -> Option<&'static BinaryOpObject> {
    find(BINARY_OPS, |object| object.get().opcode() == op.opcode() && object.get().named_type() == op.named_type())
}

/// The predefined object that means the same as a monoid.
pub fn monoid(monoid: &Monoid) -> Option<&'static MonoidObject> {
    find(MONOIDS, |object| object.is_predefined_as(monoid.op.opcode(), monoid.ty()))
}

/// The predefined object that lends a semiring its name: the first choice among those that mean the same.
pub fn semiring(semiring: &Semiring) -> Option<&'static SemiringObject> {
    use BinaryOpcode::{Any, Eq, Firstj, Firstj1, Land, Lor, Max, Min, Pair, Secondi, Secondi1, Times};
    let (add, multiply) = match (semiring.add.op.opcode(), semiring.multiply.opcode()) {
        (Min | Max | Times | Lor | Land | Eq, Pair) => (Any, Pair),
        (add, Firstj) => (add, Secondi),
        (add, Firstj1) => (add, Secondi1),
        others => others,
    };
    find(SEMIRINGS, |object| object.is_predefined_as(add, multiply, semiring.multiply.named_type()))
}
