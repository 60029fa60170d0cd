//! LeRobot's data sets, in their format v3.0: `meta/info.json`, Parquet tables, and videos that many episodes share.
//!
//! Nothing here writes to a data set that it reads, and nothing holds more than an episode of it.

mod camera;
mod columns;
pub mod copy;
mod data_set;
mod episode;
mod info;
mod state;
mod table;

pub use camera::Camera;
pub use data_set::DataSet;
pub use episode::Episode;
pub use state::State;
