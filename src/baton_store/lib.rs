//! Baton's memory on disk: a SQLite file, and its export as YAML. `docs/formats.md` describes both.

mod export;
mod store;
mod stored;

pub use export::Export;
pub use store::BatonStore;
