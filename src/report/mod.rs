//! The engine's results as text, JSON and CSV. Nothing here computes a figure.

pub mod advice;
pub mod blocks;
pub mod changes;
pub mod chargeback;
pub mod check;
pub mod compare;
pub mod csv;
pub mod handover;
pub mod html;
pub mod markdown;
pub mod review;
pub mod decisions;
pub mod document;
pub mod glossary;
pub mod json;
pub mod notices;
pub mod optimize;
pub mod placement;
pub mod plan;
pub mod prices;
pub mod risk;
pub mod spot;
pub mod usage;
