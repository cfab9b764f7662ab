//! Enums that GDScript knows by name, such as `KeelTable.ColumnType`, which `#[constant]` cannot declare.

pub struct Declaration {
    pub class: &'static str,
    pub name: &'static str,
    /// Each constant's name, number and help.
    pub constants: &'static [(&'static str, i64, &'static str)],
}

/// Declares an enum of a class, with the core's value for each constant. The Rust type holds any integer,
/// since a script can pass one; `get` refuses those that name nothing.
macro_rules! script_enum {
    ($class:ident.$name:ident: $core:ty { $(#[doc = $help:literal] $constant:ident = $number:literal => $value:expr,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub i64);

        #[allow(dead_code, reason = "not every enum crosses in both directions")]
        impl $name {
            $(pub const $constant: Self = Self($number);)*

            pub fn declaration() -> $crate::bridge::enums::Declaration {
                $crate::bridge::enums::Declaration {
                    class: stringify!($class),
                    name: stringify!($name),
                    constants: &[$((stringify!($constant), $number, $help)),*],
                }
            }

            pub fn get(self) -> keel_core::base::Result<$core> {
                match self.0 {
                    $($number => Ok($value),)*
                    other => keel_core::refuse!(InvalidArgument, "{other} is not a {}.{}", stringify!($class), stringify!($name)),
                }
            }

            pub fn of(value: $core) -> Self {
                [$(($value, $number)),*].into_iter().find(|pair| pair.0 == value).map_or(Self(0), |pair| Self(pair.1))
            }
        }

        impl godot::meta::GodotConvert for $name {
            type Via = i64;
            fn godot_shape() -> godot::meta::shape::GodotShape {
                use godot::meta::shape::{EnumeratorShape, GodotShape};
                GodotShape::Enum {
                    variant_type: godot::builtin::VariantType::INT,
                    enumerators: vec![$(EnumeratorShape::new_int(stringify!($constant), $number)),*].into(),
                    godot_name: Some(concat!(stringify!($class), ".", stringify!($name)).into()),
                    is_bitfield: false,
                }
            }
        }

        impl godot::meta::FromGodot for $name {
            fn try_from_godot(via: i64) -> std::result::Result<Self, godot::meta::error::ConvertError> {
                Ok(Self(via))
            }
        }

        impl godot::meta::ToGodot for $name {
            type Pass = godot::meta::conv::ByValue;
            fn to_godot(&self) -> i64 {
                self.0
            }
        }

        impl godot::register::property::SimpleVar for $name {}
        impl godot::register::property::Export for $name {}

        impl $crate::bridge::refusal::Returned for $name {
            type Seen = Self;
            fn seen(result: std::result::Result<Self, godot::global::Error>) -> Self {
                result.unwrap_or_default()
            }
        }

        #[expect(unsafe_code, reason = "an integer has no shared state")]
        unsafe impl godot::meta::GodotImmutable for $name {}
    };
}
pub(crate) use script_enum;
