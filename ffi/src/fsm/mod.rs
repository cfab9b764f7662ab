//! State machines: baking, the stateless step, populations and explanations.

mod agents;
mod explain;
mod machine;
mod population;

pub use agents::*;
pub use explain::*;
pub use machine::*;
pub use population::*;
