//! Chooses the rows to run, and prints each as it ends.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::race::{Outcome, Race};

const HEADER: &str = "\
| Row                                  | Inputs | Ours, ns | Fastest rival            | Rival, ns | Ratio | Target | Geomean | Floor, ns |
|--------------------------------------|-------:|---------:|--------------------------|----------:|------:|-------:|--------:|----------:|";

pub struct Row {
    pub name: String,
    /// The ratio to reach. A row with none only has to be no slower than any rival.
    pub target: Option<f64>,
    pub outcome: Outcome,
}

pub struct Report {
    filters: Vec<String>,
    budget: Duration,
    json: bool,
    rows: Vec<Row>,
    failed: Vec<String>,
}

impl Report {
    pub fn new(filters: Vec<String>, budget: Duration, json: bool) -> Self {
        Self { filters, budget, json, rows: Vec::new(), failed: Vec::new() }
    }

    /// Prepares, runs and prints a row, unless it is filtered out or has no input.
    ///
    /// One that cannot be prepared fails the run, but the others are still timed.
    pub fn row<'a>(
        &mut self,
        name: &str,
        target: Option<f64>,
        prepare: impl FnOnce() -> Result<Race<'a>>,
    ) {
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return;
        }
        let race = match prepare() {
            Ok(race) if race.units.is_empty() => return,
            Ok(race) => race,
            Err(error) => {
                eprintln!("{name}: {error:#}");
                return self.failed.push(name.to_owned());
            }
        };
        let row = Row { name: name.to_owned(), target, outcome: race.run(self.budget) };
        if !self.json && self.rows.is_empty() {
            println!("{HEADER}");
        }
        println!("{}", if self.json { row.json() } else { row.markdown() });
        self.rows.push(row);
    }

    pub fn finish(self) -> Result<Vec<Row>> {
        ensure!(self.failed.is_empty(), "these rows were not timed: {}", self.failed.join(", "));
        ensure!(!self.rows.is_empty(), "no row was run: check --rows");
        Ok(self.rows)
    }
}

impl Row {
    fn json(&self) -> String {
        let Outcome { ours, peer: (peer, theirs), .. } = self.outcome;
        let (row, ratio) = (&self.name, self.outcome.ratio());
        format!(
            r#"{{"row":"{row}","ours_ns":{ours:.2},"peer":"{peer}","peer_ns":{theirs:.2},"ratio":{ratio:.3}}}"#
        )
    }

    fn markdown(&self) -> String {
        let Outcome { inputs, ours, peer: (peer, theirs), floor, mean_ratio } = self.outcome;
        let (row, ratio) = (format!("`{}`", self.name), self.outcome.ratio());
        let target = self.target.unwrap_or(1.0);
        let target = format!("{}{target}", if ratio < target { "✗ " } else { "" });
        format!(
            "| {row:36} | {inputs:6} | {ours:8.1} | {peer:24} | {theirs:9.1} | {ratio:5.2} \
             | {target:>6} | {mean_ratio:7.2} | {floor:9.1} |"
        )
    }
}
