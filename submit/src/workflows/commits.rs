//! Histories and bisections, whose members are the commits of a range.

use elomill_arena::{Side, Sides};
use elomill_model::{FrozenMember, FrozenPlan, MAX_MEMBERS, Origin, Part, SeriesKind};
use elomill_proto::{Digest, Location, Program, inherited_variables, v1};
use prost::Message;

use crate::builder::TestBuilder;
use crate::draft::Draft;
use crate::settings::DefaultLength;
use crate::source::Commit;
use crate::{Placement, SettingError, Settings, SubmitError, labels};

const DEFAULT_LENGTH: DefaultLength = DefaultLength::measuring(1000);
/// The error rates are low because one wrong step sends the search into the wrong half.
const BISECT_DEFAULTS: [(&str, &str); 3] = [("sprt", "-10,0"), ("alpha", "0.01"), ("beta", "0.01")];

pub fn history(
    builder: &TestBuilder<'_>,
    typed: Settings,
    start: &str,
    end: &str,
) -> Result<FrozenPlan, SubmitError> {
    let range = Range::new(builder, start, end)?;
    let name = typed.name_or(&format!("History of {}", range.text));
    let members = range.members(builder, typed.with_default_length(DEFAULT_LENGTH))?;
    Ok(FrozenPlan {
        name,
        kind: SeriesKind::History,
        members,
    })
}

pub fn bisect(
    builder: &TestBuilder<'_>,
    typed: Settings,
    good: &str,
    bad: &str,
) -> Result<FrozenPlan, SubmitError> {
    let range = Range::new(builder, good, bad)?;
    let name = typed.name_or(&format!("Bisection of {}", range.text));
    let mut members = range.members(builder, typed.over(Settings::of(BISECT_DEFAULTS)?))?;
    let confirmation = Origin {
        label: "the last check".to_owned(),
        ..Origin::default()
    };
    members.push(FrozenMember::untested(confirmation, Part::Confirmation));
    let plan = FrozenPlan {
        name,
        kind: SeriesKind::Bisect,
        members,
    };
    if plan
        .specs()
        .filter_map(|spec| spec.goal.sprt())
        .any(|sprt| sprt.bounds().elo0 >= 0.0)
    {
        let problem = "a bisection looks for a loss, so the first bound is the least loss to find, as in -10,0";
        return Err(SettingError::new("sprt", problem).into());
    }
    Ok(plan)
}

/// The ends of `A..B`. Without B, it ends at `HEAD`.
pub fn ends_of_range(range: &str) -> Result<(String, String), String> {
    match range.trim().split_once("..") {
        Some((start, end)) if !start.is_empty() && !end.starts_with('.') => {
            let end = if end.is_empty() { "HEAD" } else { end };
            Ok((start.trim().to_owned(), end.trim().to_owned()))
        }
        _ => Err(format!(
            "{range:?} is not a range of commits; write it as A..B, such as v1.0..main"
        )),
    }
}

struct Range {
    text: String,
    start: Commit,
    /// Never empty.
    later: Vec<Commit>,
}

impl Range {
    fn new(builder: &TestBuilder<'_>, start: &str, end: &str) -> Result<Self, SubmitError> {
        let text = format!("{start}..{end}");
        let mut later = builder.repository()?.commits(start, end)?;
        let range = Self {
            text,
            start: later.remove(0),
            later,
        };
        // The start and a confirmation are members too.
        let most = MAX_MEMBERS - 2;
        if range.later.len() > most {
            return Err(range.refusal(format!(
                "it has {} commits; take at most {most} at a time",
                range.later.len()
            )));
        }
        Ok(range)
    }

    fn refusal(&self, problem: String) -> SubmitError {
        SubmitError::Range {
            range: self.text.clone(),
            problem,
        }
    }

