#![expect(clippy::unwrap_used)]

mod bags;
mod changed_rules;
mod formats;
mod fuzz;
mod released;
