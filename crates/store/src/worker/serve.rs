//! The worker's side: answering requests about the one file that it holds open.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Request, encode, guard, wire};
use crate::Cause;
use crate::format::hdf5;

/// The only argument of a worker.
pub(super) const ARGUMENT: &str = "--opmd-worker";

static ENABLED: AtomicBool = AtomicBool::new(false);

/// Lets the program start workers. In a worker it never returns.
pub(crate) fn init() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        guard::enter();
        // The socket closes when the program is done; there is nobody to tell of any other error.
        let _ = serve();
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

fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // The libraries print when they fail, and a pipe's reader must not wait for us.
    let null = File::options().write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    let mut session = Session::default();
    loop {
        let (message, file) = wire::receive(&socket)?;
        let (path, request): (&[u8], Request) =
            postcard::from_bytes(&message).map_err(io::Error::other)?;
        if let Some(file) = file {
            session.switch(Path::new(OsStr::from_bytes(path)), file.into());
        }
        wire::send(&socket, &session.answer(&request), None)?;
    }
}

/// A file, and what the libraries have opened of it.
#[derive(Default)]
pub(super) struct Session {
    hdf5: Option<hdf5::Session>,
    file: Option<(PathBuf, File)>,
}

impl Session {
    pub(super) fn switch(&mut self, path: &Path, file: File) {
        *self = Self { hdf5: None, file: Some((path.to_owned(), file)) };
    }

    pub(super) fn answer(&mut self, request: &Request) -> Vec<u8> {
        self.try_answer(request).unwrap_or_else(|cause| encode::<()>(&Err(cause)))
    }

    fn try_answer(&mut self, request: &Request) -> Result<Vec<u8>, Cause> {
        let (path, file) = self
            .file
            .as_ref()
            .ok_or_else(|| Cause::Io("a worker ran out of descriptors".into()))?;
        match request {
            Request::Hdf5(request) => {
                let session = match &mut self.hdf5 {
                    Some(session) => session,
                    unopened => unopened.insert(hdf5::Session::open(path, file)?),
                };
                Ok(session.answer(request))
            }
            Request::Adios2(request) => Ok(encode(&request.answer())),
        }
    }
}
