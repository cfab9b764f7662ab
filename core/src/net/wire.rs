//! Values as the bytes of a message. A number takes 7 bits a byte, lowest first; bytes follow their length.

use crate::time::Ratio;

pub(super) trait Wire<'a>: Sized {
    fn write(&self, out: &mut Vec<u8>);

    /// None if the input is cut short or holds no such value.
    fn read(input: &mut &'a [u8]) -> Option<Self>;
}

impl Wire<'_> for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let length = input.iter().take(10).position(|&byte| byte < 0x80)? + 1;
        let bytes = input.split_off(..length)?.iter().rev();
        bytes.fold(0u128, |value, &byte| value << 7 | u128::from(byte & 0x7f)).try_into().ok()
    }
}

impl Wire<'_> for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        u64::read(input)?.try_into().ok()
    }
}

impl Wire<'_> for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        input.split_off_first().filter(|&&byte| byte <= 1).map(|&byte| byte == 1)
    }
}

impl<'a> Wire<'a> for &'a [u8] {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u64).write(out);
        out.extend_from_slice(self);
    }

    fn read(input: &mut &'a [u8]) -> Option<Self> {
        let length = u32::read(input)?;
        input.split_off(..length as usize)
    }
}

impl<'a> Wire<'a> for &'a str {
    fn write(&self, out: &mut Vec<u8>) {
        self.as_bytes().write(out);
    }

    fn read(input: &mut &'a [u8]) -> Option<Self> {
        str::from_utf8(Wire::read(input)?).ok()
    }
}

impl Wire<'_> for Ratio {
    fn write(&self, out: &mut Vec<u8>) {
        (self.numerator(), self.denominator()).write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Self::new(u32::read(input)?, u32::read(input)?).ok()
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|value| value.write(out));
    }

    fn read(input: &mut &'a [u8]) -> Option<Self> {
        if bool::read(input)? { T::read(input).map(Some) } else { Some(None) }
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>> Wire<'a> for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &'a [u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

/// Defines an enum whose values are written as a tag and then their fields.
macro_rules! messages {
    ($(#[$doc:meta])* enum $name:ident { $($(#[$about:meta])* $tag:literal $kind:ident { $($field:ident: $ty:ty),* $(,)? })* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub(super) enum $name<'a> {
            $($(#[$about])* $kind { $($field: $ty),* },)*
        }

        impl<'a> Wire<'a> for $name<'a> {
            fn write(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$kind { $($field),* } => {
                        out.push($tag);
                        $($field.write(out);)*
                    })*
                }
            }

            fn read(input: &mut &'a [u8]) -> Option<Self> {
                match input.split_off_first()? {
                    $($tag => Some(Self::$kind { $($field: Wire::read(input)?),* }),)*
                    _ => None,
                }
            }
        }
    };
}
pub(super) use messages;
