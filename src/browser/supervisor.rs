//! Giving the prompt back at once.
//!
//! A process cannot end while one of its threads waits in the kernel for a dead storage target. So
//! the process that the shell waits for only starts the browser, and leaves when told to.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, exit};

use rustix::process::{Pid, Signal, getppid, kill_process, set_parent_process_death_signal};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// The signals that end the browser in good order.
pub const ENDINGS: [i32; 4] = [SIGTERM, SIGHUP, SIGINT, SIGQUIT];
/// Holds the supervisor's process number in the browser's environment.
const VARIABLE: &str = "OPMD_SUPERVISOR";

/// The process that waits for this one.
pub struct Supervisor(Pid);

impl Supervisor {
    /// Starts the program again and ends as that does, so it returns only in the new process.
    /// Where no process may be started, it returns without a supervisor.
    pub fn spawn() -> io::Result<Option<Self>> {
        let named = std::env::var(VARIABLE)
            .ok()
            .and_then(|number| Pid::from_raw(number.parse().ok().filter(|&number| number > 0)?));
        if let Some(supervisor) = named {
            set_parent_process_death_signal(Some(Signal::HUP))?;
            return if getppid() == Some(supervisor) {
                Ok(Some(Self(supervisor)))
            } else {
                Err(io::ErrorKind::BrokenPipe.into())
            };
        }
        let mut signals = Signals::new(ENDINGS.into_iter().chain([SIGCHLD, SIGUSR1, SIGUSR2]))?;
        let mut command = Command::new("/proc/self/exe");
        command
            .arg0("opmd")
            .args(std::env::args_os().skip(1))
            .env(VARIABLE, std::process::id().to_string());
        let Ok(mut browser) = command.spawn() else {
            return Ok(None);
        };
        let mut ending = SIGTERM;
        for signal in signals.forever() {
            match (signal, browser.try_wait()?) {
                (SIGUSR1, _) => exit(0),
                (SIGUSR2, _) => break,
                (SIGCHLD, Some(status)) => match status.signal() {
                    Some(signal) => emulate_default_handler(signal)?,
                    None => exit(status.code().unwrap_or(2)),
                },
                (_, None) if signal != SIGCHLD => {
                    ending = signal;
                    kill_process(Pid::from_child(&browser), Signal::TERM)?;
                }
                _ => {}
            }
        }
        emulate_default_handler(ending)?;
        exit(2)
    }

    /// Lets the supervisor go, once the terminal is restored.
    pub fn release(self, by_signal: bool) {
        // If it is gone already, so much the better.
        let _ = kill_process(self.0, if by_signal { Signal::USR2 } else { Signal::USR1 });
    }
}
