//! The worker's side: answering requests about the one file that it holds open.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::request::{HeldFile, Service, encode};
use super::{guard, wire};
use crate::Cause;

/// The only argument of a worker.
pub(super) const ARGUMENT: &str = "--opmd-worker";

static ENABLED: AtomicBool = AtomicBool::new(false);

/// Lets the program start workers. In a worker it never returns.
pub(crate) fn init(services: &[Service]) {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        guard::enter();
        // The socket closes when the program is done; there is nobody to tell of any other error.
        let _ = serve(services);
        std::process::exit(0);
    }
    guard::spare_address_space();
    guard::return_large_blocks();
    ENABLED.store(true, Relaxed);
}

/// Whether copies of this program serve as workers.
pub(super) fn is_enabled() -> bool {
    ENABLED.load(Relaxed)
}

fn serve(services: &[Service]) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // The libraries print when they fail, and a pipe's reader must not wait for us.
    let null = File::options().write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    let mut held = None;
    loop {
        let (message, file) = wire::receive(&socket)?;
        let ((path, name), request): ((&[u8], &str), _) =
            postcard::take_from_bytes(&message).map_err(io::Error::other)?;
        if let Some(file) = file {
            held = Some(HeldFile::new(Path::new(OsStr::from_bytes(path)), file.into()));
        }
        let service = services.iter().find(|service| service.name == name);
        let answer = match (service.ok_or(io::ErrorKind::Unsupported)?, &mut held) {
            (service, Some(held)) => (service.answer)(request, held),
            (_, None) => Err(Cause::Resources("a worker ran out of descriptors".into())),
        };
        wire::send(&socket, &answer.unwrap_or_else(|cause| encode::<()>(&Err(cause))), None)?;
    }
}