    /// A member for each commit. All play on the terms of the newest, and against the first unless
    /// `typed` names a base.
    fn members(
        &self,
        builder: &TestBuilder<'_>,
        mut typed: Settings,
    ) -> Result<Vec<FrozenMember>, SubmitError> {
        let has_own_seed = typed.values.seed.is_some();
        let base = &mut typed.programs.base;
        let starts_as_reference = base.repo.is_none()
            && base.fork.is_none()
            && base.revision.is_none()
            && base.executable.is_none();
        if starts_as_reference {
            base.revision = Some(self.start.short_id.clone());
        }
        typed.programs.dev.revision = self.later.last().map(|commit| commit.id.clone());
        let newest = builder.draft(typed, None)?;
        let base_engine = engine(&newest, Side::Base)?;

        let (mut members, mut previous) = (Vec::new(), None);
        if starts_as_reference {
            members.push(FrozenMember::untested(origin(&self.start), Part::Reference));
            previous = Some(base_engine);
        }
        let first = (!starts_as_reference).then_some(&self.start);
        for commit in first.into_iter().chain(&self.later) {
            let mut draft = match builder.with_dev(&newest, &commit.id) {
                Err(
                    error @ (SubmitError::NoGit(_)
                    | SubmitError::Library(_)
                    | SubmitError::Scratch(_)),
                ) => {
                    return Err(error);
                }
                Err(error) => {
                    let mut member = FrozenMember::untested(origin(commit), Part::Unbuildable);
                    member.info.trouble = Some(labels::clean(
                        &error.to_string().replace(&commit.id, &commit.short_id),
                    ));
                    members.push(member);
                    previous = None;
                    continue;
                }
                Ok(draft) => draft,
            };
            let dev_engine = engine(&draft, Side::Dev)?;
            if previous.replace(dev_engine) == Some(dev_engine) {
                members.push(FrozenMember::untested(origin(commit), Part::Unchanged));
                continue;
            }
            builder.freeze(&mut draft.spec)?;
            let identity = identity(
                &draft,
                Sides {
                    dev: dev_engine,
                    base: base_engine,
                },
                has_own_seed,
                builder.inputs.placement,
            );
            let label = &mut draft.spec.origins.dev.label;
            *label = label.replace(&commit.id, &commit.short_id);
            draft.spec.name = labels::clean(&format!("{} {}", commit.short_id, commit.subject));
            members.push(FrozenMember {
                identity: Some(identity),
                ..FrozenMember::tested(origin(commit), draft.spec)
            });
        }
        if !members.iter().any(|member| member.spec.is_some()) {
            return Err(self.refusal("none of its commits changes the engine".to_owned()));
        }
        Ok(members)
    }
}

fn origin(commit: &Commit) -> Origin {
    Origin {
        label: commit.short_id.clone(),
        commit: Some(commit.id.clone()),
        subject: Some(commit.subject.clone()),
        bench: None,
    }
}

/// A hash of a side's engine, which is the same for commits that differ only in documentation.
fn engine(draft: &Draft<'_>, side: Side) -> Result<Digest, SubmitError> {
    let mut build = match &draft.spec.setup.engines[side].program {
        Program::Build(build) => build.clone(),
        Program::Executable(file) => {
            return Ok(match file.location() {
                Location::Blob(digest) => *digest,
                Location::Local(path) => Digest::of_file(path)?,
            });
        }
    };
    if let Some(source) = &draft.sources[side] {
        build.snapshot = source.code();
    }
    let contestant = v1::Contestant {
        program: Some(Program::Build(build).into()),
        ..v1::Contestant::default()
    };
    Ok(Digest::of(contestant.encode_to_vec()))
}

/// A hash of all that decides the games. A random seed does not count: any other is as good.
fn identity(
    draft: &Draft<'_>,
    engines: Sides<Digest>,
    has_own_seed: bool,
    placement: Placement,
) -> Digest {
    let mut setup = v1::Setup::from(draft.spec.setup.clone());
    for contestant in [&mut setup.dev, &mut setup.base].into_iter().flatten() {
        contestant.program = None;
    }
    if !has_own_seed {
        setup.seed = 0;
    }
    let speed = draft.spec.reference_nps.map_or(0, u64::from).to_le_bytes();
    let frozen = &draft.spec.frozen;
    // These add no bytes to a test that lacks them, so results that older releases stored are found.
    let pins = frozen.pins.iter().flat_map(|pin| Vec::from(pin.sha256));
    let pins_and_clocks = pins.chain(frozen.unscaled_clocks.then_some(1)).collect();
    let extra = frozen.extra_settings.by_name().into_iter();
    let launches =
        Side::BOTH.map(|side| Some((side, frozen.launches[side].encode()?.encode_to_vec())));
    let launches = launches
        .into_iter()
        .flatten()
        .map(|entry| format!("{entry:?}"));
    let extra = extra
        .map(|entry| format!("{entry:?}"))
        .chain(launches)
        .flat_map(String::into_bytes);
    // Local builds see this command's variables.
    let variables = match placement {
        Placement::Local => format!("{:?}", inherited_variables()),
        Placement::Remote => String::new(),
    };
    Digest::of(
        [
            engines.dev.into(),
            engines.base.into(),
            speed.to_vec(),
            setup.encode_to_vec(),
            pins_and_clocks,
            extra.collect(),
            variables.into(),
        ]
        .concat(),
    )
}
