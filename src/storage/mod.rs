//! Matrix formats, and arrays with host and device copies.
