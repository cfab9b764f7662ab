//! `keel run --watch`: a line for each write that changes a stored cell.

use keel_core::base::Result;
use keel_core::rules::Value;

use super::game::Game;
use crate::console::Console;

pub struct Watches<'a> {
    /// The formulas whose cells have not changed so far.
    unchanged: Vec<&'a str>,
}

impl<'a> Watches<'a> {
    /// Prints the writes in the world's history, turns that off, and watches from now on.
    pub fn begin(formulas: &'a [String], game: &mut Game, console: &mut Console) -> Result<Self> {
        let mut watches = Self { unchanged: formulas.iter().map(|formula| formula.trim()).collect() };
        for formula in formulas {
            game.world().watch(formula).map_err(|cause| cause.within("--watch"))?;
        }
        for formula in formulas {
            let past = game.world().explain_cell(formula, &[])?;
            if let (Some(Value::List(writes)), Some(&Value::Int(omitted))) = (past.get("writes"), past.get("omitted")) {
                watches.print_writes(writes, omitted as u64, console);
            }
        }
        game.world().keep_history(0);
        Ok(watches)
    }

    /// Prints the writes since the last call.
    pub fn print(&mut self, game: &mut Game, console: &mut Console) -> Result<()> {
        game.world().take_writes().map(|found| self.print_writes(&found.writes, found.omitted, console))
    }

    /// Says which cells never changed, since no output would look like a fault.
    pub fn finish(self, console: &mut Console) {
        self.unchanged.iter().for_each(|formula| console.log(&format!("nothing has changed `{formula}`")));
    }

    fn print_writes(&mut self, writes: &[Value], omitted: u64, console: &mut Console) {
        if omitted > 0 {
            console.line(format_args!("({omitted} writes of one tick are left out here)"));
        }
        for write in writes {
            if let (Some(Value::Text(cell)), Some(Value::Text(line))) = (write.get("cell"), write.get("text")) {
                self.unchanged.retain(|formula| formula != cell);
                console.text(line);
            }
        }
    }
}
