//! One connection: a stream of bytes each way, cut into messages.

use super::limits::LONGEST_BACKLOG;
use super::wire::Wire;
use crate::base::Result;
use crate::{error, refuse};

/// Bytes for the transport to send, reliably and in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet<'a> {
    /// Where to.
    pub connection: u64,
    /// What to send. Never empty.
    pub bytes: &'a [u8],
    /// Whether they are the last, so that the connection is to be closed once they have gone.
    pub close: bool,
}

pub(super) struct Channel {
    inbox: Vec<u8>,
    /// The most bytes that may wait there.
    room: usize,
    outbox: Vec<u8>,
    /// How many of those have been given to the transport.
    sent: usize,
    /// Why the connection has failed, if it has.
    fault: Option<&'static str>,
    /// Whether the transport has closed it.
    is_lost: bool,
    /// Whether the last message has been written.
    is_closing: bool,
    /// Whether bytes have arrived since this flag was last read.
    has_heard: bool,
}

impl Channel {
    pub fn new(room: usize) -> Self {
        let (inbox, outbox) = Default::default();
        Self { inbox, room, outbox, sent: 0, fault: None, is_lost: false, is_closing: false, has_heard: false }
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        if self.is_open() && self.fault.is_none() {
            self.has_heard |= !bytes.is_empty();
            match self.inbox.len() + bytes.len() <= self.room {
                true => self.inbox.extend_from_slice(bytes),
                false => self.fault = Some("more bytes came at once than a match allows"),
            }
        }
    }

    pub fn lose(&mut self) {
        (self.is_lost, self.outbox, self.sent) = (true, Vec::new(), 0);
    }

    /// Whether neither end has closed it.
    pub fn is_open(&self) -> bool {
        !self.is_lost && !self.is_closing
    }

    /// Whether it is closed, with nothing left for the transport to send.
    pub fn is_finished(&self) -> bool {
        self.is_lost || (self.is_closing && !self.has_packet())
    }

    pub fn take_heard(&mut self) -> bool {
        std::mem::take(&mut self.has_heard)
    }

    /// Takes the received bytes, to read with [`Inbox::next`] and then return to [`keep`](Self::keep).
    pub fn open_inbox(&mut self) -> Inbox {
        Inbox { bytes: std::mem::take(&mut self.inbox), read: 0 }
    }

    /// Keeps an incomplete message for later. Fails if the connection is lost or overrun.
    pub fn keep(&mut self, mut inbox: Inbox) -> Result<()> {
        inbox.bytes.drain(..inbox.read);
        self.inbox = inbox.bytes;
        match self.fault {
            Some(fault) => refuse!(LimitExceeded, "{fault}"),
            None if self.is_lost => refuse!(Io, "the connection was lost"),
            None => Ok(()),
        }
    }

    pub fn send<'a>(&mut self, message: impl Wire<'a>) {
        if !self.is_open() || self.fault.is_some() {
            return;
        }
        self.append(message);
        if self.outbox.len() - self.sent > LONGEST_BACKLOG {
            self.fault = Some("too many bytes wait to be sent");
        }
    }

    /// Sends the last message.
    pub fn close<'a>(&mut self, message: impl Wire<'a>) {
        if self.is_open() {
            self.append(message);
        }
        (self.is_closing, self.inbox) = (true, Vec::new());
    }

    pub fn has_packet(&self) -> bool {
        self.sent < self.outbox.len()
    }

    pub fn next_packet(&mut self, connection: u64, most: usize) -> Option<Packet<'_>> {
        let start = self.sent;
        self.sent += most.min(self.outbox.len() - start);
        let close = self.is_closing && !self.has_packet();
        (self.sent > start).then(|| Packet { connection, bytes: &self.outbox[start..self.sent], close })
    }

    fn append<'a>(&mut self, message: impl Wire<'a>) {
        if self.sent >= self.outbox.len() / 2 {
            self.outbox.drain(..std::mem::take(&mut self.sent));
        }
        let start = self.outbox.len();
        message.write(&mut self.outbox);
        // The length is known only now, and goes in front.
        let length = self.outbox.len() - start;
        (length as u64).write(&mut self.outbox);
        self.outbox[start..].rotate_left(length);
    }
}

/// The bytes received on a connection.
pub(super) struct Inbox {
    bytes: Vec<u8>,
    read: usize,
}

impl Inbox {
    /// The next whole message and its length. One that is longer than `longest` is refused as soon as its length is
    /// known.
    pub fn next<'a, M: Wire<'a>>(&'a mut self, longest: usize) -> Result<Option<(M, usize)>> {
        let mut rest = &self.bytes[self.read..];
        if rest.len() < 10 && rest.iter().all(|&byte| byte >= 0x80) {
            return Ok(None);
        }
        let length = u64::read(&mut rest).unwrap_or(u64::MAX);
        if length > longest as u64 {
            refuse!(LimitExceeded, "a message came that is longer than the limit of {longest} bytes");
        }
        let Some(mut body) = rest.split_off(..length as usize) else { return Ok(None) };
        self.read = self.bytes.len() - rest.len();
        let message = M::read(&mut body).filter(|_| body.is_empty());
        let message = message.ok_or_else(|| error!(Corrupt, "bytes came that are no message of a match"))?;
        Ok(Some((message, length as usize)))
    }
}

/// A rate limiter: a budget of bytes that refills with time, up to a cap.
pub(super) struct TokenBucket {
    left: f64,
    most: f64,
    per_second: f64,
}

impl TokenBucket {
    pub fn new(most: usize, per_second: usize) -> Self {
        Self { left: most as f64, most: most as f64, per_second: per_second as f64 }
    }

    pub fn refill(&mut self, elapsed: u64) {
        self.left = self.most.min(self.left + self.per_second * elapsed as f64 / super::SECOND as f64);
    }

    /// Takes so many bytes, if it has them.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let has_them = self.left >= bytes as f64;
        self.left -= if has_them { bytes as f64 } else { 0.0 };
        has_them
    }
}
