//! The engine's results as text, JSON and CSV. Nothing here computes a figure.

pub mod advice;
pub mod blocks;
pub mod changes;
pub mod chargeback;
pub mod check;
pub mod compare;
pub mod csv;
pub mod decisions;
pub mod document;
pub mod glossary;
pub mod handover;
pub mod html;
pub mod json;
pub mod markdown;
pub mod notices;
pub mod optimize;
pub mod placement;
pub mod plan;
pub mod prices;
pub mod review;
pub mod risk;
pub mod spot;
pub mod usage;
