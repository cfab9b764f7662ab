//! Movers between two ticks, as positions or as the instances of a `MultiMesh`.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::rules::{Drawing, ValueType};
use keel_core::runtime::World;

use super::formulas::as_float;
use crate::bridge::{Answer, Any, Given, Options, narrow, packed, required};
use crate::runtime::KeelWorld;

const PLACE_OPTIONS: [&str; 3] = ["scale", "origin", "progress"];
const LOOK_OPTIONS: [&str; 3] = ["colors", "color_by", "custom_data"];

/// Transforms that change nothing, as a `MultiMesh` stores them: row by row, each ending in its offset.
const FLAT: [f32; 8] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
const SOLID: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// By table, the buffer that it was last drawn into and that buffer's form, so that a frame writes only what changes.
#[derive(Default)]
pub struct Buffers(RefCell<HashMap<String, ([usize; 4], PackedFloat32Array)>>);

/// Where the parts of one instance lie among its floats.
struct Instance {
    transform: &'static [f32],
    color: Option<usize>,
    custom_data: Option<usize>,
    stride: usize,
}

impl Instance {
    fn of(multimesh: &MultiMesh) -> Self {
        let transform: &[f32] =
            if multimesh.get_transform_format() == TransformFormat::TRANSFORM_2D { &FLAT } else { &SOLID };
        let color = multimesh.is_using_colors().then_some(transform.len());
        let after_color = color.map_or(transform.len(), |at| at + 4);
        let custom_data = multimesh.is_using_custom_data().then_some(after_color);
        Self { transform, color, custom_data, stride: custom_data.map_or(after_color, |at| at + 4) }
    }
}

/// What the options put in the colours and the custom data.
struct Appearance {
    colors: Option<PackedColorArray>,
    color_by: Option<String>,
    custom_data: Option<Vec<String>>,
}

impl Appearance {
    fn new(options: &Options, instance: &Instance, rows: usize) -> Result<Self> {
        let look = Self {
            colors: options.any("colors").map(colors).transpose()?,
            color_by: options.text("color_by")?,
            custom_data: options.any("custom_data").map(|it| it.texts("the option `custom_data`")).transpose()?,
        };
        match (look.colors.as_ref().map(PackedColorArray::len), &look.color_by) {
            (Some(_), _) if instance.color.is_none() => {
                refuse!(WrongState, "`colors` needs `use_colors` in the MultiMesh")
            }
            (None | Some(0), Some(_)) => refuse!(InvalidArgument, "`color_by` needs `colors` to choose from"),
            (Some(count), None) if count != 1 && count != rows => {
                refuse!(InvalidArgument, "without `color_by`, `colors` must be one color or {rows}, not {count}")
            }
            _ => {}
        }
        match look.custom_data.as_ref().map(Vec::len) {
            Some(_) if instance.custom_data.is_none() => {
                refuse!(WrongState, "`custom_data` needs `use_custom_data` in the MultiMesh")
            }
            Some(count @ 5..) => refuse!(InvalidArgument, "`custom_data` has room for 4 columns, not {count}"),
            _ => Ok(look),
        }
    }

    /// Whether it leaves some of an instance's floats to the script.
    fn is_partial(&self, instance: &Instance) -> bool {
        instance.color.is_some() != self.colors.is_some()
            || instance.custom_data.is_some() != self.custom_data.is_some()
    }

    fn write(&self, world: &mut World, table: &str, instance: &Instance, out: &mut [f32]) -> Result<()> {
        if let Some((colors, at)) = self.colors.as_ref().map(PackedColorArray::as_slice).zip(instance.color) {
            let paint = |(floats, color): (&mut [f32], &Color)| {
                floats[at..at + 4].copy_from_slice(&[color.r, color.g, color.b, color.a]);
            };
            let rows = out.chunks_exact_mut(instance.stride);
            match &self.color_by {
                None => rows.zip(colors.iter().cycle()).for_each(paint),
                Some(column) => world.read_column(table, column, |kind, cells| {
                    let shift = if kind == ValueType::Fixed { 32 } else { 0 };
                    let chosen = |cell: &i64| &colors[(cell >> shift).rem_euclid(colors.len() as i64) as usize];
                    rows.zip(cells.iter().map(chosen)).for_each(paint);
                })?,
            }
        }
        for (column, at) in self.custom_data.iter().flatten().zip(instance.custom_data.unwrap_or(0)..) {
            world.read_column(table, column, |kind, cells| {
                let rows = out.chunks_exact_mut(instance.stride);
                rows.zip(cells).for_each(|(floats, &cell)| floats[at] = as_float(kind, cell) as f32);
            })?;
        }
        Ok(())
    }
}

fn colors(given: &Any) -> Result<PackedColorArray> {
    if given.0.get_type() == VariantType::PACKED_COLOR_ARRAY {
        return Ok(given.0.to());
    }
    let color = |item: &Any| item.0.try_to::<Color>().map_err(|_| item.mismatch("the option `colors`", "colors"));
    given.items().unwrap_or_else(|| vec![given.clone()]).iter().map(color).collect()
}

