//! The godot chores.

use anyhow::{Result, bail};

pub fn test() -> Result<()> {
    bail!("there is no godot binding yet")
}

pub fn bench(_check: bool) -> Result<()> {
    bail!("there is no godot binding yet")
}

pub fn dist() -> Result<()> {
    bail!("there is no godot binding yet")
}

pub fn demo() -> Result<()> {
    bail!("there is no godot binding yet")
}
