//! `gpuplan new`

use std::path::{Path, PathBuf};

use super::context::{Context, tell};
use crate::{
    catalog::presets,
    error::{Error, Result},
};

#[derive(clap::Args)]
pub struct Args {
    /// The file to create; `-` prints the plan
    #[arg(default_value = "plan.toml")]
    file: PathBuf,
    /// The starter plan; `blank` has one pool and no demand
    #[arg(long, value_name = "NAME", default_value = presets::DEFAULT)]
    preset: String,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &mut Context) -> Result<()> {
    let name = args.file.display();
    if args.file.exists() && !args.force {
        return Err(Error::Input(format!("{name} exists; name another file, or add --force to replace it")));
    }
    let origin = context.preset(&args.preset)?;
    let study = origin.open(&context.catalog)?;
    if args.file == Path::new("-") {
        return context.print(origin.text_for(&study, Path::new("."))?);
    }
    origin.save(&study, &args.file)?;
    tell(&format!("Wrote {name}. Open it with: gpuplan {}", shell_words::quote(&name.to_string())));
    Ok(())
}
