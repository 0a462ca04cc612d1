//! Messages on a worker's socket: a length, the bytes, and perhaps an open file.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

const HEADER: usize = size_of::<u64>();
/// Most messages arrive in one call of this size.
const FIRST_READ: usize = 16 << 10;

pub(super) fn send(
    socket: &UnixStream,
    message: &[u8],
    file: Option<BorrowedFd<'_>>,
) -> io::Result<()> {
    let header = (message.len() as u64).to_ne_bytes();
    let mut parts = &mut [IoSlice::new(&header), IoSlice::new(message)][..];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if file.is_some() {
        control.push(SendAncillaryMessage::ScmRights(file.as_slice()));
    }
    while !parts.is_empty() {
        let sent = retry_on_intr(|| sendmsg(socket, parts, &mut control, SendFlags::NOSIGNAL))?;
        control.clear();
        IoSlice::advance_slices(&mut parts, sent);
    }
    Ok(())
}

/// Waits for a message. If the socket's timeout passes before one starts, it can be called again.
pub(super) fn receive(socket: &UnixStream) -> io::Result<(Vec<u8>, Option<OwnedFd>)> {
    let mut first = [0; FIRST_READ];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut first)], &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    let file = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    let (header, start) = first[..received.bytes]
        .split_first_chunk::<HEADER>()
        .ok_or(io::ErrorKind::UnexpectedEof)?;
    let length = u64::from_ne_bytes(*header);
    let mut message = Vec::new();
    message.try_reserve_exact(length as usize)?;
    message.extend_from_slice(start);
    while (message.len() as u64) < length {
        match socket.take(length - message.len() as u64).read_to_end(&mut message) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
    }
    Ok((message, file))
}
