//! How a store's lines relate to a matrix's rows and columns.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orientation {
    ByRow,
    ByCol,
}

impl Orientation {
    pub fn flipped(self) -> Self {
        match self {
            Self::ByRow => Self::ByCol,
            Self::ByCol => Self::ByRow,
        }
    }

    /// Turns `(row, column)` into `(major, minor)`, and back.
    #[inline]
    pub fn order<T>(self, (first, second): (T, T)) -> (T, T) {
        match self {
            Self::ByRow => (first, second),
            Self::ByCol => (second, first),
        }
    }
}
