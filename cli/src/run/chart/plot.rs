//! One plot over time, as SVG. It holds no text of users, which the page's HTML has.

use std::ops::Range;

use keel_core::base::Result;
use keel_core::error;
use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then two more.
pub const COLOURS: [u32; 10] =
    [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000, 0xB5A900, 0x6A3D9A, 0x8C564B];
/// For `none` and `false`, which are seldom what the reader looks for.
pub const GREY: u32 = 0xA0A0A0;

pub enum Mark {
    /// The height at each moment.
    Line(u32, Vec<Option<f64>>),
    /// The lower and the upper edge at each moment.
    Band(u32, Vec<Option<[f64; 2]>>),
}

/// The moments in some unit, and that unit.
pub struct Times(pub Vec<f64>, pub &'static str);

impl Mark {
    fn heights(&self) -> Vec<f64> {
        match self {
            Self::Line(_, heights) => heights.iter().flatten().copied().collect(),
            Self::Band(_, edges) => edges.iter().flatten().flatten().copied().collect(),
        }
    }
}

/// A range of heights that holds all the marks, with some room.
pub fn range_of<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Range<f64> {
    let heights = Vec::from_iter(marks.into_iter().flat_map(Mark::heights));
    let [low, high] = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or(0.0));
    let room = ((high - low) / 20.0).max(high.abs() / 1e6);
    let room = if high == low { room.max(1.0) } else { room };
    low - room..high + room
}

/// A number with about four digits, or all of its whole ones.
pub fn number(value: f64) -> String {
    let places = (3.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize;
    let text = format!("{value:.places$}");
    let text = if places > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

pub fn draw(Times(times, unit): &Times, marks: &[Mark], heights: Range<f64>, suffix: &str) -> Result<String> {
    let failed = |cause| error!(Io, "cannot draw the chart: {cause}");
    let colour = |rgb: u32| RGBColor((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8);
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (440, 280)).into_drawing_area();
    let end = times.last().copied().filter(|&end| end > 0.0).unwrap_or(1.0);
    let mut chart = (ChartBuilder::on(&area).margin(14).x_label_area_size(40).y_label_area_size(56))
        .build_cartesian_2d(0.0..end, heights)
        .map_err(failed)?;
    (chart.configure_mesh().max_light_lines(0).bold_line_style(colour(0xE8E8E8)).label_style(("sans-serif", 16)))
        .x_labels(8)
        .y_labels(7)
        .x_label_formatter(&|time| number(*time))
        .y_label_formatter(&|height| number(*height) + suffix)
        .x_desc(*unit)
        .draw()
        .map_err(failed)?;
    for mark in marks {
        match mark {
            Mark::Band(rgb, edges) => {
                let edge =
                    |side: usize| times.iter().zip(edges).filter_map(move |(&time, at)| Some((time, (*at)?[side])));
                let outline = Vec::from_iter(edge(0).chain(edge(1).rev()));
                chart.draw_series([Polygon::new(outline, colour(*rgb).mix(0.18))]).map_err(failed)?;
            }
            Mark::Line(rgb, heights) => {
                let points = Vec::from_iter(times.iter().zip(heights).filter_map(|(&time, at)| Some((time, (*at)?))));
                chart
                    .draw_series(points.last().map(|&end| Circle::new(end, 3, colour(*rgb).filled())))
                    .map_err(failed)?;
                chart.draw_series(LineSeries::new(points, colour(*rgb).stroke_width(2))).map_err(failed)?;
            }
        }
    }
    drop((chart, area));
    Ok(svg)
}
