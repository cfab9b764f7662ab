//! The command for state machines.

mod signals;

use std::path::{Path, PathBuf};

use keel_core::base::{Encoding, Error, Result};
use keel_core::fsm::{Agents, Machine, Signal, Words, WordsMut};

use crate::console::Console;
use crate::knowledge::Sources;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a state machine over a table of signals, or draw it
    Fsm(Fsm),
}

#[derive(clap::Args)]
pub struct Fsm {
    #[command(flatten)]
    sources: Sources,
    /// The being whose StateGroup is the machine
    #[arg(long, value_name = "BEING")]
    machine: String,
    /// Print the state after each row of this CSV, whose header names signals, formulas, $event and $elapsed
    #[arg(long, value_name = "FILE", required_unless_present = "graph")]
    signals: Option<PathBuf>,
    /// Before each state, print every candidate with its conditions' values and its score
    #[arg(long, conflicts_with = "graph")]
    explain: bool,
    /// Print the machine as a Mermaid diagram
    #[arg(long, conflicts_with = "signals")]
    graph: bool,
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let Self::Fsm(Fsm { sources, machine, signals, explain, .. }) = self;
        // The machine is baked during the load, so that one run lists its errors and those of the data.
        let mut baked = None;
        sources.load_with(console, true, |knowledge, found| {
            baked = Some(Machine::bake_named(knowledge, &machine, found))
        })?;
        let machine = baked.expect("a knowledge that loads has been checked")?;
        match signals {
            Some(path) => {
                play(&machine.with_formulas_as_signals(), &path, sources.encoding.unwrap_or_default(), explain, console)
            }
            None => {
                console.write(|out| out.write_all(machine.to_mermaid().as_bytes()));
                Ok(())
            }
        }
    }
}

/// Steps one agent through the rows of a file.
fn play(machine: &Machine, path: &Path, encoding: Encoding, explain: bool, console: &mut Console) -> Result<()> {
    let bytes = crate::input::read(path)?;
    let steps =
        console.diagnose(|found| Ok(signals::read(machine, &path.to_string_lossy(), &bytes, encoding, found)))?;
    let (mut state, mut values) = ([0], vec![0.0f32; machine.signals().len()]);
    let (mut timers, mut history) = (vec![0; machine.timer_count()], vec![0; machine.history_count()]);
    for (number, step) in (1u64..).zip(steps) {
        step.signals.iter().for_each(|&(signal, value)| values[signal as usize - 1] = value);
        let mut events = vec![0; machine.event_words()];
        let in_step = |fault: Error| fault.within(format_args!("step {number}"));
        step.events.iter().try_for_each(|&event| machine.add_event(&mut events, event)).map_err(in_step)?;
        let agent = Agents {
            count: 1,
            states: WordsMut::new(&mut state, 1),
            signals: &values.iter().map(Signal::shared).collect::<Vec<_>>(),
            timers: WordsMut::new(&mut timers, machine.timer_count()),
            history: WordsMut::new(&mut history, machine.history_count()),
            events: Some(Words::new(&events, machine.event_words())),
            ..Agents::default()
        };
        if explain {
            console.line(format_args!("step {number}, {}", machine.explain(&agent, 0, step.elapsed).map_err(in_step)?));
        }
        machine.step(&agent, step.elapsed, None).map_err(in_step)?;
        console.text(machine.state_name(state[0])?);
    }
    Ok(())
}
