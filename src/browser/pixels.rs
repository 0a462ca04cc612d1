//! Heatmaps in the pixels of kitty or sixel graphics, laid over their half blocks.

use image::{DynamicImage, RgbaImage};
use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::protocol::{Protocol, kitty::Kitty, sixel::Sixel};
use store::Progress;
use widgets::{Depth, Plot, Shader, Theme};

use super::loader::{Job, Same, Slot};
use crate::appearance::{Graphics, variable};
use crate::view::Scene;

/// Each picture replaces the one before under this number, so none piles up in the terminal.
const KITTY_IMAGE: u32 = 0x6f_706d;
/// For a terminal that does not say how large its cells are.
const USUAL_CELL: [usize; 2] = [8, 16];
const PAPER: widgets::Rgb = [40; 3];

/// A terminal's pixel graphics.
pub struct Pixels {
    kitty: bool,
    /// The width and height of a cell.
    cell: [usize; 2],
    picture: Slot<Encode>,
    /// Where the picture was in the last frame.
    canvas: Rect,
}

pub fn is_multiplexed() -> bool {
    let term = variable("TERM").unwrap_or_default();
    variable("TMUX").or(variable("STY")).is_some()
        || term.starts_with("screen")
        || term.starts_with("tmux")
}

fn cell_size() -> Option<[usize; 2]> {
    let size = crossterm::terminal::window_size().ok()?;
    let cell = [size.width.checked_div(size.columns)?, size.height.checked_div(size.rows)?];
    (!cell.contains(&0)).then_some(cell.map(usize::from))
}

impl Pixels {
    fn new(kitty: bool, cell: [usize; 2]) -> Self {
        Self { kitty, cell, picture: Slot::default(), canvas: Rect::ZERO }
    }

    /// The graphics that the command line insists on.
    pub fn forced(graphics: Option<Graphics>) -> Option<Self> {
        let wanted =
            graphics.filter(|graphics| matches!(graphics, Graphics::Kitty | Graphics::Sixel))?;
        Some(Self::new(wanted == Graphics::Kitty, cell_size().unwrap_or(USUAL_CELL)))
    }

    /// Multiplexers drop graphics, and a terminal that has them knows its size in pixels.
    pub fn worth_asking(graphics: Option<Graphics>, theme: &Theme) -> bool {
        graphics.is_none()
            && theme.depth != Depth::Plain
            && !is_multiplexed()
            && cell_size().is_some()
    }

    /// Asks the terminal, and waits for its answer.
    pub fn ask() -> Option<Self> {
        let picker = Picker::from_query_stdio().ok()?;
        let cell = [picker.font_size().width, picker.font_size().height].map(usize::from);
        let kitty = picker.protocol_type() == ProtocolType::Kitty;
        (kitty || picker.protocol_type() == ProtocolType::Sixel).then(|| Self::new(kitty, cell))
    }

    /// Has the picture sent anew, for when the terminal no longer shows it.
    pub fn forget(&mut self) {
        self.picture.want(None);
    }

    /// Has the picture encoded. Without one it forgets the last, which other text has drawn over.
    pub fn update(&mut self, picture: Option<Picture>) {
        let picture = picture.filter(|picture| !picture.canvas.is_empty());
        let canvas = picture.as_ref().map_or(Rect::ZERO, |picture| picture.canvas);
        if std::mem::replace(&mut self.canvas, canvas) != canvas {
            self.forget();
        }
        self.picture.want(picture.map(|picture| Encode {
            picture,
            kitty: self.kitty,
            cell: self.cell,
        }));
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        if let Some(Some(encoded)) = self.picture.shown().map(|encoded| &**encoded) {
            ratatui_image::Image::new(encoded).render(self.canvas, buffer);
        }
    }
}

/// A scene's heatmap, and the cells that it covers.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub scene: Same<Scene>,
    pub shader: Shader,
    pub canvas: Rect,
}

#[derive(Clone, PartialEq)]
struct Encode {
    picture: Picture,
    kitty: bool,
    cell: [usize; 2],
}

impl Job for Encode {
    /// Without one, the half blocks stay.
    type Output = Option<Protocol>;

    fn run(&self, _: &Progress, _: &dyn Fn(Self::Output)) -> series::Result<Self::Output> {
        let Picture { scene, shader, canvas } = &self.picture;
        let Plot::Heatmap(heatmap) = &scene.plot else {
            return Ok(None);
        };
        let cells = canvas.as_size();
        let (width, height) =
            (usize::from(cells.width) * self.cell[0], usize::from(cells.height) * self.cell[1]);
        let pixels = heatmap.pixels(shader, [width, height], PAPER);
        let image = DynamicImage::from(RgbaImage::from_fn(width as u32, height as u32, |x, y| {
            let [red, green, blue] = pixels[y as usize * width + x as usize];
            [red, green, blue, u8::MAX].into()
        }));
        let tmux = variable("TMUX").is_some();
        let encoded = match self.kitty {
            true => Kitty::new(image, cells, KITTY_IMAGE, tmux, true, false).map(Protocol::Kitty),
            false => Sixel::new(image, cells, tmux).map(Protocol::Sixel),
        };
        Ok(encoded.ok())
    }
}
