//! Converts between a caller's arrays and the lanes of a list or a map.

use super::checks::check_length;
use crate::base::{Output, Result};
use crate::refuse;
use crate::table::values::{Element, Values, Visitor, VisitorMut};
use crate::table::{ColumnSpec, ColumnType};

/// Replaces `lanes` by the caller's items, or keys and values in turn.
pub(super) fn widen_entries(
    spec: &ColumnSpec,
    keys: Option<Values<'_>>,
    items: Values<'_>,
    lanes: &mut Vec<i64>,
) -> Result<()> {
    lanes.clear();
    items.visit(Widen { to: spec.item.scalar, lanes })?;
    let (Some(keys), Some(key_type), count) = (keys, &spec.key, lanes.len()) else { return Ok(()) };
    keys.visit(Widen { to: key_type.scalar, lanes })?;
    if lanes.len() != 2 * count {
        refuse!(InvalidArgument, "{count} values were given for {} keys", lanes.len() - count);
    }
    (0..count).for_each(|at| lanes.extend([lanes[count + at], lanes[at]]));
    lanes.drain(..2 * count);
    Ok(())
}

/// Appends a caller's values as lanes.
pub(super) struct Widen<'a> {
    pub to: ColumnType,
    pub lanes: &'a mut Vec<i64>,
}

impl Visitor for Widen<'_> {
    type Output = Result<()>;

    fn visit<T: Element>(self, values: &[T]) -> Result<()> {
        let to = self.to;
        if !T::writes_to(to) && !values.is_empty() {
            refuse!(WrongType, "{to} cannot be written from {}", T::NAME);
        }
        check_length(values.len())?;
        values.iter().enumerate().try_for_each(|(index, value)| match value.to_lane(to) {
            Some(lane) => {
                self.lanes.push(lane);
                Ok(())
            }
            None => refuse!(Overflow, "{value} at index {index} does not fit {to}"),
        })
    }
}

/// Copies lanes to a caller's array, all or none.
pub(super) struct Narrow<I> {
    pub from: ColumnType,
    pub lanes: I,
}

impl<I: ExactSizeIterator<Item = i64> + Clone> VisitorMut for Narrow<I> {
    type Output = Result<usize>;

    fn visit<T: Element>(self, mut out: Output<'_, T>) -> Result<usize> {
        let (from, count) = (self.from, self.lanes.len());
        if !T::reads_from(from) {
            refuse!(WrongType, "{from} cannot be read as {}", T::NAME);
        } else if out.room() < count {
            refuse!(InvalidArgument, "{count} items do not fit an array of {}", out.room());
        } else if let Some(lane) = self.lanes.clone().find(|&lane| T::from_lane(lane, from).is_none()) {
            refuse!(Overflow, "{lane} does not fit {}", T::NAME);
        }
        out.write(0, self.lanes.filter_map(|lane| T::from_lane(lane, from)));
        Ok(count)
    }
}
