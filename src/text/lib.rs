//! Text that people write and read: strict YAML, hints at a misspelt name, and safe printing.

mod suggestion;
pub mod terminal;
pub mod yaml;

pub use suggestion::suggestion;
