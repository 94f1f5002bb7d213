//! Properties that hold for every fleet.

use proptest::prelude::*;

use super::{
    arbitrary::{close, fleet, seeded, start},
    block_search::Wish,
    blocks::CHANGEOVER,
    commitment::Commitment,
    cost::Tally,
    curve::Curve,
    evaluation::Evaluation,
    fleet::Layer,
    ramps::Profile,
};
use crate::time::DAY;

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn hours_and_pools_sum_to_the_total(fleet in fleet(2, 1..3, 0..3)) {
        let plan = Evaluation::new(fleet);
        let hours = Tally::sum(&plan.each_hour().collect::<Vec<_>>());
        prop_assert!(close(hours.cost.sum(), plan.total_cost()) && close(hours.cash, plan.total.cash));
        prop_assert!(close(hours.idle_cost, plan.total.idle_cost) && close(hours.unmet, plan.total.unmet));
        let pools: f64 = (0..plan.runs.len()).map(|pool| plan.pool_figures(pool).total_cost).sum();
        prop_assert!(close(pools + plan.total.cost[Layer::SavingsPlan], plan.total_cost()));
    }

    #[test]
    fn shares_lie_between_none_and_all(fleet in fleet(1, 1..3, 0..2)) {
        let figures = Evaluation::new(fleet).figures();
        let shares = [figures.demand_served, figures.commitment_coverage, figures.commitment_utilization, figures.guaranteed_share];
        prop_assert!(shares.into_iter().flatten().all(|share| (-1e-9..=1.0 + 1e-9).contains(&share)), "{figures:?}");
        prop_assert!(figures.idle_cost <= figures.total_cost + 1e-6);
    }

    #[test]
    fn a_stack_accounts_for_every_gpu(fleet in fleet(1, 1..2, 0..1), hour in 0..744usize) {
        let stack = Evaluation::new(fleet).runs[0].stack(hour);
        prop_assert!(close(stack.served.sum() + stack.unmet, stack.demand), "{stack:?}");
    }

    #[test]
    fn ramps_agree_with_dispatch(fleet in fleet(1, 1..2, 0..1)) {
        let run = &Evaluation::new(fleet).runs[0];
        for stretch in run.stretches.within(run.horizon.all()) {
            let (profile, tally) = (Profile::of(&run.rules, &run.demand, stretch.hours.clone()), run.tally(stretch.hours));
            prop_assert!(close(profile.metered_cost(&run.rules, stretch.supply), tally.cost[Layer::Spot] + tally.cost[Layer::OnDemand]));
            prop_assert!(close(profile.unmet_gpu_hours(&run.rules, stretch.supply), tally.unmet));
        }
    }

    #[test]
    fn the_curve_shows_what_each_count_costs(fleet in fleet(2, 1..3, 0..2), holds_capacity: bool) {
        let plan = Evaluation::new(fleet);
        let line = |instances| Commitment { holds_capacity, ..Commitment::reserved(instances, start(), 1, 1.8) };
        let curve = Curve::of(&plan, 0, &line(1), 0);
        for point in &curve.points {
            let changed = plan.with_pool(0, |pool| pool.commitments.push(line(point.instances)));
            prop_assert!(close(point.monthly_cost, changed.monthly_cost()) && close(point.unmet_gpu_hours, changed.total.unmet));
            prop_assert!(point.unmet_gpu_hours > curve.best.unmet_gpu_hours || point.monthly_cost >= curve.best.monthly_cost - 1e-5);
            prop_assert_eq!(changed.figures(), Evaluation::new(changed.fleet.clone()).figures());
        }
    }

    #[test]
    fn no_block_beats_the_proposed_one(fleet in fleet(1, 1..2, 0..1), day in 0..16i64, days in 1..14i64, count in 1..5u32) {
        let (plan, now) = (Evaluation::new(fleet), start().plus(-DAY));
        let rate = plan.block_rate(0).unwrap();
        let worth = Wish::default().unmet_worth(rate);
        let best = &plan.propose_blocks(0, Wish::default(), now)[0];
        let from = start().plus(day * DAY + CHANGEOVER);
        prop_assert!(plan.appraise(0, rate.estimate(count, from, from.plus(days * DAY), now)).gain(worth) <= best.gain(worth) + 0.01);
        let added = plan.with_pool(0, |pool| pool.commitments.push(best.offering.line()));
        prop_assert!(close(added.total_cost() - plan.total_cost(), best.effect.unwrap().total_cost));
        prop_assert!(close(added.total.unmet - plan.total.unmet, best.effect.unwrap().unmet_gpu_hours));
    }
}
