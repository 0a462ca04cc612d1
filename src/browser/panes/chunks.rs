//! View 4: how an array is cut into chunks or blocks, and what is in the one under the cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use ratatui::widgets::Widget;
use store::Piece;
use widgets::Look;

use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::chunk_map::{Chunks, MapChunks, ReadChunks};
use super::command_line::CommandLine;
use super::list::List;
use super::look::restyle;
use super::plots::{Overlay, SubjectPlot};
use super::slicing;
use crate::browser::context::Context;
use crate::browser::dialog::Action;
use crate::browser::keys::Command;
use crate::browser::loader::{Activity, Same, Slot};
use crate::browser::paint;
use crate::browser::report::{Row, Target, Tone};
use crate::text;
use crate::view::{FieldPlot, Section, Subject};

#[derive(Default)]
pub struct ChunksPane {
    look: Look,
    list: List,
    chunks: Slot<ReadChunks>,
    map: Slot<MapChunks>,
    preview: SubjectPlot,
}

impl ChunksPane {
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    fn pieces(&self) -> &[Piece] {
        self.chunks.output().map_or(&[], |chunks| &chunks.pieces)
    }

    /// Those of the summary, the list, the map, the preview and the facts.
    fn areas(&self, context: &Context) -> [Rect; 5] {
        let (area, line) = (context.body(), Constraint::Length(1));
        let listed = Constraint::Length(self.pieces().len().min((area.height / 3).into()) as u16);
        let [summary, list, plots, facts] =
            Layout::vertical([line, listed, Constraint::Fill(1), line]).areas(area);
        let shares = Constraint::from_fills([self.map_section(context).is_some().into(), 1]);
        let [map, preview] = match plots.width {
            64.. => Layout::horizontal(shares).spacing(2).areas(plots),
            _ => Layout::vertical(shares).areas(plots),
        };
        [summary, list, map, preview, facts]
    }

    /// The axes of the map, and where its other axes are cut: through the chosen chunk.
    fn map_section(&self, context: &Context) -> Option<Section> {
        let field = context.field()?;
        let (piece, mut cut) = (self.pieces().get(self.list.row)?, context.cursor.cut(field));
        (piece.region.rank() == field.shape.len() && !field.free_axes().is_empty()).then(|| {
            cut.confine(field, &piece.region);
            let cursor = cut.section(field).cursor;
            cut.reset();
            Section { cursor, ..cut.section(field) }
        })
    }
}

impl Behavior for ChunksPane {
    fn update(&mut self, context: &mut Context) {
        let path = context.cursor.path.clone();
        self.chunks
            .want(context.reader().map(|reader| ReadChunks { reader: Same(reader.clone()), path }));
        if let Some(chunks) = self.chunks.output() {
            self.list.fit(chunks.pieces.len(), self.areas(context)[1]);
        }
        let map = || {
            let (chunks, section) =
                (Same(self.chunks.output()?.clone()), self.map_section(context)?);
            Some(MapChunks::new(chunks, context.field()?, &section, self.areas(context)[2]))
        };
        self.map.want(map());
        self.preview.update(self.subject(context), None, context);
    }

    fn hide(&mut self) {
        self.chunks.want(None);
        (self.map, self.preview) = Default::default();
    }

    fn activity(&self) -> Activity {
        self.chunks.activity().max(self.map.activity()).max(self.preview.activity())
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let Some((Chunks { pieces, stored }, field)) =
            self.chunks.output().map(|own| &**own).zip(context.field())
        else {
            return paint::excuse(&self.chunks).draw(context, buffer);
        };
        if pieces.is_empty() {
            return Row::new("nothing of it was ever written", Tone::Warning).draw(context, buffer);
        }
        let ([summary, _, map, preview, facts], theme) = (self.areas(context), &context.theme);
        heading("", None, context, buffer);
        let count = text::counted(pieces.len() as u64, "chunk");
        format!("{count}, {} stored", text::bytes(*stored)).fg(theme.muted).render(summary, buffer);
        self.list.draw(|number| describe(number, pieces, &field.shape), context, buffer);

        match self.map.job().zip(self.map.shown()) {
            Some((job, plot)) => job.draw(plot, self.list.row, theme, map, buffer),
            None if self.map.is_busy() => {
                paint::message(&paint::excuse(&self.map), theme, map, buffer)
            }
            None => {}
        }
        self.preview.draw(&self.look, Overlay::default(), preview, context, buffer);
        let place = text::escape(&self.preview.place(context)).into_owned().fg(theme.accent);
        paint::flowed(self.preview.facts(context).into_iter().chain([place]), facts, buffer);
    }

    fn reselect(&mut self) {
        self.list.row = 0;
    }

    fn unlock(&mut self) {
        self.look.lock = None;
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        (self.list.apply(command))
            .or_else(|| restyle(&mut self.look, command, self.preview.plots()))
            .or_else(|| slicing::apply(command, context))
    }

    fn perform(&mut self, action: Action, _: &mut Context) {
        if let Action::Go(Target { block: Some(block), .. }) = action {
            self.list.row = block;
        }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        self.list.point(gesture, place, context);
        Reply::Done
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        vec![
            if context.is_focused() { ("↑ ↓", "chunk") } else { ("Tab", "pick a chunk") },
            ("p", "plane"),
        ]
    }

    fn look(&self) -> Look {
        self.look
    }

    /// A plane through the middle of the chosen chunk.
    fn subject(&self, context: &Context) -> Option<Subject> {
        let (piece, field) = (self.pieces().get(self.list.row)?, context.field()?);
        let (mut reading, mut cut) = (field.reading, context.cursor.cut(field));
        match context.item()?.component.as_ref()?.shape {
            Some(_) => cut.confine(field, &piece.region),
            None => reading.block = Some(self.list.row),
        }
        Some(Subject::Field(FieldPlot { reading, ..FieldPlot::new(field, cut) }))
    }

    fn command(&self, context: &Context) -> Option<String> {
        Some(CommandLine::new("ls", context).word(&context.cursor.path).word("-lD").here().into())
    }
}

fn describe(number: usize, pieces: &[Piece], shape: &[u64]) -> Row {
    let Piece { region, writer, range, .. } = &pieces[number];
    let ranges = (0..region.rank()).map(|axis| {
        let digits = shape.get(axis).map_or(0, |extent| extent.to_string().len());
        format!("{:>digits$}:{:<digits$}", region.range(axis).start, region.range(axis).end)
    });
    let size = pieces[number].extent().map(|extent| format!("{:>7}", text::bytes(extent.length)));
    let hint = range
        .map(|ends| <[_; 2]>::from(ends).map(text::number::exact))
        .map(|[min, max]| format!("stored range {min} to {max}"));
    let parts = [
        Some(format!("[{}]", text::join(ranges, ", "))),
        size,
        writer.map(|writer| format!("writer {writer}")),
        hint,
    ];
    Row::new(
        &format!(
            "{number:>0$}  {1}",
            pieces.len().to_string().len(),
            text::join(parts.into_iter().flatten(), "  ")
        ),
        Tone::Plain,
    )
}
