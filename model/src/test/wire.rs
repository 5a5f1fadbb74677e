//! A test and its details to and from their messages.

use std::num::NonZeroU64;

use elomill_proto::validate::{each, required};
use elomill_proto::{
    Invalid, TestId, WorkerId, decode_ending, decode_failure_kind, decode_side, encode_ending,
    encode_failure_kind, encode_side, mirror_enum, v1,
};
use jiff::Timestamp;

use crate::caveats::{Caveats, TimeScale};
use crate::tally::pentanomial;
use crate::{
    Activity, AuditRecord, CpuSplit, Details, Event, Fault, FrozenSpec, Participant, Progress,
    Severity, Standing, State, Test, TuneFindings,
};

mirror_enum!(encode_state, decode_state: State = v1::State, "state",
    [Pending, Running, Passed, Failed, Finished, Inconclusive, Stopped, Error]);
mirror_enum!(encode_standing, decode_standing: Standing = v1::Standing, "standing",
    [Counted, Outlier, Excluded, Restored]);
mirror_enum!(encode_severity, decode_severity: Severity = v1::Severity, "severity", [Info, Warning]);

/// The time of a message, in seconds since 1970.
pub fn timestamp(second: i64) -> Result<Timestamp, Invalid> {
    Timestamp::from_second(second).map_err(|error| Invalid::new("time", error))
}

