//! The agents over a scripted model, in front of the harness's scripted table.

#![allow(clippy::unwrap_used)]

mod language;
#[expect(dead_code)]
#[path = "../../harness/tests/table.rs"]
mod table;
