//! Figures for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::scheduler::Load;

/// The media type of [`Metrics::render`].
pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Debug)]
pub(crate) struct Metrics {
    pairs_stored: Counter,
    pairs_refused: Counter,
    commit_seconds: Histogram,
    report_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let from_1_ms_to_16_s = || Histogram::new(exponential_buckets(0.001, 2.0, 15));
        Self {
            pairs_stored: Counter::default(),
            pairs_refused: Counter::default(),
            commit_seconds: from_1_ms_to_16_s(),
            report_seconds: from_1_ms_to_16_s(),
        }
    }

    pub fn note_commit(&self, pairs: usize, time: Duration) {
        self.pairs_stored.inc_by(pairs as u64);
        self.commit_seconds.observe(time.as_secs_f64());
    }

    pub fn note_report(&self, refused: usize, time: Duration) {
        self.pairs_refused.inc_by(refused as u64);
        self.report_seconds.observe(time.as_secs_f64());
    }

    pub fn render(&self, load: Load, reports_in_progress: usize, is_behind: bool) -> String {
        let mut registry = Registry::with_prefix("elomill");
        let gauges = [
            ("workers", "Connected workers", load.workers as f64),
            (
                "idle_workers",
                "Connected workers with nothing to do",
                load.idle_workers as f64,
            ),
            (
                "cores",
                "Cores that the connected workers lend",
                load.cores as f64,
            ),
            (
                "queue_depth",
                "Tests that want more games",
                load.active_tests as f64,
            ),
            (
                "waiting_tests",
                "Queued tests that no worker is on",
                load.waiting_tests as f64,
            ),
            (
                "leased_pairs",
                "Pairs handed out and not yet reported",
                load.leased_pairs as f64,
            ),
            (
                "report_queue_depth",
                "Reports being refereed or stored",
                reports_in_progress as f64,
            ),
            (
                "behind",
                "1 while reports come faster than they are stored",
                f64::from(is_behind),
            ),
        ];
        for (name, help, value) in gauges {
            registry.register(name, help, ConstGauge::new(value));
        }
        registry.register(
            "pairs_stored",
            "Pairs made durable",
            self.pairs_stored.clone(),
        );
        registry.register("pairs_refused", "Pairs refused", self.pairs_refused.clone());
        registry.register(
            "commit_seconds",
            "Time of a transaction",
            self.commit_seconds.clone(),
        );
        registry.register(
            "report_seconds",
            "Time to acknowledge a report",
            self.report_seconds.clone(),
        );

        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}