/// Room for so many instances. It keeps the colours and the custom data of those in `old`.
fn buffer(old: Option<PackedFloat32Array>, instance: &Instance, count: usize) -> PackedFloat32Array {
    let mut buffer = old.unwrap_or_default();
    let kept = buffer.len() / instance.stride;
    buffer.resize(count * instance.stride);
    for (index, floats) in buffer.as_mut_slice().chunks_exact_mut(instance.stride).enumerate() {
        floats[..instance.transform.len()].copy_from_slice(instance.transform);
        if index >= kept {
            floats[instance.transform.len()..].fill(0.0);
            instance.color.into_iter().for_each(|at| floats[at..at + 4].fill(1.0));
        }
    }
    buffer
}

impl KeelWorld {
    /// How to draw a table, and how many rows it has.
    fn drawing(&self, table: &str, options: &Options) -> Result<(Drawing, usize)> {
        let pair = |key, usual| options.vector(key).map(|given| given.map_or([usual; 2], |given| [given.x, given.y]));
        let (scale, origin, progress) = (pair("scale", 1.0)?, pair("origin", 0.0)?, options.float("progress")?);
        if let Some(progress) = progress.filter(|progress| !(0.0..=1.0).contains(progress)) {
            refuse!(InvalidArgument, "`progress` is from 0 to 1, not {progress}");
        }
        self.ask(|world| {
            let share = progress.unwrap_or_else(|| world.clock().read().progress().to_f64()) as f32;
            let drawing = Drawing { share, scale, origin, ..Drawing::default() };
            Ok((drawing, world.positions(table, &drawing, &mut [])?))
        })
    }

    fn fill(&self, multimesh: &mut MultiMesh, table: &str, options: &Given) -> Result<()> {
        let options = Options::new(options, &[PLACE_OPTIONS, LOOK_OPTIONS].concat())?;
        let ((drawing, rows), instance) = (self.drawing(table, &options)?, Instance::of(multimesh));
        let (look, had) = (Appearance::new(&options, &instance, rows)?, multimesh.get_instance_count() as usize);
        // Room to spare, since each new count allocates on the graphics card.
        let count = if rows <= had { had } else { rows.max(had + had / 4) };
        let (is_partial, columns) = (look.is_partial(&instance), look.custom_data.as_ref().map_or(0, Vec::len));
        let form = [instance.transform.len(), instance.stride, columns, count];
        let kept = self.buffers.0.borrow_mut().remove(table).filter(|kept| kept.0 == form && !is_partial);
        let new = || buffer((had > 0 && is_partial).then(|| multimesh.get_buffer()), &instance, count);
        let mut buffer = kept.map_or_else(new, |kept| kept.1);
        let drawing = Drawing { stride: instance.stride, offsets: [3, instance.transform.len() - 1], ..drawing };
        self.ask(|world| {
            let floats = &mut buffer.as_mut_slice()[..rows * instance.stride];
            world.positions(table, &drawing, floats)?;
            look.write(world, table, &instance, floats)
        })?;
        if count != had {
            multimesh.set_instance_count(narrow(count as i64, "a count of instances")?);
        }
        multimesh.set_visible_instance_count(rows as i32);
        if count > 0 {
            multimesh.set_buffer(&buffer);
        }
        if !is_partial {
            self.buffers.0.borrow_mut().insert(table.into(), (form, buffer));
        }
        Ok(())
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// Where each row of a table that `moves` is now, eased between ticks, in the order of `KeelTable.get_rows`.
    ///
    /// A cell is 1 wide, and the first one's center is at 0.5. On a map, positions are in its pixels. The options are a
    /// `scale` and then an `origin`, each a number or a `Vector2`, and the `progress` towards the next tick, from 0 to
    /// 1, which by default is the clock's.
    #[func]
    fn read_positions(
        &self,
        table: StringName,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer<PackedVector2Array> {
        let table = table.to_string();
        let (drawing, rows) = self.drawing(&table, &Options::new(&options, &PLACE_OPTIONS)?)?;
        let mut floats = vec![0.0; 2 * rows];
        self.ask(|world| world.positions(&table, &drawing, &mut floats))?;
        Ok(packed(floats.chunks_exact(2).map(|pair| Vector2::new(pair[0], pair[1]))))
    }

    /// Puts an instance, upright and unscaled, at each of `read_positions`: in 3D, on the plane of x and z. It raises
    /// `instance_count` as needed, and sets `visible_instance_count` to the number of rows.
    ///
    /// It has the options of `read_positions`, and three more. `colors` is one `Color`, or one for each row. With
    /// `color_by`, a column's name, a row's value is its index in `colors`, which repeat. `custom_data` is up to four
    /// columns' names, whose values a shader gets as `INSTANCE_CUSTOM`. Colors and custom data that the `MultiMesh` uses
    /// and the options do not give are kept, at the cost of reading its buffer back.
    #[func(gd_self)]
    fn fill_multimesh(
        this: Gd<Self>,
        multimesh: Option<Gd<MultiMesh>>,
        table: StringName,
        #[opt(default = Given::default())] options: Given,
    ) -> Answer {
        let mut multimesh = required(multimesh)?;
        this.bind().fill(&mut multimesh, &table.to_string(), &options)?;
        // Otherwise a `MultiMeshInstance2D` keeps its first bounds, and vanishes when the camera leaves them.
        multimesh.emit_changed();
        Ok(())
    }
}
