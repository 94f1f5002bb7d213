//! Capacity Blocks: the search, the offerings, and the blocks in the plan.

use super::{contract, locked_if, term};
use crate::{
    engine::{
        blocks::{self, Request},
        fleet::{Layer, PriceKind},
    },
    plan::edit::to_value,
    report,
    text::{show, typed},
    tui::{
        app::App,
        field::{self, Kind},
        pane::{Pane, Row, folding},
        theme::Tone,
    },
};

fn checked(value: Option<toml::Value>, request: fn(u32) -> Request) -> Result<Option<u32>, String> {
    let number = value.as_ref().and_then(field::number).map(|number| number as u32);
    number.map_or(Ok(()), |number| request(number).check()).map(|()| number)
}

pub fn search(app: &App) -> Vec<Row> {
    const ANY: Request = Request { instances: 1, days: 1, earliest: crate::time::Moment(0) };
    let (wish, best) = (app.block_wish, app.derived.blocks.value.first().map(|best| &best.offering));
    let days = best.map_or(7, |best| (best.end.hours_since(best.start) / 24.0).ceil() as u32);
    vec![
        Row::setting("Instances", Kind::Count, wish.instances, |app, value| {
            checked(value, |instances| Request { instances, ..ANY })
                .map(|instances| app.block_wish.instances = instances)
        })
        .unset("best", best.map_or(1, |best| best.instances))
        .help("1 to 64. Type nothing for the count that helps most."),
        Row::setting("Days", Kind::Among(blocks::lengths().collect()), wish.days, |app, value| {
            checked(value, |days| Request { days, ..ANY }).map(|days| app.block_wish.days = days)
        })
        .unset("best", days)
        .help("1 to 14, or whole weeks up to 182. Type nothing for the best."),
        Row::setting("Not before", Kind::Day, wish.earliest, |app, value| {
            app.block_wish.earliest = value.as_ref().and_then(field::moment);
            Ok(())
        })
        .unset("any day", app.plan().start.max(app.now().midnight()))
        .help("The earliest start. Blocks run from 11:30 UTC to 11:30 UTC."),
        super::price(app, "Rate", PriceKind::CapacityBlock),
    ]
}

/// The offerings, most helpful first.
pub fn offerings(app: &App) -> Pane {
    let (appraisals, rate) =
        (&app.derived.blocks.value, app.study().prices(app.pool).prices.remove(&PriceKind::CapacityBlock));
    let Some(rate) = rate else {
        return Pane::new(
            "Capacity Blocks",
            vec![Row::prose("This pool has no block rate. AWS sells blocks for its P instances.").tone(Tone::Muted)],
        );
    };
    let mut rows = Row::table(report::blocks::appraisals(appraisals));
    for (row, appraisal) in rows.iter_mut().skip(1).zip(appraisals.iter().cloned()) {
        let mut help = report::blocks::caveats(&appraisal);
        help.push(format!("An estimate; it ends {} UTC. Enter adds it.", appraisal.offering.end.label()));
        let helps = appraisal.effect.total_cost < 0.0 || appraisal.effect.unmet_gpu_hours < 0.0;
        let tone = if helps { Tone::Text } else { Tone::Muted };
        *row = row.clone().tone(tone).help(help.join(" ")).does("add block", move |app| app.add_offering(&appraisal));
    }
    if appraisals.is_empty() {
        rows = vec![Row::prose("No such block can still start and end inside the plan's horizon.").tone(Tone::Muted)];
    }
    let helps =
        appraisals.iter().any(|appraisal| appraisal.effect.total_cost < 0.0 || appraisal.effect.unmet_gpu_hours < 0.0);
    let title = if helps { "Capacity Blocks that would help" } else { "Capacity Blocks: none would help" };
    let corner = format!(
        "estimates, {}",
        rate.listed.map_or("from your rate".into(), |listed| format!("rate of {}", listed.as_of))
    );
    Pane { corner, tone: Tone::Block, ..Pane::new(title, rows) }
}

pub fn in_plan(app: &App) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, (spec, block)) in app.pool_spec().block.iter().zip(app.run().pool.lines(Layer::Block)).enumerate() {
        let path = app.pool_path().join("block").join(index);
        let status = match (spec.signed, spec.upfront_fee) {
            (true, _) => "signed",
            (false, Some(_)) => "to buy",
            (false, None) => "estimate",
        };
        // Any other size or date is no longer the offering that was quoted.
        let reshaping = |row: Row| row.instead_of(path.join("offering_id"));
        let head =
            reshaping(Row::edit(spec.start.day_label(), path.join("instances"), Kind::Count, Some(spec.instances)));
        let head = head
            .note(format!("{} {status}", show::dollars(block.upfront)))
            .help(format!("Instances in the block, until {} UTC.", spec.end.label()));
        rows.extend(folding(app, &path, "a block", locked_if(spec.signed, vec![head]).remove(0), || {
            let (item, length) = (path.clone(), spec.end.0 - spec.start.0);
            let start = Row::edit("Starts", path.join("start"), Kind::Day, Some(spec.start)).means(move |value| {
                let end = value.as_ref().and_then(field::moment).map(|start| to_value(&start.plus(length)));
                vec![(item.join("start"), value), (item.join("end"), end), (item.join("offering_id"), None)]
            });
            let rows = vec![
                start.help("In UTC. The end moves with it."),
                reshaping(Row::edit("Ends", path.join("end"), Kind::Day, Some(spec.end)))
                    .help("In UTC. Instances start to end 30 minutes before."),
                Row::edit("Fee", path.join("upfront_fee"), Kind::Money, Some(block.upfront))
                    .help("The total. Type nothing to estimate it from the rate."),
                Row::edit("Paid", path.join("paid"), Kind::Day, Some(block.paid))
                    .help("When the cash leaves: on the day of booking."),
            ];
            contract(&path, spec.signed, rows, vec![term("upfront_fee", typed::tidy(block.upfront))], &spec.note)
        }));
    }
    rows.extend(rows.is_empty().then(|| Row::prose("None yet. Enter on an offering adds it.").tone(Tone::Muted)));
    rows
}
