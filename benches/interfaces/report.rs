//! Collects figures into a Markdown table.

use std::time::Duration;

#[derive(Default)]
pub struct Report {
    columns: Vec<String>,
    rows: Vec<(String, Vec<String>)>,
}

impl Report {
    pub fn begin_column(&mut self, title: String) {
        self.columns.push(title);
    }

    /// Records the median of what `once` returns for rounds 0 to `rounds`.
    pub fn median(&mut self, name: &str, rounds: usize, once: impl FnMut(usize) -> Duration) {
        self.percentile(name, 50, (0..rounds).map(once).collect());
    }

    pub fn percentile(&mut self, name: &str, percent: usize, mut samples: Vec<Duration>) {
        samples.sort();
        self.time(name, samples[samples.len() * percent / 100]);
    }

    pub fn time(&mut self, name: &str, time: Duration) {
        let milliseconds = time.as_secs_f64() * 1e3;
        let decimals = [10.0, 1.0].into_iter().filter(|&bound| milliseconds < bound).count();
        self.figure(name, format!("{milliseconds:.decimals$} ms"));
    }

    pub fn ratio(&mut self, name: &str, time: Duration, base: Duration) {
        self.figure(name, format!("{:.1}x", time.div_duration_f64(base)));
    }

    /// Some figures can be had only on Linux.
    pub fn megabytes(&mut self, name: &str, megabytes: Option<f64>) {
        self.figure(name, megabytes.map_or("n/a".into(), |megabytes| format!("{megabytes:.1} MB")));
    }

    pub fn figure(&mut self, name: &str, figure: String) {
        eprintln!("{}: {name}: {figure}", self.columns.last().unwrap());
        let position = self.rows.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.rows.push((name.to_owned(), Vec::new()));
            self.rows.len() - 1
        });
        let cells = &mut self.rows[position].1;
        cells.resize(self.columns.len() - 1, String::new());
        cells.push(figure);
    }

    pub fn print(&self) {
        if self.rows.is_empty() {
            return;
        }
        println!("\n| | {} |\n|---|{}", self.columns.join(" | "), "--:|".repeat(self.columns.len()));
        for (name, cells) in &self.rows {
            println!("| {name} | {} |", cells.join(" | "));
        }
    }
}
