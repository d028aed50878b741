//! Types, operators, monoids and semirings.
