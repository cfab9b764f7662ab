//! What a knowledge's rules declare, for generated code and for tools.

use super::program::{Parameter, Program, Rows};
use super::types::Type;
use crate::base::Result;
use crate::knowledge::Knowledge;
use crate::knowledge::outline::{Outline, OutlineCall, OutlineColumn, OutlineTable, OutlineType, ValueType};

impl Type {
    pub(super) fn value_type(&self) -> ValueType {
        match self {
            Self::Unknown | Self::Nothing => ValueType::Nothing,
            Self::None | Self::Row(_) => ValueType::Row,
            Self::Int => ValueType::Int,
            Self::Fixed => ValueType::Fixed,
            Self::Bool => ValueType::Bool,
            Self::Date => ValueType::Date,
            Self::Being(_) => ValueType::Being,
            Self::Text | Self::Duration(_) | Self::Record(_) | Self::State(_) => ValueType::Text,
            Self::List(_) => ValueType::List,
            Self::Map(_) => ValueType::Map,
        }
    }
}

fn outline_type(program: &Program, knowledge: &Knowledge, ty: &Type) -> OutlineType {
    let parts = ty.lanes().iter().map(|part| outline_type(program, knowledge, part)).collect();
    OutlineType { value_type: ty.value_type(), spelling: program.spell(knowledge, ty), parts }
}

/// It is empty for a knowledge with no rules.
pub fn outline(knowledge: &Knowledge) -> Result<Outline> {
    let Some(program) = Program::of(knowledge)? else { return Ok(Outline::default()) };
    let call = |name: &str, parameters: &[Parameter]| OutlineCall {
        name: name.into(),
        parameters: parameters.iter().map(|it| (it.name.clone(), outline_type(&program, knowledge, &it.ty))).collect(),
    };
    let tables = program.tables.iter().enumerate().filter(|(_, table)| !table.is_hidden).map(|(index, table)| {
        let columns =
            table.columns.iter().map(|&column| &program.columns[column]).filter(|column| !column.is_hidden()).map(
                |column| {
                    let is_plain = !column.ty.is_nested() && !matches!(column.ty, Type::State(_));
                    let is_stored = is_plain && matches!(column.kind, super::program::ColumnKind::Stored { .. });
                    let ty = outline_type(&program, knowledge, &column.ty);
                    OutlineColumn {
                        name: column.name.clone(),
                        ty,
                        is_stored,
                        is_writable: is_stored && !column.is_read_only,
                        is_built_in: false,
                    }
                },
            );
        let coordinate = if table.rows == Rows::Map(0) { Type::Fixed } else { Type::Int };
        let of_places = [("x", coordinate.clone()), ("y", coordinate), ("neighbours", Type::list(Type::Row(index)))]
            .into_iter()
            .filter(|(name, _)| matches!(table.rows, Rows::Grid(_) | Rows::Map(0)) && table.names.all(name).is_empty())
            .map(|(name, ty)| OutlineColumn {
                name: name.into(),
                ty: outline_type(&program, knowledge, &ty),
                is_stored: false,
                is_writable: false,
                is_built_in: true,
            });
        OutlineTable {
            name: table.name.clone(),
            is_of_map: matches!(table.rows, Rows::Map(_)),
            columns: columns.chain(of_places).collect(),
        }
    });
    Ok(Outline {
        tables: tables.collect(),
        events: program.events.iter().map(|event| call(&event.name, &event.parameters)).collect(),
        actions: program.actions.iter().map(|action| call(&action.name, &action.parameters)).collect(),
        uses_map: program.uses_map,
    })
}
