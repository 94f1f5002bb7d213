//! The planner. Keys become actions, actions change the state, and the view only reads it.

mod actions;
mod adding;
mod app;
mod chart_window;
mod derived;
mod editor;
mod event_loop;
mod field;
mod forms;
mod importing;
mod input;
mod jobs;
mod live;
mod overlay;
mod pane;
mod screens;
mod storing;
mod terminal;
mod theme;
mod update;
mod view;
mod widgets;

#[cfg(test)]
mod tests;

pub use self::{app::Setting, event_loop::run};
