//! A run as the user names it, to a timeline.

mod fuse;
mod inventory;
mod label;
#[cfg(feature = "watch")]
mod live;
mod named;
mod problem;
mod scan;

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use self::inventory::{Inventory, ListedRun};
use self::named::{Choice, Named};
use self::problem::Problem;
use self::scan::Scan;
use crate::base::{Error, ErrorKind, Micros, Text};
use crate::model::{Company, Facts, Kind, Place, Source};
use crate::read::input::{self, Walk};
use crate::read::{Advice, OwnRules};
use crate::timeline::Timeline;
use crate::timeline::catalogue::Catalogue;

const STDIN: &str = "standard input";
/// How often a folder is listed again if another job has pruned all of its files meanwhile.
const RELISTINGS: usize = 20;

/// Reads runs: logs, dumps, saved timelines, directories and archives. Made by [`Config::loader`].
///
/// [`Config::loader`]: crate::Config::loader
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    catalogue: Catalogue<'a>,
    rules: OwnRules<'a>,
    source: Option<Source>,
    since: Option<SystemTime>,
    progress: &'a (dyn Fn(u64) + Sync),
    on_damage: Option<&'a (dyn Fn(Error) + Sync)>,
}

/// A run, and the member that it was saved as if its input holds only saved timelines.
type Loaded = (Option<Text>, Timeline);

impl<'a> Loader<'a> {
    pub(crate) fn new(catalogue: Catalogue<'a>, rules: OwnRules<'a>) -> Self {
        Self { catalogue, rules, source: None, since: None, progress: &|_| (), on_damage: None }
    }

    /// Reads this source only. The default is all that a run has.
    #[must_use]
    pub fn source(self, source: Source) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Begins the run at this time, in a cluster that existed before. What was not created or rolled out from
    /// then on has no time. Of several runs that are loaded together, this applies to the last.
    #[must_use]
    pub fn since(self, time: SystemTime) -> Self {
        Self { since: Some(time), ..self }
    }

    /// Reports the size in bytes of each read, from any thread.
    #[must_use]
    pub fn progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Leaves out the damaged runs of a folder, and reports each to `on_damage`. By default, one of them fails the
    /// whole folder.
    #[must_use]
    pub fn on_damage(self, on_damage: &'a (dyn Fn(Error) + Sync)) -> Self {
        Self { on_damage: Some(on_damage), ..self }
    }

    /// Loads one run. `-` is standard input, `PATH#2` the second of several runs in `PATH`, and
    /// `PATH#last` the newest.
    pub fn load(&self, run: impl AsRef<Path>) -> Result<Timeline, Error> {
        self.load_all(&[run.as_ref()]).map(|mut all| all.remove(0))
    }

    /// The file or folder in which a run lies: its name without any `#2` or `#last`.
    pub fn path_of(run: &Path) -> std::path::PathBuf {
        Named::parse(run).path
    }

    /// Loads runs that will be compared, in parallel, and labels them so that they differ.
    pub fn load_all(&self, runs: &[impl AsRef<Path>]) -> Result<Vec<Timeline>, Error> {
        let each = self.load_some(runs, |_| false).into_iter();
        each.map(|one| Ok(one?.remove(0))).collect()
    }

    /// The same with one result for each path, in which a folder stands for all of its runs: its
    /// saved timelines, oldest first, or the logs or dumps of several clusters, by name.
    pub fn load_sets(&self, paths: &[impl AsRef<Path>]) -> Vec<Result<Vec<Timeline>, Error>> {
        self.load_some(paths, |named| named.choice == Choice::Only)
    }

    /// Loads one run from a stream, which may be compressed or an archive.
    pub fn read(&self, label: &str, reader: impl Read) -> Result<Timeline, Error> {
        let named = Named { path: label.into(), choice: Choice::Only };
        let held = self.held(&named, false, |walk| walk.reader(reader));
        let (_, mut timeline) = held.map_err(|problem| problem.about(label))?.remove(0);
        if timeline.run.label.is_empty() {
            timeline.set_label(label.into());
        }
        Ok(timeline)
    }

