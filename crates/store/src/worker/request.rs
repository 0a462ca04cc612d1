//! What a format must provide to have its library run in a worker.

use std::any::{Any, type_name};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Cause, Stat};

/// A question about a file that only a library can answer.
pub(crate) trait Request: Serialize + DeserializeOwned {
    /// The worker's side. It returns what [`encode`] makes of the answer.
    fn answer(&self, file: &mut HeldFile) -> Result<Vec<u8>, Cause>;
}

/// The bytes that [`ask`](super::ask) turns back into `answer`.
pub(crate) fn encode<T: Serialize>(answer: &Result<T, Cause>) -> Vec<u8> {
    postcard::to_stdvec(answer).unwrap_or_default()
}

/// A type of [`Request`] that workers answer.
pub(crate) struct Service {
    /// Both sides are the same program, so they have the same name for a type.
    pub(super) name: &'static str,
    pub(super) answer: fn(&[u8], &mut HeldFile) -> Result<Vec<u8>, Cause>,
}

impl Service {
    pub(crate) fn of<R: Request>() -> Self {
        let answer = |request: &[u8], file: &mut HeldFile| {
            postcard::from_bytes::<R>(request).map_err(Cause::damaged)?.answer(file)
        };
        Self { name: type_name::<R>(), answer }
    }
}

/// The file that a worker was last asked about, and what a library has opened of it.
pub(crate) struct HeldFile {
    session: Option<(Stat, Box<dyn Any + Send>)>,
    path: PathBuf,
    file: File,
}

impl HeldFile {
    pub(super) fn new(path: &Path, file: File) -> Self {
        Self { session: None, path: path.to_owned(), file }
    }

    /// What `open` made of the file. It runs again once the file has changed, since the library
    /// would mix what it remembers with what it reads.
    pub(crate) fn session<T: Any + Send>(
        &mut self,
        open: impl FnOnce(&Path, &File) -> Result<T, Cause>,
    ) -> Result<&mut T, Cause> {
        let now = Stat::of_open(&self.file)?;
        self.session.take_if(|(then, session)| *then != now || !session.is::<T>());
        let (_, session) = match &mut self.session {
            Some(session) => session,
            none => none.insert((now, Box::new(open(&self.path, &self.file)?))),
        };
        session.downcast_mut().ok_or(Cause::Replaced)
    }
}
