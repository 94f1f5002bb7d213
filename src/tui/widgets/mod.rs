//! The parts that screens are drawn from, as methods of the canvas.

mod cost_curve;
mod dialog;
mod footer;
mod headline;
mod pane;
mod stack_chart;
