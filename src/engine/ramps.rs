//! Many hours folded into one function of capacity, for the cost curve, the block search and the optimizer.
//!
//! With `ramp(k, c) = max(0, k - c)`, an hour's metered cost and unmet GPUs are weighted sums of ramps in the usable
//! instances C and in the reach C + quota. Sums of ramps add across hours, so a period can be evaluated at any
//! capacity without visiting its hours again. A property test holds this equal to `Rules::serve`.

use super::{
    demand::Demand,
    dispatch::{Rules, UNLIMITED, least},
    horizon::Hours,
    supply::Supply,
};

/// `c -> sum of weight x max(0, level - c)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ramps {
    /// Levels in rising order, with their weights.
    knots: Vec<(f64, f64)>,
    /// For each knot, the value at its level and the total weight from it upwards.
    sums: Vec<(f64, f64)>,
}

impl Ramps {
    pub fn new(mut knots: Vec<(f64, f64)>) -> Self {
        knots.sort_by(|a, b| a.0.total_cmp(&b.0));
        knots.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0.0 };
            same
        });
        knots.retain(|&(level, weight)| weight != 0.0 && level > 0.0);
        let mut sums = vec![(0.0, 0.0); knots.len()];
        let (mut value, mut slope, mut above) = (0.0, 0.0, 0.0);
        for (sum, &(level, weight)) in sums.iter_mut().zip(&knots).rev() {
            value += slope * (above - level);
            (slope, above) = (slope + weight, level);
            *sum = (value, slope);
        }
        Self { knots, sums }
    }

    /// A weighted sum of ramps, each moved left by its shift.
    pub fn combine(parts: &[(&Ramps, f64, f64)]) -> Self {
        let weighted = parts.iter().filter(|part| part.1 != 0.0).flat_map(|&(ramps, factor, shift)| {
            ramps.knots.iter().map(move |&(level, weight)| (level - shift, weight * factor))
        });
        Self::new(weighted.filter(|knot| knot.0 > 0.0).collect())
    }

    pub fn at(&self, capacity: f64) -> f64 {
        let next = self.knots.partition_point(|&(level, _)| level <= capacity);
        self.sums.get(next).map_or(0.0, |(value, slope)| value + slope * (self.knots[next].0 - capacity))
    }

    /// The greatest convex function below this one from `floor` on, which rises by at least `penalty` for each
    /// unit below `floor`. Where this one is convex, the two are equal from `floor` on.
    pub fn convex_from(&self, floor: f64, penalty: f64) -> Self {
        let above = &self.knots[self.knots.partition_point(|knot| knot.0 <= floor)..];
        let mut knots = above.to_vec();
        if above.iter().any(|knot| knot.1 < 0.0) {
            // The function is 0 for ever after its last knot, and never below 0.
            let mut hull: Vec<(f64, f64)> = Vec::new();
            for level in std::iter::once(floor).chain(above.iter().map(|knot| knot.0)) {
                let next = (level, self.at(level).max(0.0));
                while let [.., a, b] = hull[..]
                    && (b.1 - a.1) * (next.0 - a.0) >= (next.1 - a.1) * (b.0 - a.0)
                {
                    hull.pop();
                }
                hull.push(next);
            }
            let falls: Vec<f64> =
                hull.windows(2).map(|pair| (pair[0].1 - pair[1].1) / (pair[1].0 - pair[0].0)).chain([0.0]).collect();
            knots = hull[1..]
                .iter()
                .zip(falls.windows(2))
                .map(|(point, falls)| (point.0, (falls[0] - falls[1]).max(0.0)))
                .collect();
        }
        knots.insert(0, (floor, penalty));
        Self::new(knots)
    }

    /// The least capacity from which the function is 0.
    pub fn top(&self) -> f64 {
        self.knots.last().map_or(0.0, |knot| knot.0)
    }
}

/// The demand of some hours under one pool's rules, ready to be costed at any supply.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Metered dollars in the usable instances, as if there were no quota.
    pub cost: Ramps,
    /// Dollars in the reach that the quota keeps from being spent.
    pub unspent: Ramps,
    /// Unmet GPU-hours in the reach.
    pub unmet: Ramps,
}

