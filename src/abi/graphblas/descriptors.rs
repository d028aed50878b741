//! The descriptor handle, and the predefined descriptors.

use super::handles::handle_of;
use crate::graphblas::descriptor::DescriptorObject;

pub struct GB_Descriptor_opaque(());
pub type GrB_Descriptor = *mut GB_Descriptor_opaque;
handles!(GB_Descriptor_opaque => DescriptorObject);

macro_rules! predefined {
    ($($letters:ident)*) => {pastey::paste! {$(
        #[unsafe(no_mangle)]
        pub static mut [<GrB_DESC_ $letters>]: GrB_Descriptor = {
            static OBJECT: DescriptorObject = DescriptorObject::builtin(concat!("GrB_DESC_", stringify!($letters)));
            handle_of(&OBJECT)
        };
    )*}};
}

predefined! {
        T0    T1    T0T1
    C   CT0   CT1   CT0T1
    S   ST0   ST1   ST0T1
    SC  SCT0  SCT1  SCT0T1
    R   RT0   RT1   RT0T1
    RC  RCT0  RCT1  RCT0T1
    RS  RST0  RST1  RST0T1
    RSC RSCT0 RSCT1 RSCT0T1
}
