//! `gpuplan export`

use std::path::PathBuf;

use super::context::{Context, PlanArgs, keep_input};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    /// Write to this file instead of standard output
    #[arg(long, short)]
    output: Option<PathBuf>,
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    keep_input(args.plan.plan.as_deref(), args.output.as_deref())?;
    let text = context.open(&args.plan)?.export(context.now)?;
    context.deliver(args.output.as_deref(), &text)
}
