//! Types, operators, monoids and semirings as objects.
