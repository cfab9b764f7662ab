//! A list of commands in a save or a replay.

use super::packed::{read_packed, write_packed};
use crate::base::Result;
use crate::base::codec::{StateReader, StateWriter};

/// When a command applies, and whose it is. Commands apply in the order of their stamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp {
    /// The tick that it applies at the start of. When submitting, 0 asks for the next one.
    pub tick: u64,
    /// Who gave it, or 0 for the game itself.
    pub player: u32,
    /// Its place among that player's commands for that tick. When submitting, 0 asks for the next one.
    pub sequence: u32,
}

pub(crate) fn write_commands<'a>(
    out: &mut StateWriter<'_>,
    commands: impl ExactSizeIterator<Item = (Stamp, u32, &'a [u8])> + Clone,
) {
    write_stamps(out, commands.clone().map(|(stamp, ..)| stamp));
    out.values_from("kind", commands.clone().map(|(_, kind, _)| kind));
    write_packed(out, commands.map(|(.., bytes)| bytes));
}

pub(crate) fn read_commands(input: StateReader<'_>) -> Result<impl Iterator<Item = (Stamp, u32, &[u8])>> {
    let stamps = read_stamps(input)?;
    let kinds = input.exactly::<u32>("kind", stamps.len())?;
    let payloads = read_packed(input, stamps.len())?;
    Ok(stamps.zip(kinds.iter()).zip(payloads).map(|((stamp, kind), bytes)| (stamp, kind, bytes)))
}

pub(crate) fn write_stamps(out: &mut StateWriter<'_>, stamps: impl ExactSizeIterator<Item = Stamp> + Clone) {
    out.values_from("tick", stamps.clone().map(|stamp| stamp.tick));
    out.values_from("player", stamps.clone().map(|stamp| stamp.player));
    out.values_from("sequence", stamps.map(|stamp| stamp.sequence));
}

pub(crate) fn read_stamps(input: StateReader<'_>) -> Result<impl ExactSizeIterator<Item = Stamp>> {
    let ticks = input.values::<u64>("tick")?;
    let players = input.exactly::<u32>("player", ticks.len())?;
    let sequences = input.exactly::<u32>("sequence", ticks.len())?;
    let fields = ticks.iter().zip(players.iter()).zip(sequences.iter());
    Ok(fields.map(|((tick, player), sequence)| Stamp { tick, player, sequence }))
}
