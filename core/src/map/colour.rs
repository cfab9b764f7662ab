use std::fmt;

use crate::base::Result;
use crate::refuse;

/// A colour as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Colour(pub(super) u32);

impl Colour {
    /// Refuses a number above `0xFFFFFF`.
    pub fn new(bits: u32) -> Result<Self> {
        if bits > 0xFF_FFFF {
            refuse!(InvalidArgument, "{bits:#X} is no colour: a colour is 0xRRGGBB, with no alpha");
        }
        Ok(Self(bits))
    }

    /// From red, green and blue.
    #[inline]
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self(u32::from_be_bytes([0, red, green, blue]))
    }

    /// From the form `x0A1B2C`, by which Paradox's files name a province.
    pub(super) fn from_paradox(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('0').unwrap_or(text).strip_prefix(['x', 'X'])?;
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u32::from_str_radix(digits, 16).ok().filter(|_| is_hex).map(Self)
    }

    /// As `0xRRGGBB`.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Red, green and blue.
    pub const fn to_rgb(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }
}

/// `#RRGGBB`.
impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:06X}", self.0)
    }
}
