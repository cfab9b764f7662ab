//! A list of byte strings in a state: their sizes, then all their bytes.

use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};
use crate::refuse;

pub(crate) fn write_packed<'a>(out: &mut StateWriter<'_>, items: impl ExactSizeIterator<Item = &'a [u8]> + Clone) {
    out.values_from("size", items.clone().map(|bytes| bytes.len() as u32));
    out.joined("bytes", items);
}

pub(crate) fn read_packed(input: StateReader<'_>, count: usize) -> Result<impl Iterator<Item = &[u8]>> {
    let sizes = input.exactly::<u32>("size", count)?;
    let mut rest = input.bytes("bytes")?;
    if sizes.iter().map(u64::from).sum::<u64>() != rest.len() as u64 {
        refuse!(Corrupt, "the saved sizes do not add up to the saved bytes");
    }
    Ok(sizes.iter().map_while(move |size| rest.split_off(..size as usize)))
}
