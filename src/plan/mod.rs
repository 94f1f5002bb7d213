//! The plan file: its types, and loading, checking, editing, saving and exporting it.

pub mod draft;
pub mod edit;
pub mod export;
pub mod layout;
mod lines;
mod merge;
pub mod prices;
pub mod resolve;
mod series;
pub mod spec;
pub mod study;
mod workloads;

#[cfg(test)]
mod round_trips;

pub use self::{spec::*, study::Study, workloads::days_of};
