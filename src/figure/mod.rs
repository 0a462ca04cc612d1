//! Plots as picture files: PNG, SVG, and GIF over iterations. They need no display or system font.

mod animation;
mod layout;
mod panel;
mod sheet;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use widgets::{Look, Plot};

pub use self::animation::{Animation, Frame};
use self::sheet::{Sheet, write_png};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
    Gif,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            Some("gif") => Ok(Self::Gif),
            _ => bail!("{}: a picture's name ends in .png, .svg or .gif", path.display()),
        }
    }

    /// The usual ending of such a file.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Svg => "svg",
            Self::Gif => "gif",
        }
    }
}

/// What the user chooses about a picture file.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// In place of the figure's own.
    pub title: Option<String>,
    /// Width and height in pixels. The lettering grows with them.
    pub size: [u32; 2],
}

impl Default for Page {
    fn default() -> Self {
        Self { title: None, size: layout::USUAL_SIZE }
    }
}

/// Plots with what it takes to stand alone on a slide.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What is shown.
    pub title: String,
    /// Where and when: the run, the iteration, the slice.
    pub caption: String,
    /// The numbers that go beneath, most important first.
    pub facts: Vec<String>,
    /// A panel for each.
    pub plots: Vec<Plot>,
}

impl Figure {
    /// Writes the picture. As a GIF it is an animation of one frame.
    pub fn write(
        &self,
        look: &Look,
        page: &Page,
        format: Format,
        mut out: impl Write,
    ) -> Result<()> {
        match format {
            Format::Png => write_png(&self.sheet(look, page)?.bitmap()?, out),
            Format::Svg => Ok(out.write_all(self.sheet(look, page)?.svg()?.as_bytes())?),
            Format::Gif => Animation::new(page.size, out)?.add(&self.frame(look, page)?),
        }
    }

    /// The picture for an [`Animation`]. Lock the range of `look` to give all frames the same colours.
    pub fn frame(&self, look: &Look, page: &Page) -> Result<Frame> {
        Ok(Frame::new(&self.sheet(look, page)?.bitmap()?, &self.plots, look))
    }

    fn sheet(&self, look: &Look, page: &Page) -> Result<Sheet> {
        let mut sheet = Sheet::new(page.size)?;
        let title = page.title.as_ref().unwrap_or(&self.title);
        let body = layout::lettering(&mut sheet, title, &self.caption, &self.facts);
        layout::panels(&mut sheet, body, &self.plots, look);
        Ok(sheet)
    }
}

/// `stem.ending`, or with the lowest number behind the stem that no file has yet.
pub fn free_name(stem: &str, ending: &str) -> PathBuf {
    let name = |number: u32| match number {
        1 => PathBuf::from(format!("{stem}.{ending}")),
        _ => PathBuf::from(format!("{stem}-{number}.{ending}")),
    };
    (1..1000).map(name).find(|name| store::Stat::of(name).is_err()).unwrap_or_else(|| name(1))
}
