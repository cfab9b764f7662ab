//! Encodes variable-length cells: text, lists and maps. In memory each item is widened to 64 bits (a *lane*); in a file
//! it has its declared type.

use super::{Field, FieldType, StateWriter};
use crate::base::Result;
use crate::{error, refuse};

const LANE: usize = size_of::<i64>();

/// What the cells of a column hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// UTF-8. It is saved as a list of texts.
    Text,
    /// Items of a type. It is saved as a group of each cell's `size` and all the `items`.
    List(FieldType),
    /// Alternating keys and values. It is saved as a list is, with `keys` beside the `items`.
    Map(FieldType, FieldType),
}

impl Shape {
    /// The name and type of each lane of an item.
    fn lanes(self) -> impl Iterator<Item = (&'static str, FieldType)> + Clone {
        let (key, item) = match self {
            Self::Text => (None, None),
            Self::List(item) => (None, Some(item)),
            Self::Map(key, item) => (Some(key), Some(item)),
        };
        key.map(|key| ("keys", key)).into_iter().chain(item.map(|item| ("items", item)))
    }

    /// The type tags of the key and the item (0 if absent), which a snapshot stores beside its images.
    pub(super) fn tags(self) -> [u8; 2] {
        match self {
            Self::Text => [0, 0],
            Self::List(item) => [0, item as u8],
            Self::Map(key, item) => [key as u8, item as u8],
        }
    }

    pub(super) fn of_image(field: Field<'_>) -> Result<Self> {
        let tags = field.payload.last_chunk::<2>().ok_or_else(|| error!(Corrupt, "an image has no shape"))?;
        Ok(match tags.map(FieldType::from_tag) {
            [Some(key), Some(item)] => Self::Map(key, item),
            [None, Some(item)] => Self::List(item),
            _ => Self::Text,
        })
    }
}

impl FieldType {
    /// One element of a payload, widened to 64 bits.
    pub fn lane(self, element: &[u8]) -> i64 {
        let mut wide = [0; LANE];
        wide[..element.len()].copy_from_slice(element);
        let lane = i64::from_le_bytes(wide);
        if self == Self::I32 { (lane as i32).into() } else { lane }
    }
}

impl StateWriter<'_> {
    /// Writes variable-length cells in full, as a file holds them.
    pub fn cells<'c>(&mut self, name: &str, shape: Shape, cells: impl ExactSizeIterator<Item = &'c [u8]> + Clone) {
        if shape == Shape::Text {
            return self.texts(name, cells.map(|cell| std::str::from_utf8(cell).unwrap_or_default()));
        }
        let stride = shape.lanes().count() * LANE;
        self.group(name, |out| {
            out.values_from("size", cells.clone().map(|cell| (cell.len() / stride) as u32));
            for ((name, field_type), start) in shape.lanes().zip((0..).step_by(LANE)) {
                let items = cells.clone().flat_map(|cell| cell.chunks_exact(stride));
                out.pieces(field_type, name, items.map(|item| &item[start..start + field_type.width()]));
            }
        });
    }
}

impl Field<'_> {
    /// Gives `take` each cell that [`StateWriter::cells`] wrote.
    pub fn read_cells(self, shape: Shape, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if shape == Shape::Text {
            return self.texts()?.try_for_each(|text| take(text.as_bytes()));
        }
        let (group, mut lanes, mut cell) = (self.group()?, Vec::new(), Vec::<i64>::new());
        let sizes = group.values::<u32>("size")?;
        let total: u64 = sizes.iter().map(u64::from).sum();
        for (name, field_type) in shape.lanes() {
            let elements = group.field(name)?.payload_of(field_type)?.chunks_exact(field_type.width());
            if elements.len() as u64 != total {
                refuse!(Corrupt, "the saved sizes of `{}` do not add up to its {name}", self.name);
            }
            lanes.push(elements.map(move |element| field_type.lane(element)));
        }
        sizes.iter().try_for_each(|size| {
            cell.clear();
            (0..size).for_each(|_| cell.extend(lanes.iter_mut().filter_map(Iterator::next)));
            take(bytemuck::cast_slice(&cell))
        })
    }
}