    fn load_some(
        &self,
        paths: &[impl AsRef<Path>],
        is_set: fn(&Named) -> bool,
    ) -> Vec<Result<Vec<Timeline>, Error>> {
        let named: Vec<_> = paths.iter().map(|path| Named::parse(path.as_ref())).collect();
        let is_stdin_shared = named.iter().filter(|named| named.is_stdin()).count() > 1;
        let load = |loader: Self, named: &Named| {
            if !named.is_stdin() {
                let held = loader.at_path(named, is_set(named));
                return held.map_err(|why| why.about(&named.path.to_string_lossy()));
            } else if is_stdin_shared {
                let why = "it can be read only once; save it to a file first";
                return Err(ErrorKind::Input.about(STDIN, why));
            }
            let held = loader.held(named, is_set(named), |walk| walk.reader(io::stdin().lock()));
            held.map_err(|why| why.about(STDIN))
        };
        let loaded: Vec<_> = match &named[..] {
            [] => Vec::new(),
            [only] => vec![load(*self, only)],
            // Allocators keep freed memory for the thread that used it. So this thread reads one run itself, and
            // the others work out their schedules at once, which reuses what the reading needed.
            [others @ .., last] => {
                let mut loaded = Vec::new();
                let last = rayon::in_place_scope(|scope| {
                    let load_whole = |named| {
                        let held = load(Self { since: None, ..*self }, named);
                        for (_, timeline) in held.iter().flatten() {
                            timeline.schedule();
                        }
                        held
                    };
                    let loaded = &mut loaded;
                    scope.spawn(move |_| *loaded = others.par_iter().map(load_whole).collect());
                    load(*self, last)
                });
                loaded.push(last);
                loaded
            }
        };
        let names_of = |(named, held): (&Named, &Result<Vec<Loaded>, _>)| {
            let name = |(member, _): &Loaded| {
                member.as_ref().map_or(named.clone(), |member| named.member(member))
            };
            held.iter().flatten().map(name).collect::<Vec<_>>()
        };
        let labels =
            label::distinct(&named.iter().zip(&loaded).flat_map(names_of).collect::<Vec<_>>());
        let is_alone = labels.len() == 1;
        let mut labels = labels.into_iter();
        let mut labelled = |(member, mut timeline): Loaded| {
            // A folder's runs go by their files however many it holds, as `watch` labels them all alike.
            let keeps_its_label = is_alone && member.is_none() && !timeline.run.label.is_empty();
            if let Some(label) = labels.next()
                && !keeps_its_label
            {
                timeline.set_label(label);
            }
            timeline
        };
        loaded.into_iter().map(|held| Ok(held?.into_iter().map(&mut labelled).collect())).collect()
    }

    fn at_path(&self, named: &Named, is_set: bool) -> Result<Vec<Loaded>, Problem> {
        match self.as_one_input(named, is_set) {
            Err(problem) if is_set && named.path.is_dir() && problem.is_several_runs() => {
                self.one_by_one(named, &problem)?.ok_or(problem)
            }
            held => held,
        }
    }

    /// Reads each entry of a folder as a run of its own. Nothing, unless they are whole runs of one sort:
    /// the rotated files of two runs, or a log and a dump of each, must not be taken for more runs.
    fn one_by_one(
        &self,
        folder: &Named,
        problem: &Problem,
    ) -> Result<Option<Vec<Loaded>>, Problem> {
        let Ok(entries) = std::fs::read_dir(&folder.path) else { return Ok(None) };
        let mut names: Vec<_> = entries
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        let loaded: Vec<_> =
            names.par_iter().map(|name| self.as_one_input(&folder.member(name), false)).collect();
        let (mut runs, mut passed_over, mut damaged) =
            (Vec::<Loaded>::new(), Vec::new(), Vec::new());
        for (name, held) in names.iter().zip(loaded) {
            match held {
                Ok(mut held) => {
                    let mut run = held.remove(0).1;
                    Arc::make_mut(&mut run.run).company = Company::Fleet;
                    runs.push((Some(name.as_str().into()), run));
                }
                // Notes and other files may lie beside the runs, but one that is named like them was meant to be one.
                Err(
                    Problem::Unrecognised
                    | Problem::EmptyFolder
                    | Problem::Advice(Advice::UnknownLog),
                ) => passed_over.push(name),
                Err(other) if other.is_several_runs() => return Ok(None),
                Err(other) => damaged.push(format!("{name}: {other}")),
            }
        }
        let extension = |name: &str| Path::new(name).extension().map(std::ffi::OsStr::to_owned);
        let extensions: Vec<_> =
            runs.iter().filter_map(|(name, _)| extension(name.as_ref()?)).collect();
        for name in passed_over {
            if extension(name).is_some_and(|found| extensions.contains(&found)) {
                damaged.push(format!(
                    "{name}: it holds no run, unlike the files beside it; collect it again, or remove it"
                ));
            }
        }
        self.leave_out(folder, damaged)?;
        let is_whole = !matches!(problem, Problem::WhichRun { count, .. } if *count != runs.len());
        let is_alike = runs.windows(2).all(|two| two[0].1.run.source() == two[1].1.run.source());
        Ok((is_whole && is_alike && runs.len() > 1).then_some(runs))
    }

    /// Reports the members of an input that are `damaged`, or fails for the first if nobody has asked for that.
    fn leave_out(&self, input: &Named, damaged: Vec<String>) -> Result<(), Problem> {
        for problem in damaged.into_iter().map(Problem::Unreadable) {
            match self.on_damage {
                Some(report) => report(problem.about(&input.path.to_string_lossy())),
                None => return Err(problem),
            }
        }
        Ok(())
    }

    fn as_one_input(&self, named: &Named, is_set: bool) -> Result<Vec<Loaded>, Problem> {
        let read = || self.held(named, is_set, |walk| walk.path(&named.path));
        let was_pruned = |held: &Result<_, _>| matches!(held, Err(Problem::Input(error)) if error.has_vanished());
        (0..RELISTINGS).map(|_| read()).find(|held| !was_pruned(held)).unwrap_or_else(read)
    }