impl Profile {
    pub fn of(rules: &Rules, demand: &Demand, hours: Hours) -> Self {
        Self::of_series(rules, &demand.firm[hours.clone()], &demand.total[hours])
    }

    pub fn of_series(rules: &Rules, firm: &[f64], total: &[f64]) -> Self {
        let (present, absent) = (rules.availability, 1.0 - rules.availability);
        let needed: Vec<f64> = total.iter().map(|&gpus| rules.instances_for(gpus)).collect();
        // What must run on something other than spot, even while spot is there.
        let stable: Vec<f64> = if rules.spot_limit == 0.0 {
            Vec::new()
        } else {
            let each = firm.iter().zip(&needed);
            each.map(|(&firm, needed)| needed - least(needed - rules.instances_for(firm), rules.spot_limit)).collect()
        };
        let on_demand = rules.on_demand_cost(1.0);
        let mut kinds = vec![(&needed, on_demand, 1.0)];
        if rules.spot_limit > 0.0 {
            kinds = vec![
                (&needed, present * rules.spot_price + absent * on_demand, absent),
                (&stable, present * (on_demand - rules.spot_price), present),
            ];
        }
        let has_quota = rules.quota(Supply::default()) < UNLIMITED;
        let (mut cost, mut unspent, mut unmet) = (Vec::new(), Vec::new(), Vec::new());
        for (levels, price, chance) in kinds {
            // The last instance of an hour is only part full, so it leaves fewer GPUs unmet than the others.
            let spare = |hour: usize| {
                if has_quota {
                    (needed[hour] * rules.gpus_per_instance - total[hour] * rules.demand_factor).max(0.0)
                } else {
                    0.0
                }
            };
            for_each_level(levels, spare, |level, hours, spare_gpus| {
                cost.push((level, price * hours));
                if has_quota {
                    unspent.push((level, chance * on_demand * hours));
                    unmet.push((level - 1.0, chance * spare_gpus));
                    unmet.push((level, chance * (rules.gpus_per_instance * hours - spare_gpus)));
                }
            });
        }
        Self { cost: Ramps::new(cost), unspent: Ramps::new(unspent), unmet: Ramps::new(unmet) }
    }

    /// The mean of several profiles of the same hours.
    pub fn mean(profiles: &[Profile]) -> Self {
        let mean = |part: fn(&Profile) -> &Ramps| {
            Ramps::combine(
                &profiles.iter().map(|profile| (part(profile), 1.0 / profiles.len() as f64, 0.0)).collect::<Vec<_>>(),
            )
        };
        Self {
            cost: mean(|profile| &profile.cost),
            unspent: mean(|profile| &profile.unspent),
            unmet: mean(|profile| &profile.unmet),
        }
    }

    /// Dollars for spot and on-demand, before savings plans.
    pub fn metered_cost(&self, rules: &Rules, supply: Supply) -> f64 {
        let usable = rules.usable(supply);
        self.cost.at(usable) - self.unspent.at(usable + rules.quota(supply))
    }

    pub fn unmet_gpu_hours(&self, rules: &Rules, supply: Supply) -> f64 {
        self.unmet.at(rules.usable(supply) + rules.quota(supply))
    }
}

/// Calls `visit` with each level, how many hours have it and the sum of their `extra`.
fn for_each_level(levels: &[f64], extra: impl Fn(usize) -> f64, mut visit: impl FnMut(f64, f64, f64)) {
    let (low, high) =
        levels.iter().fold((i32::MAX, 0), |(low, high), &level| (low.min(level as i32), high.max(level as i32)));
    let span = (i64::from(high) - i64::from(low)).max(0) as usize;
    if span > 8 * levels.len() {
        return levels.iter().enumerate().for_each(|(hour, &level)| visit(level, 1.0, extra(hour)));
    }
    let mut bins = vec![(0u32, 0.0); span + 1];
    for (hour, &level) in levels.iter().enumerate() {
        let bin = &mut bins[(level as i32 - low) as usize];
        *bin = (bin.0 + 1, bin.1 + extra(hour));
    }
    for (offset, (hours, extra)) in bins.into_iter().enumerate().filter(|(_, bin)| bin.0 > 0) {
        visit(f64::from(low) + offset as f64, hours.into(), extra);
    }
}
