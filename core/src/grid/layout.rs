//! How the coordinates of cells lie on the plane.
//!
//! Geometry is done on a lattice. For squares it is `(x, y)`. For hexes it is `(u, v)`, where `v` counts lines of
//! hexes and `u` counts half cells along a line, so that all layouts share one set of formulas.

/// The form of a grid's cells, and how they are numbered. Hexes in rows have pointed tops, and those in columns flat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Squares with 4 neighbours.
    #[default]
    Square4,
    /// Squares with 8 neighbours.
    Square8,
    /// Hexes whose odd rows are shifted right.
    HexOddRows,
    /// Hexes whose even rows are shifted right.
    HexEvenRows,
    /// Hexes whose odd columns are shifted down.
    HexOddColumns,
    /// Hexes whose even columns are shifted down.
    HexEvenColumns,
    /// Godot's "stairs right", in rows.
    HexStairsRightRows,
    /// Godot's "stairs down", in rows.
    HexStairsDownRows,
    /// Godot's "diamond right", in rows.
    HexDiamondRightRows,
    /// Godot's "diamond down", in rows.
    HexDiamondDownRows,
    /// Godot's "stairs right", in columns.
    HexStairsRightColumns,
    /// Godot's "stairs down", in columns.
    HexStairsDownColumns,
    /// Godot's "diamond right", in columns.
    HexDiamondRightColumns,
    /// Godot's "diamond down", in columns.
    HexDiamondDownColumns,
}

/// A place or an offset on the lattice.
pub(super) type Point = (i32, i32);

/// The steps on squares. Diagonal `4 + i` lies between the straight steps `i` and `(i + 1) % 4`.
pub(super) const SQUARE_STEPS: [Point; 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
const HEX_STEPS: [Point; 6] = [(2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1)];

impl Layout {
    /// Every layout, by its number in saves and in the C ABI.
    pub const ALL: [Self; 14] = [
        Self::Square4,
        Self::Square8,
        Self::HexOddRows,
        Self::HexEvenRows,
        Self::HexOddColumns,
        Self::HexEvenColumns,
        Self::HexStairsRightRows,
        Self::HexStairsDownRows,
        Self::HexDiamondRightRows,
        Self::HexDiamondDownRows,
        Self::HexStairsRightColumns,
        Self::HexStairsDownColumns,
        Self::HexDiamondRightColumns,
        Self::HexDiamondDownColumns,
    ];

    /// Whether the cells are hexes.
    #[inline]
    pub fn is_hex(self) -> bool {
        self as u8 > Self::Square8 as u8
    }

    /// Whether the rows and columns are slanted, so that the grid is no rectangle on the plane.
    #[inline]
    pub(super) fn is_slanted(self) -> bool {
        self as u8 > Self::HexEvenColumns as u8
    }

    /// Whether hexes lie in columns, so that `u` runs down and `v` right.
    #[inline]
    pub(super) fn is_in_columns(self) -> bool {
        matches!(self, Self::HexOddColumns | Self::HexEvenColumns) || self as u8 >= Self::HexStairsRightColumns as u8
    }

    /// The steps to the neighbours, by direction.
    #[inline]
    pub(super) fn steps(self) -> &'static [Point] {
        match self {
            Self::Square4 => &SQUARE_STEPS[..4],
            Self::Square8 => &SQUARE_STEPS,
            _ => &HEX_STEPS,
        }
    }

    #[inline]
    pub(super) fn point(self, x: i32, y: i32) -> Point {
        match self {
            Self::Square4 | Self::Square8 => (x, y),
            Self::HexOddRows => (2 * x + (y & 1), y),
            Self::HexEvenRows => (2 * x + (!y & 1), y),
            Self::HexOddColumns => (2 * y + (x & 1), x),
            Self::HexEvenColumns => (2 * y + (!x & 1), x),
            Self::HexStairsRightRows => (2 * x + y, y),
            Self::HexStairsDownRows => (x, 2 * y + x),
            Self::HexDiamondRightRows => (x + y, y - x),
            Self::HexDiamondDownRows => (x - y, y + x),
            Self::HexStairsRightColumns => (y, 2 * x + y),
            Self::HexStairsDownColumns => (2 * y + x, x),
            Self::HexDiamondRightColumns => (y - x, x + y),
            Self::HexDiamondDownColumns => (x + y, x - y),
        }
    }

    /// The inverse of [`point`](Self::point).
    #[inline]
    pub(super) fn coordinates(self, (u, v): Point) -> (i32, i32) {
        match self {
            Self::Square4 | Self::Square8 => (u, v),
            Self::HexOddRows | Self::HexEvenRows => (u >> 1, v),
            Self::HexOddColumns | Self::HexEvenColumns => (v, u >> 1),
            Self::HexStairsRightRows => ((u - v) >> 1, v),
            Self::HexStairsDownRows => (u, (v - u) >> 1),
            Self::HexDiamondRightRows => ((u - v) >> 1, (u + v) >> 1),
            Self::HexDiamondDownRows => ((u + v) >> 1, (v - u) >> 1),
            Self::HexStairsRightColumns => ((v - u) >> 1, u),
            Self::HexStairsDownColumns => (v, (u - v) >> 1),
            Self::HexDiamondRightColumns => ((v - u) >> 1, (u + v) >> 1),
            Self::HexDiamondDownColumns => ((u + v) >> 1, (u - v) >> 1),
        }
    }

    /// The fewest steps that make up an offset: two directions, each with its count. On squares with 8 neighbours
    /// the second is the diagonal.
    #[inline]
    pub(super) fn legs(self, (u, v): Point) -> [(u8, i32); 2] {
        let (left, up, across, down) = (u8::from(u < 0), u8::from(v < 0), u.abs(), v.abs());
        let (sideways, upright) = (2 * left, 1 + 2 * up);
        let quarter = (left ^ up) + 2 * up;
        match self {
            Self::Square4 => [(sideways, across), (upright, down)],
            Self::Square8 => [
                (if across < down { upright } else { sideways }, (across - down).abs()),
                (4 + quarter, across.min(down)),
            ],
            _ if across > down => [(3 * left, (across - down) / 2), (1 + quarter + up, down)],
            _ => [(1 + 4 * up, (down + u) / 2), (2 + 2 * up, (down - u) / 2)],
        }
    }

    /// The direction that undoes a step.
    #[inline]
    pub(super) fn opposite(self, direction: u8) -> u8 {
        if self.is_hex() { (direction + 3) % 6 } else { direction ^ 2 }
    }
}

/// The fewest steps over an offset on hexes.
#[inline]
pub(super) fn hex_steps((u, v): Point) -> i32 {
    v.abs() + (u.abs() - v.abs()).max(0) / 2
}
