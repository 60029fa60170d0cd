//! Text that people write and read: strict YAML, hints at a misspelt name, and safe printing.

mod fence;
mod suggestion;
pub mod terminal;
pub mod yaml;

pub use fence::unfenced;
pub use suggestion::suggestion;
