use bytemuck::{Pod, Zeroable};

/// A being's number in one knowledge. Ids count from 1, so zeroed memory means "no being".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct BeingId(pub u32);

impl BeingId {
    /// No being.
    pub const NONE: Self = Self(0);
}
