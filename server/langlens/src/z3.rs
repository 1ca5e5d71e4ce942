//! Z3 as one long-lived child process.
//!
//! It starts at the first query. If it dies or overruns its time, that query is undecided, and the
//! next one starts another.

mod process;

use std::{
    env,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use refine::{Answer, Doubt, Query, Solver};

#[cfg(target_os = "linux")]
pub use self::process::become_z3_if_asked;
use self::process::{Interruption, Process};

/// Z3's own count of its work on a query, about a second's worth. Unlike a time, it gives one verdict on a busy
/// machine and on an idle one.
const WORK_LIMIT: u32 = 10_000_000;

/// A process that is silent for this long is killed.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// After this many processes in a row have settled nothing, no more are started for a while, so that
/// a broken Z3 does not cost a time-out for each obligation.
const MOST_FAILED_STARTS: u32 = 2;
const PAUSE: Duration = Duration::from_secs(5);

const INSTALL: &str = "install Z3 with `pip install z3-solver`, `apt install z3` or `brew install z3`";
const LOOK_UP: &str =
    "Z3 is looked for in LANGLENS_Z3 or the editor's setting, then beside langlens, then on the PATH";

pub struct Z3 {
    /// The user's own setting. A workspace has no say in it.
    setting: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    process: Option<Process>,
    failed_starts: u32,
    paused: Option<(Instant, Doubt)>,
}

impl Z3 {
    pub fn new(setting: Option<PathBuf>) -> Z3 {
        Z3 { setting, state: Mutex::default() }
    }

    /// Relative entries of `PATH` are passed over, since they would lead into the workspace.
    fn find(&self) -> Result<PathBuf, String> {
        let on_path = |name: &Path| {
            let folders = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&folders)
                .filter(|it| it.is_absolute())
                .map(|it| it.join(name))
                .find(|it| it.is_file())
        };
        let is_set = |path: &PathBuf| !path.as_os_str().is_empty();
        let variable = env::var_os("LANGLENS_Z3").map(PathBuf::from).filter(is_set);
        let setting = self.setting.clone().filter(is_set);
        let name = PathBuf::from(format!("z3{}", env::consts::EXE_SUFFIX));
        let named = match (variable, setting) {
            (Some(path), _) => path,
            (None, Some(path)) if path.is_absolute() => path,
            (None, Some(path)) => {
                return Err(format!("the path of Z3 in the settings, `{}`, is not absolute", path.display()));
            }
            (None, None) => {
                let beside = env::current_exe().ok().map(|binary| binary.with_file_name(&name));
                return beside
                    .filter(|it| it.is_file())
                    .or_else(|| on_path(&name))
                    .ok_or("Z3 was not found".into());
            }
        };
        let found = if named.components().count() == 1 {
            on_path(&named)
        } else {
            named.is_file().then(|| named.clone())
        };
        found.ok_or_else(|| format!("Z3 was not found at `{}`", named.display()))
    }

    fn start(&self, cancelled: &dyn Fn() -> bool) -> Result<Process, Doubt> {
        let path = self.find().map_err(|reason| doubt(format!("{reason}; {INSTALL}"), LOOK_UP))?;
        let failed = |why: &str| {
            doubt(format!("`{}` does not work as Z3 ({why}); {INSTALL}", path.display()), LOOK_UP)
        };
        let mut process = Process::start(&path).map_err(|error| failed(&error.to_string()))?;
        let options = format!("(set-option :rlimit {WORK_LIMIT})\n(push 1)\n");
        match process.ask(options, TIME_LIMIT, cancelled) {
            Ok(_) => Ok(process),
            Err(interruption) => Err(failed(interruption.describe())),
        }
    }
}

impl Solver for Z3 {
    fn solve(&self, query: &Query, cancelled: &dyn Fn() -> bool) -> Answer {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if cancelled() {
            return Answer::Unknown(Interruption::Cancelled.into());
        }
        if let Some((_, doubt)) = state.paused.as_ref().filter(|(until, _)| Instant::now() < *until) {
            return Answer::Unknown(doubt.clone());
        }
        // One that died while it was idle has failed no query.
        let alive = state.process.take().and_then(Process::if_alive);
        let result = alive.map_or_else(|| self.start(cancelled), Ok).and_then(|mut process| {
            let answer = exchange(&mut process, query, cancelled)?;
            state.process = Some(process);
            Ok(answer)
        });
        match &result {
            Ok(_) => state.failed_starts = 0,
            Err(doubt) if !cancelled() && self.find().is_ok() => {
                state.failed_starts += 1;
                let has_failed = state.failed_starts > MOST_FAILED_STARTS;
                state.paused = has_failed.then(|| (Instant::now() + PAUSE, doubt.clone()));
            }
            Err(_) => {}
        }
        result.unwrap_or_else(Answer::Unknown)
    }
}

/// Each query has a scope of its own, which the next one closes.
fn exchange(
    process: &mut Process,
    query: &Query,
    cancelled: &dyn Fn() -> bool,
) -> Result<Answer, Interruption> {
    let reply = process.ask(format!("(pop 1)\n(push 1)\n{}", query.script), TIME_LIMIT, cancelled)?;
    Ok(match reply.trim() {
        "unsat" => Answer::Unsatisfiable,
        "sat" if query.shown.is_empty() => Answer::Satisfiable(String::new()),
        "sat" => Answer::Satisfiable(process.ask(
            format!("(get-value ({}))\n", query.shown),
            TIME_LIMIT,
            cancelled,
        )?),
        "unknown" => Answer::Unknown(doubt("Z3 could not settle it within its budget", SIMPLIFY)),
        // After an error Z3 goes on without the assertion, so its answer means nothing.
        other => {
            let first: String = other.lines().next().unwrap_or_default().chars().take(200).collect();
            Answer::Unknown(doubt(format!("Z3 answered `{first}`"), INSTALL))
        }
    })
}

const SIMPLIFY: &str =
    "non-linear arithmetic is often beyond a solver: test the condition, or state it as a premise";

fn doubt(reason: impl Into<String>, remedy: &str) -> Doubt {
    Doubt { reason: reason.into(), remedy: remedy.into() }
}

impl From<Interruption> for Doubt {
    fn from(interruption: Interruption) -> Doubt {
        let remedy = match interruption {
            Interruption::TimedOut => SIMPLIFY.into(),
            _ => format!("it is started again for the next obligation; if this goes on, {INSTALL}"),
        };
        doubt(format!("Z3 gave no answer: {}", interruption.describe()), &remedy)
    }
}
