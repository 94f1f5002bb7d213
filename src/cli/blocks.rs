//! `gpuplan blocks`

use super::context::{Context, Format, PlanArgs};
use crate::{
    engine::{
        block_search::Wish,
        blocks::{Appraisal, Rate, Request},
        fleet::PriceKind,
    },
    error::{Error, Result},
    plan::Study,
    report::{blocks, document::Document},
    text::typed,
    time::Moment,
};

#[derive(clap::Args)]
pub struct Args {
    /// With a plan, it proposes the blocks that help most, and shows what each would do
    #[command(flatten)]
    plan: PlanArgs,
    /// The plan's pool [default: the first with a block price]
    #[arg(long)]
    pool: Option<String>,
    /// The instance type, such as p5.48xlarge
    #[arg(long, required_unless_present_any = ["plan", "preset"], conflicts_with_all = ["plan", "preset"])]
    instance: Option<String>,
    #[arg(long, default_value = "us-east-1", conflicts_with_all = ["plan", "preset"])]
    region: String,
    /// Instances in the block, 1 to 64 [default: 1, or the best for the plan]
    #[arg(long, value_parser = typed::count)]
    count: Option<u32>,
    /// 1 to 14, or whole weeks up to 182 [default: 7, or the best for the plan]
    #[arg(long, value_parser = typed::count)]
    days: Option<u32>,
    /// The earliest start [default: now]
    #[arg(long, value_name = "DATE")]
    start: Option<Moment>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let request = Request {
        instances: args.count.unwrap_or(1),
        days: args.days.unwrap_or(7),
        earliest: args.start.unwrap_or(context.now),
    };
    request.check().map_err(Error::Input)?;
    let Some(instance) = &args.instance else { return for_plan(&args, context) };
    let catalog = context.catalog.clone();
    let listing = catalog.listing()?;
    let row = listing.find("aws", Some(&args.region), instance).map_err(|fault| Error::Input(format!("--{fault}")))?;
    let price = row.prices.get(&PriceKind::CapacityBlock).ok_or_else(|| {
        let priced = listing
            .instances
            .iter()
            .filter(|other| other.instance == row.instance && other.prices.contains_key(&PriceKind::CapacityBlock));
        let regions = priced.map(|other| &*other.region).collect::<Vec<_>>().join(", ");
        let hint =
            if regions.is_empty() { "nor in any other region".into() } else { format!("it has one in {regions}") };
        Error::Input(format!("the catalog has no Capacity Block rate for {instance} in {}; {hint}", args.region))
    })?;
    let offerings =
        Rate { per_instance_hour: price.usd, gpus_per_instance: row.gpus_per_instance }.estimates(request, context.now);
    if args.format == Format::Json {
        return context.json(&serde_json::json!({"offerings": offerings, "rate": price}));
    }
    let mut document = Document::default();
    document
        .heading(format!("Capacity Blocks for {} in {}", row.instance, row.region))
        .table(blocks::offerings(&offerings));
    document.text(format!(
        "Estimates from the listed rate ({}, {}). They do not show that capacity is free.",
        price.source, price.as_of
    ));
    context.print(document)
}

fn pool_of(args: &Args, study: &Study) -> Result<usize> {
    let priced = |pool: &usize| study.evaluation.block_rate(*pool).is_some();
    let pool = match &args.pool {
        Some(name) => Some(study.pool_named(name)?).filter(priced),
        None => (0..study.plan.pool.len()).find(priced),
    };
    pool.ok_or_else(|| Error::Input("no block can be estimated: the pool has no `capacity_block` price".into()))
}

fn for_plan(args: &Args, context: &mut Context) -> Result<()> {
    let study = context.open(&args.plan)?;
    let pool = pool_of(args, &study)?;
    let wish =
        Wish { instances: args.count, days: args.days, earliest: args.start, unmet_price: study.plan.unmet_price };
    let appraisals: Vec<Appraisal> = study.evaluation.propose_blocks(pool, wish, context.now);
    if args.format == Format::Json {
        return context.json(&serde_json::json!({"pool": study.plan.pool[pool].name, "offerings": appraisals}));
    }
    let mut document = Document::default();
    document
        .heading(format!("Capacity Blocks for {}, most helpful first", study.plan.pool[pool].name))
        .table(blocks::appraisals(&appraisals));
    document.text(match appraisals.is_empty() {
        true => "No block of that length can still start and end inside the plan's horizon.",
        false => "Estimates from the pool's block rate. They do not show that capacity is free.",
    });
    context.print(document)
}
