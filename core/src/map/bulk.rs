//! One field of many provinces, to and from a caller's array of any integer type.

use std::sync::Arc;

use super::{Map, ProvinceField, ProvinceId};
use crate::base::{Output, Result};
use crate::refuse;
use crate::table::{Values, ValuesMut};

/// Runs `$body` on the array in a [`Values`] or a [`ValuesMut`], if it holds integers.
macro_rules! with_integers {
    ($family:ident, $values:expr, $array:ident => $body:expr) => {
        match $values {
            $family::U8($array) => $body,
            $family::U16($array) => $body,
            $family::U32($array) => $body,
            $family::U64($array) => $body,
            $family::I32($array) => $body,
            $family::I64($array) => $body,
            _ => refuse!(WrongType, "the fields of provinces are integers"),
        }
    };
}

impl Map {
    /// Reads a field of `provinces`, or of all by index. `out` has one value for each.
    pub fn read_field(&self, field: ProvinceField, provinces: Option<&[ProvinceId]>, out: ValuesMut<'_>) -> Result<()> {
        with_integers!(ValuesMut, out, out => match field {
            ProvinceField::Owner => self.gather(self.owners(), provinces, out),
            ProvinceField::Controller => self.gather(self.controllers(), provinces, out),
            ProvinceField::Development => self.gather(self.developments(), provinces, out),
            ProvinceField::Terrain => self.gather(self.province_terrains(), provinces, out),
            ProvinceField::Flags => self.gather(self.province_flags(), provinces, out),
        })
    }

    /// Writes a field of `provinces`, or of all by index: all of `values`, or none if one is refused.
    pub fn write_field(
        &mut self,
        field: ProvinceField,
        provinces: Option<&[ProvinceId]>,
        values: Values<'_>,
    ) -> Result<()> {
        let shape = Arc::clone(&self.shape);
        let provinces = provinces.unwrap_or(shape.ids.as_slice());
        with_integers!(Values, values, values => self.scatter(field, provinces, values))
    }

    fn gather<S: Copy + Ord + Default + Into<u16>, T: Copy + TryFrom<u16> + Default>(
        &self,
        stored: &[S],
        provinces: Option<&[ProvinceId]>,
        mut out: Output<'_, T>,
    ) -> Result<()> {
        check_count(provinces.map_or(stored.len(), <[_]>::len), out.room())?;
        let value_of = |&id: &ProvinceId| self.province_index(id).map(|index| stored[index as usize]);
        let highest = match provinces {
            Some(ids) => {
                ids.iter().try_fold(S::default(), |highest, id| value_of(id).map(|value| value.max(highest)))?
            }
            None => stored.iter().copied().fold(S::default(), S::max),
        };
        if T::try_from(highest.into()).is_err() {
            refuse!(Overflow, "{} does not fit an integer of {} bits", highest.into(), size_of::<T>() * 8);
        }
        let convert = |value: S| T::try_from(value.into()).unwrap_or_default();
        match provinces {
            Some(ids) => out.write(0, ids.iter().map(|id| convert(value_of(id).unwrap_or_default()))),
            None => out.write(0, stored.iter().map(|&value| convert(value))),
        }
        Ok(())
    }

    fn scatter<T: Copy + TryInto<i64>>(
        &mut self,
        field: ProvinceField,
        ids: &[ProvinceId],
        values: &[T],
    ) -> Result<()> {
        check_count(ids.len(), values.len())?;
        self.set_many(field, ids.iter().zip(values).map(|(&id, &value)| (id, value.try_into().unwrap_or(i64::MAX))))
    }
}

fn check_count(provinces: usize, values: usize) -> Result<()> {
    if provinces != values {
        refuse!(InvalidArgument, "{values} values are given for {provinces} provinces");
    }
    Ok(())
}
