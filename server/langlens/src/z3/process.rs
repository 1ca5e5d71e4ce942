//! A child that speaks SMT-LIB on its standard streams, and that is killed when it is dropped.
//!
//! Threads do the writing and the reading, so that a child which stops doing either blocks nobody.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    thread,
    time::{Duration, Instant},
};

/// Echoed after each request, to keep the two sides in step.
const END: &str = "end";
const LONGEST_REPLY: u64 = 16 << 20;
const POLL_EVERY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub enum Interruption {
    Exited,
    TimedOut,
    Cancelled,
}

impl Interruption {
    pub fn describe(self) -> &'static str {
        match self {
            Interruption::Exited => "it stopped",
            Interruption::TimedOut => "it ran out of time",
            Interruption::Cancelled => "it was cancelled",
        }
    }
}

pub struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
}

impl Process {
    pub fn start(program: &Path) -> io::Result<Process> {
        let mut command = command(program);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (requests, to_write) = mpsc::channel::<String>();
        let (started, outcome) = mpsc::channel();
        // On Linux the child dies with the thread that spawned it, so that is the one which lasts as long.
        thread::Builder::new().name("z3 writer".into()).spawn(move || {
            let mut child = command.spawn();
            let input = child.as_mut().ok().and_then(|child| child.stdin.take());
            if let (Ok(()), Some(mut input)) = (started.send(child), input) {
                let _ = to_write.iter().try_for_each(|request| input.write_all(request.as_bytes()));
            }
        })?;
        let mut child = outcome.recv().map_err(io::Error::other)??;
        let (output, (read, replies)) = (child.stdout.take(), mpsc::sync_channel(1));
        let process = Process { child, requests, replies };
        thread::Builder::new().name("z3 reader".into()).spawn(move || read_replies(output?, &read))?;
        Ok(process)
    }

    pub fn if_alive(mut self) -> Option<Process> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }

    /// All that the child prints for these commands. After an interruption it must not be asked again.
    pub fn ask(
        &mut self,
        commands: String,
        limit: Duration,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<String, Interruption> {
        self.requests.send(format!("{commands}(echo \"{END}\")\n")).map_err(|_| Interruption::Exited)?;
        let deadline = Instant::now() + limit;
        loop {
            match self.replies.recv_timeout(POLL_EVERY) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(Interruption::Exited),
                Err(RecvTimeoutError::Timeout) if cancelled() => return Err(Interruption::Cancelled),
                Err(RecvTimeoutError::Timeout) if Instant::now() > deadline => {
                    return Err(Interruption::TimedOut);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

fn read_replies(output: ChildStdout, replies: &SyncSender<String>) -> Option<()> {
    let mut output = BufReader::new(output).take(LONGEST_REPLY);
    let mut reply = String::new();
    loop {
        let line = reply.len();
        output.read_line(&mut reply).ok().filter(|length| *length > 0)?;
        if reply[line..].trim().trim_matches('"') == END {
            reply.truncate(line);
            replies.send(std::mem::take(&mut reply)).ok()?;
            output.set_limit(LONGEST_REPLY);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The program may be a script, whose children must go too.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Z3 ends when its input does, so it outlives a killed server by one query at most.
#[cfg(not(target_os = "linux"))]
fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg("-in");
    command
}

#[cfg(target_os = "linux")]
const BECOME_Z3: &str = "--become-z3";

/// Starts this binary again, to become Z3 once it has asked the kernel to kill it with its parent.
/// Then not even a Z3 that hangs outlives a server that is killed.
#[cfg(target_os = "linux")]
fn command(program: &Path) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("/proc/self/exe");
    command.arg(BECOME_Z3).arg(program).process_group(0);
    command
}

/// Returns only if this process was not started to become Z3.
#[cfg(target_os = "linux")]
pub fn become_z3_if_asked() {
    use std::os::unix::process::CommandExt;
    let mut arguments = std::env::args_os().skip(1);
    if let (Some(true), Some(program)) = (arguments.next().map(|first| first == BECOME_Z3), arguments.next())
    {
        let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
        let _ = Command::new(program).arg("-in").exec();
        std::process::exit(127);
    }
}
