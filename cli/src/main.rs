//! The `keel` command, for designers and their CI.

mod console;
mod fsm;
mod input;
mod knowledge;
mod lsp;
mod map;
mod path;
mod progress;
mod run;
mod save;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::Console;

/// Checks, explains, bakes and plays a Keel game.
///
/// Results go to standard output and diagnostics to standard error. The exit status is 0 for
/// success (with or without warnings), 1 for bad data and 2 for bad usage.
#[derive(Parser)]
#[command(name = "keel", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print diagnostics, and the results of `explain` and `save`, as JSON, one object a line
    #[arg(long, global = true)]
    json: bool,
    /// Treat warnings as errors
    #[arg(long, global = true)]
    strict: bool,
    /// Use at most this many threads; the default is one per core
    #[arg(long, global = true, value_name = "COUNT")]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Fsm(fsm::Command),
    #[command(flatten)]
    Map(map::Command),
    #[command(flatten)]
    Path(path::Command),
    #[command(flatten)]
    Save(save::Command),
    #[command(flatten)]
    Lsp(lsp::Command),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    keel_core::base::threads::set_limit(arguments.threads.unwrap_or(0));
    let mut console = Console::new(arguments.json, arguments.strict);
    let result = match arguments.command {
        Command::Knowledge(command) => command.run(&mut console),
        Command::Run(command) => command.run(&mut console),
        Command::Fsm(command) => command.run(&mut console),
        Command::Map(command) => command.run(&mut console),
        Command::Path(command) => command.run(&mut console),
        Command::Save(command) => command.run(&mut console),
        Command::Lsp(command) => command.run(),
    };
    console.finish(result)
}
