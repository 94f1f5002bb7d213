//! Hourly traces from files.

use std::{fs::File, path::Path};

use crate::{
    engine::trace::{MAX_TRACE_HOURS, MIN_TRACE_HOURS, Trace},
    error::{Error, Result},
    files::source::shown_line,
    time::{HOUR, Moment},
};

/// Reads hourly `timestamp,gpus` rows.
pub fn read_trace(path: &Path) -> Result<Trace> {
    let name = path.display().to_string();
    let unreadable = |error: &dyn std::fmt::Display| Error::Input(format!("cannot read {name}: {error}"));
    let file = File::open(path).map_err(|error| unreadable(&error))?;
    let mut trace = Trace { start: Moment::default(), gpus: Vec::new() };
    let (mut reader, mut record) =
        (csv::ReaderBuilder::new().flexible(true).from_reader(file), csv::StringRecord::new());
    while reader.read_record(&mut record).map_err(|error| unreadable(&error))? {
        let fault = |message: String| {
            let (number, line) =
                (record.position().map_or(0, csv::Position::line), record.iter().collect::<Vec<_>>().join(","));
            Error::Input(format!(
                "the trace is at fault\n{}",
                shown_line(&name, number as usize, &line, 0..line.len(), &message)
            ))
        };
        let time = record.get(0).unwrap_or_default();
        let iso = time.strip_suffix('Z').and_then(|time| Moment::from_iso_bytes(time.as_bytes().try_into().ok()?));
        let time = iso.map_or_else(|| time.parse(), Ok).map_err(|why| fault(format!("timestamp: {why}")))?;
        if trace.gpus.is_empty() {
            trace.start = time;
        }
        if time != trace.end() || time.0 % HOUR != 0 || trace.gpus.len() == MAX_TRACE_HOURS {
            return Err(fault(format!(
                "timestamp: expected {}; a trace has one row an hour, for up to 30 years",
                trace.end().rfc3339()
            )));
        }
        let gpus = record
            .get(1)
            .and_then(|gpus| gpus.trim().parse::<f64>().ok())
            .filter(|gpus| gpus.is_finite() && *gpus >= 0.0);
        trace.gpus.push(gpus.ok_or_else(|| fault("gpus: expected a number, 0 or more".into()))?);
    }
    if trace.gpus.len() < MIN_TRACE_HOURS {
        return Err(Error::Input(format!("{name} covers {} hours; a trace needs at least a day", trace.gpus.len())));
    }
    Ok(trace)
}
