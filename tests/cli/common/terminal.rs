//! Running the browser in a pseudo-terminal, and reading its screen.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{Folder, OPMD, copy, repository};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const FRAME_END: &[u8] = b"\x1b[?2026l";

impl Folder {
    /// A scratch folder with hollow.h5, whose array `plane` is 4 GiB of mostly zeros.
    pub fn hollow() -> Self {
        let (folder, head) = (Self::empty(), repository("tests/fixtures/hollow.head"));
        copy(&head, &folder.join("hollow.h5"));
        folder.truncate("hollow.h5", std::fs::read(head).unwrap().len() as u64 - 4 + (4 << 30));
        folder
    }

    /// Starts the browser at 80x24 without colours, so that a heatmap can be read as text.
    pub fn browse(&self, arguments: &str) -> Terminal {
        Terminal::start(self, "NO_COLOR=1", arguments, [80, 24])
    }
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// All that the program has sent.
    pub sent: Vec<u8>,
}

fn pty_size([cols, rows]: [u16; 2]) -> PtySize {
    PtySize { cols, rows, pixel_width: 0, pixel_height: 0 }
}

impl Terminal {
    /// `variables` and `arguments` are as a shell reads them.
    pub fn start(folder: &Folder, variables: &str, arguments: &str, size: [u16; 2]) -> Self {
        let pty = native_pty_system().openpty(pty_size(size)).unwrap();
        let mut command = CommandBuilder::new("sh");
        let environment = format!("env -i TERM=xterm-256color HOME=\"$PWD\" {variables}");
        command.args(["-c", &format!("ulimit -n 32; exec {environment} \"$0\" {arguments}"), OPMD]);
        command.cwd(folder.join(""));
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let parser =
            vt100::Parser::new(size[1].try_into().unwrap(), size[0].try_into().unwrap(), 0);
        Self {
            child,
            keys: pty.master.take_writer().unwrap(),
            master: pty.master,
            output,
            parser,
            sent: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks on a cell, counted from 0.
    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.press(&format!("\x1b[<0;{};{}M", column + 1, row + 1))
    }

    pub fn resize(&mut self, size: [u16; 2]) {
        self.parser.set_size(size[1].try_into().unwrap(), size[0].try_into().unwrap());
        self.master.resize(pty_size(size)).unwrap();
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        let rows = self.screen().rows(0, self.screen().size().1.into());
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// Takes in what is sent within `wait`. False if nothing is.
    pub fn receive(&mut self, wait: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(wait) else {
            return false;
        };
        self.parser.process(&bytes);
        self.sent.extend(bytes);
        true
    }

    /// Waits for a whole frame of which `holds` is true.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        self.wait_for(what, |terminal| terminal.sent.ends_with(FRAME_END) && holds(terminal))
    }

    /// The same for any output, such as a shell's.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            assert!(
                self.receive(deadline.saturating_duration_since(Instant::now())),
                "no {what} on the screen:\n{}",
                self.text()
            );
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |terminal| terminal.text().contains(text))
    }

    /// The screen once it shows `text` and nothing is being read.
    #[track_caller]
    pub fn settled(&mut self, text: &str) -> String {
        let busy = |screen: &str| {
            ["reading…", "data…", "iterations…", "… at"].iter().any(|sign| screen.contains(sign))
        };
        self.until(text, |terminal| terminal.text().contains(text) && !busy(&terminal.text()))
            .text()
    }

    pub fn process(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the end, checks that the terminal is as it was found, and gives the status.
    #[track_caller]
    pub fn end(&mut self) -> u32 {
        while self.receive(PATIENCE) {}
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(
            modes.contains("ICANON")
                && !self.screen().alternate_screen()
                && !self.screen().hide_cursor(),
            "{}",
            self.text()
        );
        assert_eq!(self.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}
