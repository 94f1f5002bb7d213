//! The arithmetic, with no I/O and no clock: demand, then dispatch, then cost.

pub mod advice;
pub mod backtest;
pub mod block_search;
pub mod blocks;
pub mod chargeback;
pub mod commitment;
pub mod cost;
pub mod curve;
pub mod demand;
pub mod dispatch;
pub mod efficiency;
pub mod elsewhere;
pub mod evaluation;
pub mod figures;
pub mod fleet;
pub mod forecast;
pub mod horizon;
pub mod optimize;
pub mod placement;
pub mod progress;
pub mod ramps;
pub mod savings;
pub mod shape;
pub mod shortfall;
pub mod simulation;
pub mod spot;
pub mod spot_gate;
pub mod stress;
pub mod supply;
pub mod timeline;
pub mod trace;
pub mod what_if;

#[cfg(test)]
pub mod arbitrary;
#[cfg(test)]
mod invariants;

/// `part / whole`, unknown where the divisor is 0.
pub fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole != 0.0).then(|| part / whole)
}
