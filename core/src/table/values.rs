use super::column::{ColumnType, canonical};
use crate::base::{Fixed, Output};

macro_rules! value_types {
    ($($variant:ident: $rust:ty),*) => {
        /// A caller's array, of whichever element type it has.
        #[derive(Clone, Copy, Debug)]
        #[expect(missing_docs, reason = "each is named after its element type")]
        pub enum Values<'a> { $($variant(&'a [$rust])),* }

        /// A caller's array to fill, of whichever element type it has.
        #[derive(Debug)]
        #[expect(missing_docs, reason = "each is named after its element type")]
        pub enum ValuesMut<'a> { $($variant(Output<'a, $rust>)),* }

        $(impl<'a> From<&'a [$rust]> for Values<'a> {
            fn from(values: &'a [$rust]) -> Self { Self::$variant(values) }
        }

        impl<'a> From<&'a mut [$rust]> for ValuesMut<'a> {
            fn from(values: &'a mut [$rust]) -> Self { Self::$variant(values.into()) }
        })*

        impl Values<'_> {
            pub(super) fn visit<V: Visitor>(self, visitor: V) -> V::Output {
                match self { $(Self::$variant(values) => visitor.visit(values)),* }
            }
        }

        impl ValuesMut<'_> {
            pub(super) fn visit<V: VisitorMut>(self, visitor: V) -> V::Output {
                match self { $(Self::$variant(values) => visitor.visit(values)),* }
            }
        }
    };
}
value_types!(U8: u8, U16: u16, U32: u32, U64: u64, I32: i32, I64: i64, F32: f32, F64: f64, Fixed: Fixed);

pub(super) trait Visitor {
    type Output;
    fn visit<T: Element>(self, values: &[T]) -> Self::Output;
}

pub(super) trait VisitorMut {
    type Output;
    fn visit<T: Element>(self, values: Output<'_, T>) -> Self::Output;
}

/// Converts between a caller's element and a column's lane. `None` means that it does not fit.
pub(super) trait Element: Copy + Default + std::fmt::Display {
    const NAME: &'static str;
    fn writes_to(column: ColumnType) -> bool;
    fn reads_from(column: ColumnType) -> bool;
    fn to_lane(self, column: ColumnType) -> Option<i64>;
    fn from_lane(lane: i64, column: ColumnType) -> Option<Self>;

    /// As `from_lane`, for a lane that is known to fit. With no test in it, a loop over it is vectorised.
    #[inline]
    fn from_fitting_lane(lane: i64, column: ColumnType) -> Self {
        Self::from_lane(lane, column).unwrap_or_default()
    }
}

macro_rules! integer_elements {
    ($($rust:ty),*) => {$(
        impl Element for $rust {
            const NAME: &'static str = stringify!($rust);

            fn writes_to(column: ColumnType) -> bool {
                !column.is_collection()
            }

            fn reads_from(column: ColumnType) -> bool {
                !matches!(column, ColumnType::Fixed | ColumnType::Signal) && !column.is_collection()
            }

            #[inline]
            fn to_lane(self, column: ColumnType) -> Option<i64> {
                match column {
                    ColumnType::Int32 => i32::try_from(self).ok().map(i64::from),
                    ColumnType::Int64 | ColumnType::Date => i64::try_from(self).ok(),
                    ColumnType::Fixed => i32::try_from(self).ok().map(|whole| i64::from(whole) << 32),
                    ColumnType::Being | ColumnType::Row | ColumnType::Link => u32::try_from(self).ok().map(i64::from),
                    ColumnType::Signal => Some((self as f32).to_bits().into()),
                    ColumnType::Bool => i64::try_from(self).ok().filter(|lane| matches!(lane, 0 | 1)),
                    ColumnType::Text | ColumnType::List | ColumnType::Map => None,
                }
            }

            #[inline]
            fn from_lane(lane: i64, _: ColumnType) -> Option<Self> {
                lane.try_into().ok()
            }

            #[inline]
            fn from_fitting_lane(lane: i64, _: ColumnType) -> Self {
                lane as Self
            }
        }
    )*};
}
integer_elements!(u8, u16, u32, u64, i32, i64);

macro_rules! float_elements {
    ($($rust:ty),*) => {$(
        /// Any number can be read as a float, for display, but a float can only be written to a signal column.
        impl Element for $rust {
            const NAME: &'static str = stringify!($rust);

            fn writes_to(column: ColumnType) -> bool {
                column == ColumnType::Signal
            }

            fn reads_from(column: ColumnType) -> bool {
                !column.is_reference() && !column.is_collection()
            }

            #[inline]
            fn to_lane(self, _: ColumnType) -> Option<i64> {
                Some(canonical(self as f32).to_bits().into())
            }

            #[inline]
            fn from_lane(lane: i64, column: ColumnType) -> Option<Self> {
                Some(match column {
                    ColumnType::Signal => f32::from_bits(lane as u32).into(),
                    ColumnType::Fixed => lane as Self / Fixed::ONE.to_bits() as Self,
                    _ => lane as Self,
                })
            }
        }
    )*};
}
float_elements!(f32, f64);

impl Element for Fixed {
    const NAME: &'static str = "fixed point";

    fn writes_to(column: ColumnType) -> bool {
        matches!(column, ColumnType::Fixed | ColumnType::Signal)
    }

    fn reads_from(column: ColumnType) -> bool {
        matches!(column, ColumnType::Fixed | ColumnType::Int32 | ColumnType::Int64)
    }

    #[inline]
    fn to_lane(self, column: ColumnType) -> Option<i64> {
        Some(if column == ColumnType::Signal { self.to_f32().to_bits().into() } else { self.to_bits() })
    }

    #[inline]
    fn from_lane(lane: i64, column: ColumnType) -> Option<Self> {
        if column == ColumnType::Fixed { Some(lane) } else { lane.to_lane(ColumnType::Fixed) }.map(Self::from_bits)
    }
}
