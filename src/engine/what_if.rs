//! What a change of supply in one pool would do, found by redoing only the hours that it touches.

use serde::Serialize;

use super::{commitment::Commitment, evaluation::Evaluation, horizon::Hours, savings::Spending};

/// A change to a plan's totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Effect {
    pub total_cost: f64,
    pub unmet_gpu_hours: f64,
    /// The change in paid instance-hours that are busy.
    #[serde(skip)]
    pub used_instance_hours: f64,
}

impl Evaluation {
    /// The effect on metered cost and unmet demand of `instances` more (or fewer) during `hours`.
    pub fn effect_of_supply(&self, pool: usize, hours: Hours, instances: f64, holds_capacity: bool) -> Effect {
        let run = &self.runs[pool];
        let mut spending = Some(Spending::of(&self.fleet)).filter(|spending| spending.covers(pool));
        let mut effect = Effect::default();
        for (hour, supply) in run.stretches.each_hour(hours) {
            let (before, after) = (run.serve(hour, supply), run.serve(hour, supply.plus(instances, holds_capacity)));
            effect.total_cost += run.rules.metered_cost(&after) - run.rules.metered_cost(&before);
            effect.unmet_gpu_hours += after.unmet_gpus - before.unmet_gpus;
            effect.used_instance_hours += after.used - before.used;
            if let Some(spending) = spending.as_mut().filter(|_| after.on_demand != before.on_demand) {
                let mut relief = |own: f64| {
                    spending.relief(hour, |other| if other == pool { own } else { self.runs[other].on_demand()[hour] })
                };
                effect.total_cost += relief(before.on_demand) - relief(after.on_demand);
            }
        }
        effect
    }

    pub fn effect_of_adding(&self, pool: usize, line: &Commitment) -> Effect {
        let horizon = self.fleet.horizon;
        let mut effect = self.effect_of_supply(pool, line.serves(horizon), line.instances.into(), line.holds_capacity);
        effect.total_cost += line.amortized(horizon.start, horizon.end);
        effect
    }

    /// The share of a line's hours in the horizon that are busy, with every other line filled first.
    pub fn line_use(&self, pool: usize, line: &Commitment) -> Option<f64> {
        let (run, hours) = (&self.runs[pool], line.serves(self.fleet.horizon));
        let instances = f64::from(line.instances);
        let busy = run.stretches.each_hour(hours.clone()).map(|(hour, supply)| {
            run.serve(hour, supply).used - run.serve(hour, supply.plus(-instances, line.holds_capacity)).used
        });
        super::ratio(busy.sum(), instances * hours.len() as f64)
    }
}
