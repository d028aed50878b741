//! Moving data and settings in and out of objects.
