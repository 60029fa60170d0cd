#![expect(clippy::unwrap_used)]

mod fuzz;