    /// The run that `named` means, or if it `is_set` all that are saved in it. Never none.
    fn held(
        &self,
        named: &Named,
        is_set: bool,
        walk: impl FnOnce(&mut Walk<'_>) -> Result<(), input::Error>,
    ) -> Result<Vec<Loaded>, Problem> {
        let mut scan = Scan::new(self.rules);
        walk(&mut Walk::new(&mut |member| scan.member(member), self.progress))?;
        // A baseline that is passed over in silence would leave the gate open.
        self.leave_out(named, std::mem::take(&mut scan.damaged_runs))?;
        let (unread, warnings) = (scan.unread(), scan.warnings().collect::<Vec<_>>());
        let trouble = scan.troubles().next();
        let Scan { logs, dump: objects, saved, advice, has_content, .. } = scan;

        let dump = objects.account(self.since.map(Micros::from), None)?;
        drop(objects);
        let inventory = Inventory::of(logs, dump, self.source)?;
        let name = named.path.to_string_lossy();
        // Beside logs, a saved timeline is only what an earlier step made of them.
        let is_folder_of_baselines =
            saved.iter().any(|(member, _)| crate::timeline::saved::saved_number(member).is_some());
        if !inventory.is_empty() && !is_folder_of_baselines {
            let mut facts = inventory.run(&name, named.choice, self.catalogue)?;
            let is_of_whole_cluster =
                |source: &Source| matches!(source, Source::Audit | Source::KubeApiserver);
            let sources = facts.run.sources();
            if self.since.is_some()
                && (!sources.contains(&Source::Objects) || sources.iter().any(is_of_whole_cluster))
            {
                let what = format!("read as {}", facts.run.source_names());
                return Err(Problem::SinceWithoutObjects(what));
            }
            facts.run.unread = unread;
            facts.run.warnings.extend(warnings);
            // Patterns that matched nothing have still been looked for.
            if !self.rules.patterns.is_empty() && !facts.run.kinds().contains(&Kind::Custom) {
                facts.run.coverage[0].kinds.insert(Kind::Custom);
            }
            return Ok(vec![(None, self.timeline(facts)?)]);
        } else if saved.is_empty() {
            return Err(match advice {
                _ if let Some(trouble) = trouble => Problem::Unreadable(trouble),
                Some(advice) => Problem::Advice(advice),
                None if named.path.is_dir() => {
                    match unread.iter().find(|file| file.ends_with(".yaml")) {
                        // It may be a saved baseline that was damaged, which is not the same as having none.
                        Some(file) => Problem::Unreadable(format!(
                            "{file}: it holds no saved timeline; delete it, or save the run again"
                        )),
                        None => Problem::EmptyFolder,
                    }
                }
                None if has_content => Problem::Unrecognised,
                None => Problem::Empty,
            });
        }
        if self.since.is_some() {
            return Err(Problem::SinceWithoutObjects("a saved timeline".into()));
        }
        let is_many = is_set && (saved.len() > 1 || is_folder_of_baselines);
        let chosen = if is_set { saved } else { vec![choose(saved, &name, named.choice)?] };
        let held = |(member, mut facts): (Text, Facts)| {
            if is_many {
                facts.run.company =
                    if is_folder_of_baselines { Company::History } else { Company::Fleet };
            }
            Ok((is_many.then_some(member), self.timeline(self.of_source(facts)?)?))
        };
        chosen.into_iter().map(held).collect()
    }

    /// A saved timeline no longer knows which source saw what, so `--source` keeps that source's kinds.
    fn of_source(&self, mut facts: Facts) -> Result<Facts, Problem> {
        let Some(wanted) = self.source else { return Ok(facts) };
        if !facts.run.sources().contains(&wanted) {
            return Err(Problem::NoSuchSource { wanted, held: facts.run.source_names() });
        }
        facts.run.coverage.retain(|coverage| [wanted, Source::Patterns].contains(&coverage.source));
        let kinds = facts.run.kinds();
        facts.sightings.retain(|sighting| kinds.contains(&sighting.kind));
        Ok(facts)
    }

    fn timeline(&self, facts: Facts) -> Result<Timeline, Problem> {
        match facts.greatest_time() > Micros::LONGEST {
            true => Err(Problem::ImpossibleDates),
            false => Ok(Timeline::derive(facts, self.catalogue)),
        }
    }
}

fn choose(
    mut saved: Vec<(Text, Facts)>,
    name: &str,
    choice: Choice,
) -> Result<(Text, Facts), Problem> {
    match (choice, saved.len()) {
        (Choice::Only, count @ 1) | (Choice::Last, count) => Ok(saved.remove(count - 1)),
        (Choice::Number(number), count) if (1..=count).contains(&number) => {
            Ok(saved.remove(number - 1))
        }
        _ => {
            let listed = |(file, facts): &(Text, Facts)| {
                ListedRun::of_saved(Place { file: Some(file.clone()), ..Place::default() }, facts)
            };
            Err(inventory::which_run(name, saved.iter().map(listed).collect()))
        }
    }
}
