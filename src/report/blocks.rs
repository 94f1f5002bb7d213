//! Capacity Block offerings as tables.

use crate::{
    engine::{
        blocks::{Appraisal, Offering},
        what_if::Effect,
    },
    text::{show, table::Table},
};

/// `4 x 7 d`, or in hours where the length is not whole days.
pub fn size(offering: &Offering) -> String {
    let hours = offering.end.hours_since(offering.start);
    let length =
        if hours % 24.0 == 0.0 { format!("{} d", hours / 24.0) } else { format!("{} h", show::trimmed(hours, 1)) };
    format!("{} x {length}", offering.instances)
}

fn status(offering: &Offering) -> String {
    offering
        .booking_opens
        .map_or("estimate".into(), |opens| format!("estimate, booking opens {}", opens.format("%-d %b %Y")))
}

pub fn effect_on_unmet(effect: Effect) -> String {
    show::change(effect.unmet_gpu_hours, show::gpu_hours)
}

pub fn offerings(offerings: &[Offering]) -> Table {
    Table::new(["Starts (UTC)", "Ends", "Size", ">Fee", ">GPU-hour", "Status"]).with(offerings.iter().map(|offering| {
        let rate = show::or_unknown(offering.usd_per_gpu_hour, show::price);
        [
            offering.start.label(),
            offering.end.label(),
            size(offering),
            show::dollars(offering.upfront_fee),
            rate,
            status(offering),
        ]
    }))
}

/// The most telling columns come first, since a narrow screen drops the last.
pub fn appraisals(appraisals: &[Appraisal]) -> Table {
    let header = ["Starts (UTC)", "Size", ">Fee", ">Plan total", ">Unmet", ">Used", "Status", ">GPU-hour", "Ends"];
    Table::new(header).with(appraisals.iter().map(|appraisal| {
        let offering = &appraisal.offering;
        [
            offering.start.label(),
            size(offering),
            show::dollars(offering.upfront_fee),
            show::change(appraisal.effect.total_cost, show::dollars),
            effect_on_unmet(appraisal.effect),
            show::percent(appraisal.used),
            status(offering),
            show::or_unknown(offering.usd_per_gpu_hour, show::price),
            offering.end.label(),
        ]
    }))
}

/// What the columns leave out.
pub fn caveats(appraisal: &Appraisal) -> Vec<String> {
    let outside = appraisal.fee_outside_horizon;
    [
        appraisal
            .over_account_limit
            .then(|| "With the plan's other blocks it passes AWS's limit of 256 instances on one date.".into()),
        (outside > 0.0).then(|| {
            format!("{} of its fee falls outside the horizon, and is not in the plan total.", show::dollars(outside))
        }),
        appraisal
            .offering
            .booking_opens
            .map(|opens| format!("Booking opens {} UTC, 8 weeks before it starts.", opens.label())),
    ]
    .into_iter()
    .flatten()
    .collect()
}