impl From<Test> for v1::Test {
    fn from(test: Test) -> Self {
        let time_scale = test.time_scales().map(Vec::from).unwrap_or_default();
        let Activity {
            workers,
            cores,
            games_per_second,
            waiting,
            waiting_pairs,
        } = test.activity;
        let (spec, frozen) = (test.spec, test.frozen);
        Self {
            id: test.id.0,
            author: test.author,
            series_id: test.series.map(|id| id.0),
            failed_side: test
                .progress
                .failed_side
                .map(encode_side)
                .unwrap_or_default(),
            spec: Some(FrozenSpec { spec, frozen }.into()),
            state: encode_state(test.progress.state),
            tally: Some(test.progress.tally.into()),
            approved: !test.progress.awaits_approval,
            reason: test.progress.reason,
            failure: test
                .progress
                .failure
                .map(encode_failure_kind)
                .unwrap_or_default(),
            created_at: test.created_at.as_second(),
            ended_at: test.ended_at.map(Timestamp::as_second),
            bench: test.progress.bench.map(Into::into),
            activity: Some(v1::Activity {
                workers,
                cores,
                games_per_second,
                waiting,
                waiting_pairs,
            }),
            details: test.details.map(Into::into),
            warnings: test.warnings,
            time_scale,
            deleted: test.is_deleted,
            imported: test.imported.map(Into::into),
            positions: test.progress.caveats.positions,
            timings: test.progress.timings.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::Test> for Test {
    type Error = Invalid;

    fn try_from(test: v1::Test) -> Result<Self, Invalid> {
        let v1::Activity {
            workers,
            cores,
            games_per_second,
            waiting,
            waiting_pairs,
        } = test.activity.unwrap_or_default();
        let FrozenSpec { spec, frozen } = required("spec", test.spec)?;
        let time_scales = test
            .time_scale
            .first_chunk()
            .map(|it| it.map(TimeScale::of));
        let mut test = Self {
            id: TestId(test.id),
            author: test.author,
            series: test.series_id.map(TestId),
            spec,
            frozen,
            progress: Progress {
                state: decode_state(test.state)?,
                awaits_approval: !test.approved,
                reason: test.reason,
                failure: decode_failure_kind(test.failure).ok(),
                failed_side: decode_side(test.failed_side).ok(),
                tally: required("tally", test.tally)?,
                bench: test.bench.map(Into::into),
                timings: test.timings.into_iter().map(Into::into).collect(),
                caveats: Caveats {
                    time_scales,
                    positions: test.positions,
                    ..Caveats::default()
                },
            },
            created_at: timestamp(test.created_at)?,
            ended_at: test.ended_at.map(timestamp).transpose()?,
            activity: Activity {
                workers,
                cores,
                games_per_second,
                waiting,
                waiting_pairs,
            },
            details: test.details.map(Details::try_from).transpose()?,
            warnings: test.warnings,
            is_deleted: test.deleted,
            imported: test.imported.map(TryInto::try_into).transpose()?,
        };
        // A coordinator of release 0.1.0 sends none, but its tally still shows the faults.
        if test.warnings.is_empty() {
            test.warnings = test.find_warnings(None);
        }
        Ok(test)
    }
}

impl From<Details> for v1::Details {
    fn from(details: Details) -> Self {
        let (influences, generations) = details.findings.encode();
        Self {
            influences,
            generations,
            params: details.params,
            workers: details.workers.into_iter().map(Into::into).collect(),
            cpus: details.cpus.into_iter().map(Into::into).collect(),
            faults: details.faults.into_iter().map(Into::into).collect(),
            events: details.events.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::Details> for Details {
    type Error = Invalid;

    fn try_from(details: v1::Details) -> Result<Self, Invalid> {
        Ok(Self {
            params: details.params,
            findings: TuneFindings::decode(details.influences, details.generations),
            workers: each(details.workers)?,
            cpus: each(details.cpus)?,
            faults: each(details.faults)?,
            events: each(details.events)?,
        })
    }
}

impl From<Participant> for v1::Participant {
    fn from(worker: Participant) -> Self {
        Self {
            worker_id: worker.id.0,
            name: worker.name,
            cpu: worker.cpu,
            tally: Some(worker.tally.into()),
            nps: worker.nps.map(NonZeroU64::get),
            standing: encode_standing(worker.standing),
            audits_compared: worker.audits.compared,
            audits_outvoted: worker.audits.outvoted,
        }
    }
}

impl TryFrom<v1::Participant> for Participant {
    type Error = Invalid;

    fn try_from(worker: v1::Participant) -> Result<Self, Invalid> {
        Ok(Self {
            id: WorkerId(worker.worker_id),
            name: worker.name,
            cpu: worker.cpu,
            tally: required("tally", worker.tally)?,
            nps: worker.nps.and_then(NonZeroU64::new),
            standing: decode_standing(worker.standing)?,
            audits: AuditRecord {
                compared: worker.audits_compared,
                outvoted: worker.audits_outvoted,
            },
        })
    }
}

impl From<CpuSplit> for v1::CpuSplit {
    fn from(split: CpuSplit) -> Self {
        Self {
            cpu: split.cpu,
            workers: split.workers,
            pentanomial: split.pentanomial.0.to_vec(),
        }
    }
}

impl TryFrom<v1::CpuSplit> for CpuSplit {
    type Error = Invalid;

    fn try_from(split: v1::CpuSplit) -> Result<Self, Invalid> {
        Ok(Self {
            cpu: split.cpu,
            workers: split.workers,
            pentanomial: pentanomial(split.pentanomial)?,
        })
    }
}

impl From<Fault> for v1::Fault {
    fn from(fault: Fault) -> Self {
        Self {
            pair: fault.pair,
            worker: fault.worker,
            ending: encode_ending(fault.ending),
            evidence: Some(fault.evidence.into()),
        }
    }
}

impl TryFrom<v1::Fault> for Fault {
    type Error = Invalid;

    fn try_from(fault: v1::Fault) -> Result<Self, Invalid> {
        Ok(Self {
            pair: fault.pair,
            worker: fault.worker,
            ending: decode_ending(fault.ending)?,
            evidence: required("evidence", fault.evidence)?,
        })
    }
}

impl From<Event> for v1::Event {
    fn from(event: Event) -> Self {
        Self {
            id: event.id,
            at: event.at.as_second(),
            severity: encode_severity(event.severity),
            text: event.text,
        }
    }
}

impl TryFrom<v1::Event> for Event {
    type Error = Invalid;

    fn try_from(event: v1::Event) -> Result<Self, Invalid> {
        Ok(Self {
            id: event.id,
            at: timestamp(event.at)?,
            severity: decode_severity(event.severity)?,
            text: event.text,
        })
    }
}
