//! Where the values of a layer's tiles are kept: in a grid's costs, or in a column with a row for each cell.
//!
//! Both are seen as whole numbers: the bits of a fixed-point value, or else the value itself.

use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::grid::{BLOCKED, Layout, Shape};
use keel_core::refuse;
use keel_core::table::{ColumnType, Values};

use crate::bridge::{Any, fixed};
use crate::grid::KeelGrid;
use crate::table::{Buffer, Column, KeelTable};

pub enum Target {
    Grid(Gd<KeelGrid>),
    Column { table: Gd<KeelTable>, column: Column, width: u32 },
}

impl Target {
    pub fn shape(&self) -> Result<Shape> {
        let (table, width) = match self {
            Self::Grid(grid) => return Ok(*grid.bind().grid()?.shape()),
            Self::Column { table, width, .. } => (table.bind(), *width as usize),
        };
        table.table()?.inspect(|table| {
            let rows = table.ids().len();
            if rows == 0 || !rows.is_multiple_of(width) || table.ids().last() != Some(&(rows as u32)) {
                refuse!(
                    InvalidArgument,
                    "a table of cells has the ids 1 and up, in whole rows of {width}; this has {rows}"
                );
            }
            Shape::new(width as u32, (rows / width) as u32, Layout::Square4)
        })
    }

    /// A script's value. Null is a blocked cell, or a column's zero.
    pub fn value(&self, given: &Any) -> Result<i64> {
        match self {
            Self::Grid(_) if given.0.is_nil() => Ok(BLOCKED.to_bits()),
            Self::Grid(_) => {
                let cost = fixed(given.as_float().ok_or_else(|| given.mismatch("a cost", "a number"))?)?;
                Ok(if cost < Fixed::ZERO { BLOCKED } else { cost }.to_bits())
            }
            Self::Column { .. } if given.0.is_nil() || given.as_text().is_some_and(|text| text.is_empty()) => Ok(0),
            Self::Column { table, column, .. } => match table.bind().buffer(column.kind, given, "a tile's value")? {
                Buffer::Ints(values) if values.len() == 1 && column.kind == ColumnType::Fixed => {
                    Ok(fixed(values[0] as f64)?.to_bits())
                }
                Buffer::Ints(values) if values.len() == 1 => Ok(values[0]),
                Buffer::Fixed(values) if values.len() == 1 => Ok(values[0].to_bits()),
                _ => Err(given.mismatch("a tile's value", &format!("one of a column of {}", column.kind))),
            },
        }
    }

    /// A value for a message.
    pub fn show(&self, value: i64) -> String {
        if self.is_fixed() { Fixed::from_bits(value).to_string() } else { value.to_string() }
    }

    /// Sets every cell.
    pub fn write(&self, values: &[i64]) -> Result<()> {
        match self {
            Self::Grid(grid) => grid.bind().part()?.write()?.set_costs(None, bytemuck::cast_slice(values)),
            Self::Column { table, column, .. } => {
                let ids: Vec<u32> = (1..=values.len() as u32).collect();
                let values = if self.is_fixed() { Values::Fixed(bytemuck::cast_slice(values)) } else { values.into() };
                table.bind().table()?.write(column.id, Some(&ids), values)
            }
        }
    }

    /// The next revision, and the ids and the values of the cells that changed since another.
    pub fn changes(&self, since: u64) -> Result<(u64, Vec<u32>, Vec<i64>)> {
        match self {
            Self::Grid(grid) => {
                let (grid, mut ids) = (grid.bind(), Vec::new());
                let grid = grid.grid()?;
                let revision = grid.changes(since, &mut ids).revision;
                let values = ids.iter().map(|&id| grid.costs().cells()[id as usize - 1].to_bits()).collect();
                Ok((revision, ids, values))
            }
            Self::Column { table, column, .. } => table.bind().table()?.read_with(|reader| {
                let (revision, ids) =
                    reader.changes(column.id, since, |found| (found.revision, found.changed.to_vec()))?;
                let mut values = vec![0; ids.len()];
                let room = match self.is_fixed() {
                    true => bytemuck::cast_slice_mut::<i64, Fixed>(&mut values).into(),
                    false => values.as_mut_slice().into(),
                };
                reader.read(column.id, Some(&ids), room)?;
                Ok((revision, ids, values))
            })?,
        }
    }

    fn is_fixed(&self) -> bool {
        !matches!(self, Self::Column { column, .. } if column.kind != ColumnType::Fixed)
    }
}
