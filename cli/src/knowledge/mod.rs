//! The commands for game data.

mod explain;
mod sources;

pub use sources::Sources;

use std::path::PathBuf;

use keel_core::authoring::codegen::{self, OutputKind};
use keel_core::base::{Diagnostics, Result};
use keel_core::knowledge::Knowledge;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report every fault in the data, its state machines and its calendars
    Check(Sources),
    /// Print the resolved beings as JSON
    Dump {
        #[command(flatten)]
        sources: Sources,
        /// Print only the content hash, which is equal for data that gives the same game
        #[arg(long)]
        hash: bool,
    },
    /// Say which sources, files and lines shaped a value
    Explain {
        #[command(flatten)]
        sources: Sources,
        /// A being, an aspect or a field, such as Goblin.Health.Max
        #[arg(long, value_name = "PATH", required_unless_present = "conflicts")]
        field: Option<String>,
        /// List the values that one mod writes and another throws away
        #[arg(long, conflicts_with = "field")]
        conflicts: bool,
    },
    /// Check the data, and write it as one file that opens without parsing
    Bake {
        #[command(flatten)]
        sources: Sources,
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Generate typed accessors, or a JSON Schema for editors
    Gen {
        language: Language,
        #[command(flatten)]
        sources: Sources,
        /// What the generated names start with; in C#, their namespace
        #[arg(long, default_value = "Game")]
        name: String,
        /// The file to write, in place of standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    /// A header for C and C++
    C,
    /// Structs for Unity and .NET
    Csharp,
    /// A class for Godot
    Gdscript,
    /// A JSON Schema of the data files
    Schema,
}

/// The checks of the aspects that Keel itself reads.
pub fn check_aspects(knowledge: &Knowledge, diagnostics: &mut Diagnostics) {
    keel_core::fsm::check_machines(knowledge, diagnostics);
    keel_core::time::check_calendars(knowledge, diagnostics);
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        match self {
            Self::Check(sources) => drop(sources.load_and_check(console, check_aspects)?),
            Self::Dump { sources, hash: true } => {
                let hash = sources.load(console)?.content_hash();
                console.line(format_args!("{hash:016x}"));
            }
            Self::Dump { sources, hash: false } => {
                let knowledge = sources.load(console)?;
                console.write(|out| Ok(serde_json::to_writer_pretty(out, &knowledge)?));
                console.line("");
            }
            Self::Explain { sources, field: Some(path), .. } => {
                explain::field(&sources.load(console)?, &path, console)?
            }
            Self::Explain { sources, field: None, .. } => explain::conflicts(&sources.load(console)?, console),
            Self::Bake { sources, output } => {
                sources.check_output(&output, OutputKind::Baked)?;
                keel_files::write_atomically(&output, &sources.load_and_check(console, check_aspects)?.bake())?;
            }
            Self::Gen { language, sources, name, output } => {
                let kind = if matches!(language, Language::Schema) { OutputKind::Schema } else { OutputKind::Code };
                output.iter().try_for_each(|output| sources.check_output(output, kind))?;
                let knowledge = sources.load(console)?;
                let model = codegen::Model::new(&knowledge, &name).with_rules(keel_core::rules::outline(&knowledge)?);
                let code = match language {
                    Language::C => codegen::c::generate(&model),
                    Language::Csharp => codegen::csharp::generate(&model),
                    Language::Gdscript => codegen::gdscript::generate(&model),
                    Language::Schema => codegen::json_schema::generate(&model),
                };
                match output {
                    Some(path) => keel_files::write_atomically(&path, code.as_bytes())?,
                    None => console.write(|out| out.write_all(code.as_bytes())),
                }
            }
        }
        Ok(())
    }
}
