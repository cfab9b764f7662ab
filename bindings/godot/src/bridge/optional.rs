//! Arguments with a default that the `godot` crate allows only to types of our own.

use godot::meta::GodotImmutable;
use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::prelude::*;

/// An object argument that is null by default.
pub struct Maybe<T: GodotClass>(pub Option<Gd<T>>);

impl<T: GodotClass> std::fmt::Debug for Maybe<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl<T: GodotClass> Clone for Maybe<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: GodotClass> GodotConvert for Maybe<T> {
    type Via = Option<Gd<T>>;
    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> FromGodot for Maybe<T> {
    fn try_from_godot(via: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(via))
    }

    fn try_from_variant(variant: &Variant) -> Result<Self, ConvertError> {
        Self::Via::try_from_variant(variant).map(Self)
    }
}

impl<T: GodotClass> ToGodot for Maybe<T> {
    type Pass = ByValue;
    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

#[expect(unsafe_code, reason = "the only default that is ever given is null, which cannot change")]
unsafe impl<T: GodotClass> GodotImmutable for Maybe<T> {}

/// A `Dictionary` of options, typed or not, that is empty by default.
#[derive(Clone, Debug)]
pub struct Given(pub AnyDictionary);

impl Default for Given {
    fn default() -> Self {
        Self(VarDictionary::new().upcast_any_dictionary().into_read_only())
    }
}

impl GodotConvert for Given {
    type Via = AnyDictionary;
    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl FromGodot for Given {
    fn try_from_godot(via: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(via))
    }
}

impl ToGodot for Given {
    type Pass = ByValue;
    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

#[expect(unsafe_code, reason = "the only default that is ever given is read-only")]
unsafe impl GodotImmutable for Given {}
